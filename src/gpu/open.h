/* Gives a stream its state on the current device, warmed up, and takes it away. */
#ifndef ZEST_GPU_OPEN_H
#define ZEST_GPU_OPEN_H

#include "gpu/launch/codec.h"

zest_status gpu_open(zest_context *context) PER_VENDOR(gpu_open);
void gpu_close(zest_context *context) PER_VENDOR(gpu_close);

#endif
