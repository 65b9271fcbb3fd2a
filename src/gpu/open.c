#include "gpu/open.h"

#include <pthread.h>
#include <stdlib.h>

#include "gpu/host_copy.h"
#include "gpu/launch/extras.h"
#include "gpu/launch/trailer.h"
#include "gpu/launch/values.h"
#include "gpu/launch/walk.h"
#include "gpu/memory.h"
#include "gpu/whole_stream.h"

enum { MOST_DEVICES = 128 };

/* Runtimes load kernels at their first launch, which would stall the first call for up to seconds.
 * Every stream does this, since a reset of the device undoes it. */
static gpu_error load_kernels(const gpu_device *device) {
  enum { SEARCHES = 3, CODERS = 4 * 2 * (GPU_ENCODERS + SEARCHES + GPU_DECODERS) };
  enum { CHECKSUMS = 2, EXTRAS = CHECKSUMS + GPU_FRAMERS + 2 * (GPU_LISTERS + 1) };
  enum { ARRAY_CODERS = 2 * 2 * (GPU_ARRAY_CODERS + 2) };
  const void *kernels[3 + CODERS + ARRAY_CODERS + EXTRAS + GPU_WALKERS + GPU_INDEXERS];
  size_t count = 0;
  kernels[count++] = gpu_clear_kernel();
  for (unsigned dims = 1; dims <= 4; dims++) {
    for (gpu_encoder kind = 0; kind < GPU_ENCODERS; kind++) {
      kernels[count++] = gpu_encoder_32(dims, kind);
      kernels[count++] = gpu_encoder_64(dims, kind);
    }
    kernels[count++] = gpu_rate_fitter_32(dims);
    kernels[count++] = gpu_rate_fitter_64(dims);
    for (zest_fit_search search = ZEST_SEARCH_RESIDUALS; search <= ZEST_SEARCH_DECODING; search++) {
      kernels[count++] = gpu_bound_fitter_32(dims, search);
      kernels[count++] = gpu_bound_fitter_64(dims, search);
    }
    for (gpu_decoder kind = 0; kind < GPU_DECODERS; kind++) {
      kernels[count++] = gpu_decoder_32(dims, kind);
      kernels[count++] = gpu_decoder_64(dims, kind);
    }
  }
  for (gpu_walker kind = 0; kind < GPU_WALKERS; kind++) {
    kernels[count++] = gpu_walk_kernel(kind);
  }
  for (gpu_indexer kind = 0; kind < GPU_INDEXERS; kind++) {
    kernels[count++] = gpu_index_kernel(kind);
  }
  kernels[count++] = gpu_range_kernel();
  kernels[count++] = gpu_conversion_kernel();
  kernels[count++] = gpu_checksum_kernel(ZEST_CHECKSUM_CHAINED);
  kernels[count++] = gpu_checksum_kernel(ZEST_CHECKSUM_PARALLEL);
  for (gpu_framer kind = 0; kind < GPU_FRAMERS; kind++) {
    kernels[count++] = gpu_framing_kernel(kind);
  }
  for (unsigned width = 32; width <= 64; width += 32) {
    for (gpu_lister kind = 0; kind < GPU_LISTERS; kind++) {
      kernels[count++] = gpu_listing_kernel(kind, width);
    }
    kernels[count++] = gpu_restoring_kernel(width);
    for (unsigned dims = 2; dims <= 3; dims++) {
      for (gpu_array_coder kind = 0; kind < GPU_ARRAY_CODERS; kind++) {
        kernels[count++] = gpu_array_encoder(width, dims, kind);
      }
      kernels[count++] = gpu_array_decoder(width, dims, GPU_DECODE_CONSECUTIVE);
      kernels[count++] = gpu_array_decoder(width, dims, GPU_DECODE_LOSSY);
    }
  }
  gpu_error error = GPU(Success);
  for (size_t i = 0; i < count && error == GPU(Success); i++) {
    error = gpu_load_kernel(kernels[i], device);
  }
  return error;
}

static gpu_error take_current_device(int *ordinal) {
  gpu_selection current;
  gpu_error error = gpu_get_selection(&current);
  *ordinal = current.device;
  return error != GPU(Success) || current.made ? error : GPU(SetDevice)(current.device);
}

/* A device is queried once in a process, since that takes longer than the rest of a second open. */
static gpu_error find_device(gpu_state *state) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static gpu_device devices[MOST_DEVICES];
  int count = 0;
  gpu_error error = GPU(GetDeviceCount)(&count);
  if (error == GPU(Success)) {
    error = count ? take_current_device(&state->ordinal) : GPU(ErrorNoDevice);
  }
  if (error != GPU(Success) || state->ordinal >= MOST_DEVICES) {
    return error != GPU(Success) ? error : GPU(ErrorInvalidDevice);
  }
  gpu_device *device = &devices[state->ordinal];
  pthread_mutex_lock(&lock);
  if (!device->processors) {
    error = gpu_query_device(state->ordinal, device);
#ifdef GPU_STARTS_EARLY
    error = error == GPU(Success) ? gpu_query_early_start(gpu_clear_kernel(), device) : error;
#endif
  }
  pthread_mutex_unlock(&lock);
  state->device = device;
  return error == GPU(Success) ? load_kernels(device) : error;
}

