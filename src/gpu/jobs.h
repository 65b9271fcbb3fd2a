/* The back end's synchronous jobs. */
#ifndef ZEST_GPU_JOBS_H
#define ZEST_GPU_JOBS_H

#include "backend/gpu_calls.h"
#include "gpu/launch/codec.h"

zest_status gpu_encode(zest_context *context, const zest_encode_job *job, zest_outcome *outcome)
    PER_VENDOR(gpu_encode);
zest_status gpu_decode(zest_context *context, const zest_decode_job *job, zest_outcome *outcome)
    PER_VENDOR(gpu_decode);

zest_status gpu_range(zest_context *context, const zest_coding *coding, const zest_view *view,
                      zest_range *range) PER_VENDOR(gpu_range);
zest_status gpu_find_missing(zest_context *context, const zest_coding *coding,
                             const zest_view *view, zest_run_sink *sink, void *receiver)
    PER_VENDOR(gpu_find_missing);
zest_status gpu_restore_missing(zest_context *context, const zest_coding *coding,
                                const zest_view *view, const zest_run *runs, size_t count)
    PER_VENDOR(gpu_restore_missing);

#endif
