/* The module's table. Each call works on the stream's device, and leaves the caller's current. */
#include "gpu/jobs.h"
#include "gpu/memory.h"
#include "gpu/open.h"
#include "gpu/walk.h"
#include "gpu/whole_stream.h"

static zest_status enter_device(zest_context *context, int *callers) {
  int own = gpu_state_of(context)->ordinal;
  TRY_GPU(context, GPU(GetDevice)(callers), "find the current device");
  return *callers == own ? ZEST_OK
                         : gpu_check(context, GPU(SetDevice)(own), "select the stream's device");
}

static zest_status leave_device(const zest_context *context, int callers, zest_status status) {
  if (callers != gpu_state_of(context)->ordinal) {
    (void)GPU(SetDevice)(callers);
  }
  return status;
}

#define RETURN_FROM_DEVICE(context, call)                                                          \
  int callers;                                                                                     \
  TRY(enter_device(context, &callers));                                                            \
  return leave_device(context, callers, call)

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

static zest_status release(zest_context *context, void *memory) {
  RETURN_FROM_DEVICE(context, gpu_release(context, memory));
}

static zest_status copy(zest_context *context, void *to, const void *from, size_t size) {
  RETURN_FROM_DEVICE(context, gpu_copy(context, to, from, size));
}

static zest_status find_range(zest_context *context, const zest_coding *coding,
                              const zest_view *view, zest_range *range) {
  RETURN_FROM_DEVICE(context, gpu_range(context, coding, view, range));
}

static zest_status find_missing(zest_context *context, const zest_coding *coding,
                                const zest_view *view, zest_run_sink *sink, void *receiver) {
  RETURN_FROM_DEVICE(context, gpu_find_missing(context, coding, view, sink, receiver));
}

static zest_status restore_missing(zest_context *context, const zest_coding *coding,
                                   const zest_view *view, const zest_run *runs, size_t count) {
  RETURN_FROM_DEVICE(context, gpu_restore_missing(context, coding, view, runs, count));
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
  int current;
  return GPU(GetDevice)(&current) == GPU(Success) && current == gpu_state_of(context)->ordinal;
}

static const zest_gpu_calls gpu_calls = {.in_device_memory = in_device_memory,
                                         .host_can_reach = host_can_reach,
                                         .on_current_device = on_current_device,
                                         .allocate = allocate,
                                         .release = release,
                                         .copy = copy,
                                         .range = find_range,
                                         .find_missing = find_missing,
                                         .restore_missing = restore_missing,
                                         .reserve = reserve,
                                         .compress = compress,
                                         .decompress = decompress};

static const zest_backend backend = {.open = gpu_open,
                                     .close = gpu_close,
                                     .processor = processor,
                                     .encode = encode,
                                     .decode = decode,
                                     .walk = walk,
                                     .gpu = &gpu_calls};

const zest_backend *GPU_MODULE_ENTRY(unsigned version) {
  return version == ZEST_MODULE_VERSION ? &backend : NULL;
}
