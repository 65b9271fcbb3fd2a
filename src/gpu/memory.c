#include "gpu/memory.h"

#include <stdlib.h>
#include <string.h>

#include "codec/invariant.h"

zest_status gpu_locate(zest_context *context, const void *pointer, gpu_pointer *found) {
  *found = gpu_query_pointer(pointer);
  int ordinal = gpu_state_of(context)->ordinal;
  /* With HIP on NVIDIA, a new thread has no context to map it in. */
  if (found->kind == GPU_PINNED && !found->on_device) {
    TRY_GPU(context, GPU(SetDevice)(ordinal), "select the stream's device");
    *found = gpu_query_pointer(pointer);
  }
  if (found->kind == GPU_DEVICE && found->device != ordinal && gpu_knows_device_of(pointer)) {
    return gpu_fail(context, ZEST_ERROR_ARGUMENT,
                    "The memory is on device %d, but the stream was set up on device %d.",
                    found->device, ordinal);
  }
  return ZEST_OK;
}

zest_status gpu_allocate(zest_context *context, zest_memory kind, size_t size, void **memory) {
  bool pinned = kind == ZEST_MEMORY_PINNED;
  gpu_error error = pinned ? gpu_allocate_pinned(memory, size) : GPU(Malloc)(memory, size);
  if (error != GPU(Success)) {
    *memory = NULL;
  }
  return gpu_check(context, error, pinned ? "allocate pinned memory" : "allocate device memory");
}

zest_status gpu_release(zest_context *context, void *memory) {
  gpu_memory_kind kind = gpu_query_pointer(memory).kind;
  if (kind == GPU_PAGEABLE) {
    return gpu_fail(context, ZEST_ERROR_ARGUMENT, "The memory did not come from zest_allocate.");
  }
  return gpu_check(context, kind == GPU_PINNED ? gpu_free_pinned(memory) : GPU(Free)(memory),
                   "free memory");
}

static zest_status empty_arena(zest_context *context, gpu_arena *arena) {
  void *old = arena->bytes;
  *arena = (gpu_arena){0};
  return old ? gpu_release(context, old) : ZEST_OK;
}

static zest_status fit_arena(zest_context *context, gpu_arena *arena, zest_memory kind, size_t size,
                             uint64_t limit) {
  if (!size || (size <= arena->size && arena->size <= zest_max(size, limit))) {
    return ZEST_OK;
  }
  TRY(empty_arena(context, arena));
  TRY(gpu_allocate(context, kind, size, (void **)&arena->bytes));
  arena->size = size;
  return ZEST_OK;
}

/* The scratch and the lent memory share the limit, so one that is `idle` gives way to the other. */
static zest_status make_way(zest_context *context, gpu_arena *idle, const gpu_arena *wanted,
                            size_t size) {
  return size && idle->size + zest_max(size, wanted->size) > context->device_memory
             ? empty_arena(context, idle)
             : ZEST_OK;
}

zest_status gpu_ensure_scratch(zest_context *context, size_t size) {
  gpu_state *state = gpu_state_of(context);
  if (!state->on_loan) {
    TRY(make_way(context, &state->lent, &state->scratch, size));
  }
  return fit_arena(context, &state->scratch, ZEST_MEMORY_DEVICE, size, gpu_job_memory(context));
}

zest_status gpu_ensure_staging(zest_context *context, size_t size) {
  return fit_arena(context, &gpu_state_of(context)->staging, ZEST_MEMORY_PINNED, size,
                   context->device_memory);
}

zest_status gpu_lend(zest_context *context, size_t size, void **memory) {
  gpu_state *state = gpu_state_of(context);
  state->on_loan = false;
  TRY(make_way(context, &state->scratch, &state->lent, size));
  TRY(fit_arena(context, &state->lent, ZEST_MEMORY_DEVICE, size, context->device_memory / 2));
  state->on_loan = size;
  *memory = state->lent.bytes;
  return ZEST_OK;
}

zest_status gpu_ensure_reserved(zest_context *context, size_t size) {
  gpu_state *state = gpu_state_of(context);
  if (size <= (state->reserved ? state->reserved->arena.size : 0)) {
    return ZEST_OK;
  }
  gpu_reservation *larger = calloc(1, sizeof *larger);
  if (!larger) {
    return ZEST_ERROR_MEMORY;
  }
  zest_status status = fit_arena(context, &larger->arena, ZEST_MEMORY_DEVICE, size, size);
  if (status != ZEST_OK) {
    free(larger);
    return status;
  }
  larger->outgrown = state->reserved;
  state->reserved = larger;
  return ZEST_OK;
}

