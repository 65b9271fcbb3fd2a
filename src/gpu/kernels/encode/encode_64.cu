// The encoding kernels for 64-bit values. Each width is a unit of its own, to compile in parallel.
#include "gpu/kernels/encode/encode.cuh"

const void *gpu_encoder_64(unsigned dims, gpu_encoder kind) {
  return encode_kernel_handle<u64>(dims, kind);
}
