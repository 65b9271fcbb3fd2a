// The decoding kernels for 64-bit values. Each width is a unit of its own, to compile in parallel.
#include "gpu/kernels/decode/decode.cuh"

const void *gpu_decoder_64(unsigned dims, gpu_decoder kind) {
  return decode_kernel_handle<u64>(dims, kind);
}