void gpu_free_workspaces(gpu_state *state) {
  while (state->reserved) {
    gpu_reservation *reservation = state->reserved;
    state->reserved = reservation->outgrown;
    (void)GPU(Free)(reservation->arena.bytes);
    free(reservation);
  }
  void *on_device[] = {state->scratch.bytes, state->lent.bytes, state->blanks.words,
                       state->shapes.table};
  for (size_t i = 0; i < sizeof on_device / sizeof *on_device; i++) {
    if (on_device[i]) {
      (void)GPU(Free)(on_device[i]);
    }
  }
  if (state->staging.bytes) {
    (void)gpu_free_pinned(state->staging.bytes);
  }
  if (state->mailbox) {
    (void)gpu_free_pinned(state->mailbox);
  }
}

zest_status gpu_start_clear(zest_context *context, void *memory, size_t size, gpu_queue queue) {
  ZEST_ASSERT(gpu_query_pointer(memory).kind == GPU_DEVICE);
  return gpu_check(context, GPU(MemsetAsync)(memory, 0, size, queue), "clear memory");
}

zest_status gpu_start_copy(zest_context *context, void *to, const void *from, size_t size,
                           gpu_queue queue) {
  return gpu_check(context, GPU(MemcpyAsync)(to, from, size, GPU(MemcpyDefault), queue),
                   "copy memory");
}

/* The runtime refuses memory that spans two registrations or leaves one, and only trying tells. */
static bool try_copy(void *to, const void *from, size_t size, gpu_queue queue) {
  if (GPU(MemcpyAsync)(to, from, size, GPU(MemcpyDefault), queue) == GPU(Success)) {
    return true;
  }
  (void)GPU(GetLastError)();
  return false;
}

bool gpu_start_direct_copy(void *to, const void *from, const void *host, size_t size,
                           gpu_queue queue) {
  return gpu_query_pointer(host).kind == GPU_PINNED &&
         gpu_query_pointer((const char *)host + size - 1).kind == GPU_PINNED &&
         try_copy(to, from, size, queue);
}

/* An empty queue follows nothing, so it is given an event. */
zest_status gpu_await_caller(zest_context *context) {
  gpu_slot *slot = gpu_state_of(context)->slots;
  if (context->caller_awaited) {
    return ZEST_OK;
  }
  TRY_GPU(context, GPU(EventRecord)(slot->coded, slot->queue), "order its work");
  TRY_GPU(context, GPU(EventSynchronize)(slot->coded), "finish earlier work");
  context->caller_awaited = true;
  return ZEST_OK;
}

static zest_status bounce(zest_context *context, char *to, const char *from, size_t size,
                          bool to_host) {
  gpu_state *state = gpu_state_of(context);
  uint8_t *between = state->mailbox->bounce;
  for (size_t done = 0; done < size; done += GPU_BOUNCE_BYTES) {
    size_t count = zest_min(size - done, GPU_BOUNCE_BYTES);
    if (to_host) {
      TRY(gpu_start_copy(context, between, from + done, count, state->slots->queue));
    } else {
      memcpy(between, from + done, count);
      TRY(gpu_start_copy(context, to + done, between, count, state->slots->queue));
    }
    TRY(gpu_finish(context, state->slots));
    if (to_host) {
      memcpy(to + done, between, count);
    }
  }
  return ZEST_OK;
}

zest_status gpu_copy(zest_context *context, void *to, const void *from, size_t size) {
  gpu_slot *slot = gpu_state_of(context)->slots;
  bool to_host = !gpu_is_resident(gpu_query_pointer(to).kind);
  bool from_host = !gpu_is_resident(gpu_query_pointer(from).kind);
  if (from_host) {
    TRY(gpu_await_caller(context));
  }
  if (!size || (to_host && from_host)) {
    memcpy(to, from, size);
    return ZEST_OK;
  }
  gpu_begin_stage(context, slot, GPU_UPLOAD);
  if (!to_host && !from_host) {
    TRY(gpu_start_copy(context, to, from, size, slot->queue));
  } else if (size <= GPU_BOUNCE_BYTES || !try_copy(to, from, size, slot->queue)) {
    TRY(bounce(context, to, from, size, to_host));
  }
  gpu_end_stage(context, slot, GPU_UPLOAD);
  return gpu_finish(context, slot);
}
