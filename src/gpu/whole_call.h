/* Where a whole stream's launches run, and how such a call begins and ends. */
#ifndef ZEST_GPU_WHOLE_CALL_H
#define ZEST_GPU_WHOLE_CALL_H

#include "gpu/state.h"

typedef struct gpu_whole_call {
  const zest_whole_stream_job *job;
  uint64_t fields;
  gpu_box box;
  gpu_buffer buffer;
  gpu_queue queue;
  char *workspace;
} gpu_whole_call;

gpu_whole_call gpu_describe_call(const zest_context *context, const zest_whole_stream_job *job)
    PER_VENDOR(gpu_describe_call);

/* Finds the queue, this many bytes of workspace, and the addresses that kernels use. */
zest_status gpu_begin_call(zest_context *context, gpu_whole_call *call, size_t workspace)
    PER_VENDOR(gpu_begin_call);

/* Zeroes the results, if that is not yet done, and these words of device memory. */
zest_status gpu_clear_for_call(zest_context *context, const gpu_whole_call *call,
                               gpu_words progress) PER_VENDOR(gpu_clear_for_call);

/* `status` is that of the launches, some of which may be running even if it is a failure. */
zest_status gpu_end_call(zest_context *context, const gpu_whole_call *call, zest_status status)
    PER_VENDOR(gpu_end_call);

#endif
