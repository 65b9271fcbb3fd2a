/* The module's table. Each call works on the stream's device, and leaves the caller's current. */
#include "gpu/checksum.h"
#include "gpu/host_copy.h"
#include "gpu/jobs.h"
#include "gpu/memory.h"
#include "gpu/missing.h"
#include "gpu/open.h"
#include "gpu/walk.h"
#include "gpu/whole_stream.h"

static bool is_own_device(const zest_context *context, const gpu_selection *selection) {
  return selection->made && selection->device == gpu_state_of(context)->ordinal;
}

static zest_status enter_device(zest_context *context, gpu_selection *callers) {
  TRY_GPU(context, gpu_get_selection(callers), "find the current device");
  return is_own_device(context, callers)
             ? ZEST_OK
             : gpu_check(context, GPU(SetDevice)(gpu_state_of(context)->ordinal),
                         "select the stream's device");
}

static zest_status leave_device(const zest_context *context, const gpu_selection *callers,
                                zest_status status) {
  if (!is_own_device(context, callers)) {
    gpu_restore_selection(callers);
  }
  return status;
}

#define RETURN_FROM_DEVICE(context, call)                                                          \
  gpu_selection callers;                                                                           \
  TRY(enter_device(context, &callers));                                                            \
  return leave_device(context, &callers, call)

/* The host's part is freed even if the runtime has already shut down. */
static void close_context(zest_context *context) {
  gpu_selection callers;
  bool moved = gpu_get_selection(&callers) == GPU(Success) && !is_own_device(context, &callers) &&
               GPU(SetDevice)(gpu_state_of(context)->ordinal) == GPU(Success);
  gpu_close(context);
  if (moved) {
    gpu_restore_selection(&callers);
  }
}

static zest_status wait_for_caller(zest_context *context) {
  RETURN_FROM_DEVICE(context, gpu_await_caller(context));
}

static zest_status encode(zest_context *context, const zest_encode_job *job,
                          zest_outcome *outcome) {
  RETURN_FROM_DEVICE(context, gpu_encode(context, job, outcome));
}

static zest_status decode(zest_context *context, const zest_decode_job *job,
                          zest_outcome *outcome) {
  RETURN_FROM_DEVICE(context, gpu_decode(context, job, outcome));
}

static zest_status walk(zest_context *context, const zest_walk_job *job, zest_outcome *outcome) {
  RETURN_FROM_DEVICE(context, gpu_walk(context, job, outcome));
}

static zest_status allocate(zest_context *context, zest_memory kind, size_t size, void **memory) {
  RETURN_FROM_DEVICE(context, gpu_allocate(context, kind, size, memory));
}

/* Neither runtime promises to wait before it frees pinned memory. */
static zest_status release(zest_context *context, void *memory) {
  context->caller_awaited = false;
  TRY(wait_for_caller(context));
  RETURN_FROM_DEVICE(context, gpu_release(context, memory));
}

static zest_status lend(zest_context *context, size_t size, void **memory) {
  if (!size) { /* needs no device */
    return gpu_lend(context, size, memory);
  }
  RETURN_FROM_DEVICE(context, gpu_lend(context, size, memory));
}

static zest_status copy(zest_context *context, void *to, const void *from, size_t size) {
  RETURN_FROM_DEVICE(context, gpu_copy(context, to, from, size));
}

static zest_status find_range(zest_context *context, const zest_coding *coding,
                              const zest_view *view, zest_range *range) {
  RETURN_FROM_DEVICE(context, gpu_range(context, coding, view, range));
}

static zest_status convert(zest_context *context, const zest_conversion *job) {
  RETURN_FROM_DEVICE(context, gpu_convert(context, job));
}

static zest_status list_missing(zest_context *context, const zest_coding *coding,
                                const zest_view *view, uint8_t **stored, uint64_t *size) {
  RETURN_FROM_DEVICE(context, gpu_list_missing(context, coding, view, stored, size));
}

static zest_status restore_missing(zest_context *context, const zest_restoring_job *job) {
  RETURN_FROM_DEVICE(context, gpu_restore_missing(context, job));
}

static zest_status checksum(zest_context *context, const zest_checksum_job *job) {
  RETURN_FROM_DEVICE(context, gpu_checksum(context, job));
}

static zest_status reserve(zest_context *context, const zest_whole_stream_job *job) {
  RETURN_FROM_DEVICE(context, gpu_reserve(context, job));
}

static zest_status compress(zest_context *context, const zest_whole_stream_job *job) {
  RETURN_FROM_DEVICE(context, gpu_compress_whole(context, job));
}

static zest_status decompress(zest_context *context, const zest_whole_stream_job *job) {
  RETURN_FROM_DEVICE(context, gpu_decompress_whole(context, job));
}

static const char *processor(const zest_context *context) {
  return gpu_state_of(context)->device->name;
}

static bool in_device_memory(const void *pointer) {
  return gpu_is_resident(gpu_query_pointer(pointer).kind);
}
static bool host_can_reach(const void *pointer) {
  return gpu_query_pointer(pointer).kind != GPU_DEVICE;
}

static bool on_current_device(const zest_context *context) {
  gpu_selection current;
  return gpu_get_selection(&current) == GPU(Success) &&
         current.device == gpu_state_of(context)->ordinal;
}

static const zest_gpu_calls gpu_calls = {.in_device_memory = in_device_memory,
                                         .host_can_reach = host_can_reach,
                                         .on_current_device = on_current_device,
                                         .host_threads = gpu_host_threads,
                                         .wait = wait_for_caller,
                                         .allocate = allocate,
                                         .release = release,
                                         .lend = lend,
                                         .copy = copy,
                                         .range = find_range,
                                         .convert = convert,
                                         .list_missing = list_missing,
                                         .restore_missing = restore_missing,
                                         .checksum = checksum,
                                         .reserve = reserve,
                                         .compress = compress,
                                         .decompress = decompress};

static const zest_backend backend = {.open = gpu_open,
                                     .close = close_context,
                                     .processor = processor,
                                     .encode = encode,
                                     .decode = decode,
                                     .walk = walk,
                                     .gpu = &gpu_calls};

const zest_backend *GPU_MODULE_ENTRY(unsigned version) {
  return version == ZEST_MODULE_VERSION ? &backend : NULL;
}
