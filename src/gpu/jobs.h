/* The back end's synchronous jobs. */
#ifndef ZEST_GPU_JOBS_H
#define ZEST_GPU_JOBS_H

#include "gpu/launch/codec.h"

zest_status gpu_encode(zest_context *context, const zest_encode_job *job, zest_outcome *outcome)
    PER_VENDOR(gpu_encode);
zest_status gpu_decode(zest_context *context, const zest_decode_job *job, zest_outcome *outcome)
    PER_VENDOR(gpu_decode);

zest_status gpu_range(zest_context *context, const zest_coding *coding, const zest_view *view,
                      zest_range *range) PER_VENDOR(gpu_range);

zest_status gpu_convert(zest_context *context, const zest_conversion *job) PER_VENDOR(gpu_convert);

#endif