static zest_status create_slot(zest_context *context, gpu_slot *slot) {
  if (slot == gpu_state_of(context)->slots) {
    slot->queue = GPU(StreamPerThread);
  } else {
    TRY_GPU(context, GPU(StreamCreate)(&slot->queue), "create a stream");
  }
  TRY_GPU(context, GPU(EventCreateWithFlags)(&slot->coded, GPU(EventDisableTiming)),
          "create an event");
  for (unsigned i = 0; i < 2 * GPU_STAGES; i++) {
    TRY_GPU(context, GPU(EventCreate)(&slot->stage_bounds[i / 2][i % 2]), "create an event");
  }
  return ZEST_OK;
}

static void destroy_slot(gpu_slot *slot) {
  for (unsigned i = 0; i < 2 * GPU_STAGES; i++) {
    if (slot->stage_bounds[i / 2][i % 2]) {
      (void)GPU(EventDestroy)(slot->stage_bounds[i / 2][i % 2]);
    }
  }
  if (slot->coded) {
    (void)GPU(EventDestroy)(slot->coded);
  }
  if (slot->queue && slot->queue != GPU(StreamPerThread)) {
    (void)GPU(StreamDestroy)(slot->queue);
  }
}

/* The first launch, copy and thread team each cost more than later ones, so they are made here. */
static zest_status warm_up(zest_context *context) {
  gpu_state *state = gpu_state_of(context);
  size_t size = zest_min(GPU_SLOTS * GPU_WARM_SLOT_BYTES, context->device_memory);
  TRY(gpu_ensure_scratch(context, size));
  TRY(gpu_ensure_staging(context, size));
  for (unsigned i = 0; i < GPU_SLOTS; i++) {
    gpu_slot *slot = &state->slots[i];
    TRY(gpu_start_clear(context, state->scratch.bytes, size, slot->queue));
    TRY(gpu_start_copy(context, state->staging.bytes, state->scratch.bytes, GPU_BOUNCE_BYTES,
                       slot->queue));
    TRY(gpu_start_copy(context, state->scratch.bytes, state->staging.bytes, GPU_BOUNCE_BYTES,
                       slot->queue));
    TRY(gpu_finish(context, slot));
  }
  gpu_start_copy_threads(context);

  zest_result result;
  zest_whole_stream_job block = {.coding = {.width = 32,
                                            .dims = 1,
                                            .minbits = 32,
                                            .maxbits = 32,
                                            .maxprec = 64,
                                            .minexp = ZEST_MIN_EXPONENT},
                                 .view = {state->scratch.bytes, {4, 1, 1, 1}, {1}},
                                 .buffer = (uint8_t *)state->scratch.bytes + 16,
                                 .size = 8,
                                 .results = &result,
                                 .synchronous = true};
  TRY(gpu_compress_whole(context, &block));
  return gpu_decompress_whole(context, &block);
}

static zest_status prepare(zest_context *context) {
  gpu_state *state = gpu_state_of(context);
  gpu_error error = find_device(state);
  if (error != GPU(Success)) {
    zest_status status = gpu_check(context, error, "open the device");
    return status == ZEST_ERROR_MEMORY
               ? status
               : gpu_fail(
                     context, ZEST_ERROR_UNAVAILABLE,
                     GPU_RUNTIME_NAME
                     " is not available: there is no device that this build has code for (%s).",
                     GPU(GetErrorString)(error));
  }
  for (unsigned i = 0; i < GPU_SLOTS; i++) {
    TRY(create_slot(context, &state->slots[i]));
  }
  TRY(gpu_allocate(context, ZEST_MEMORY_PINNED, sizeof *state->mailbox, (void **)&state->mailbox));
  size_t blank_bytes = sizeof(uint64_t[2 * GPU_BLANK_WORDS + GPU_NOTES]);
  TRY(gpu_allocate(context, ZEST_MEMORY_DEVICE, blank_bytes, (void **)&state->blanks.words));
  TRY(gpu_start_clear(context, state->blanks.words, blank_bytes, state->slots->queue));
  state->news.notes = state->blanks.words + 2 * GPU_BLANK_WORDS;
  return warm_up(context);
}

zest_status gpu_open(zest_context *context) {
  context->state = calloc(1, sizeof(gpu_state));
  if (!context->state) {
    return ZEST_ERROR_MEMORY;
  }
  bool timed = context->timed;
  context->timed = false;
  zest_status status = prepare(context);
  context->timed = timed;
  if (status != ZEST_OK) {
    gpu_close(context);
  }
  return status;
}

void gpu_close(zest_context *context) {
  gpu_state *state = gpu_state_of(context);
  for (unsigned i = 0; i < GPU_SLOTS; i++) {
    destroy_slot(&state->slots[i]);
  }
  gpu_free_workspaces(state);
  free(state);
  context->state = NULL;
}
