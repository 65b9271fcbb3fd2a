/* Checksums of streams in device memory. */
#ifndef ZEST_GPU_CHECKSUM_H
#define ZEST_GPU_CHECKSUM_H

#include "gpu/launch/checksum.h"
#include "gpu/state.h"

/* The launch's `size` is a bound if the true one is found on the device. */
zest_status gpu_start_checksum(zest_context *context, zest_checksum kind,
                               gpu_checksum_launch *launch, gpu_queue queue, bool starts_early)
    PER_VENDOR(gpu_start_checksum);

zest_status gpu_checksum(zest_context *context, const zest_checksum_job *job)
    PER_VENDOR(gpu_checksum);

#endif
