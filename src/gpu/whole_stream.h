/* Whole streams coded with no help from the host: asynchronous calls, batches, and synchronous
 * calls on device memory. */
#ifndef ZEST_GPU_WHOLE_STREAM_H
#define ZEST_GPU_WHOLE_STREAM_H

#include "gpu/state.h"

zest_status gpu_reserve(zest_context *context, const zest_whole_stream_job *job)
    PER_VENDOR(gpu_reserve);
zest_status gpu_compress_whole(zest_context *context, const zest_whole_stream_job *job)
    PER_VENDOR(gpu_compress_whole);
zest_status gpu_decompress_whole(zest_context *context, const zest_whole_stream_job *job)
    PER_VENDOR(gpu_decompress_whole);

#endif
