// The decoding kernels for 32-bit values. Each width is a unit of its own, to compile in parallel.
#include "gpu/kernels/decode/decode.cuh"

const void *gpu_decoder_32(unsigned dims, gpu_decoder kind) {
  return decode_kernel_handle<u32>(dims, kind);
}
