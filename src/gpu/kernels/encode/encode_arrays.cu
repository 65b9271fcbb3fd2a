// The kernels that encode an array in place.
#include "gpu/kernels/common/array_access.cuh"
#include "gpu/kernels/encode/encode_fixed.cuh"
#include "gpu/kernels/encode/fit_bound.cuh"

template <class Word, int Dims>
KERNEL(GPU_GROUP, (ARRAY_RATE_GROUPS[sizeof(Word) / 8][Dims - 2]))
encode_array_fixed_kernel(const gpu_encode_launch given) {
  encode_even_tile<Word, Dims, PlainRateCoder<Word, ArrayAccess>>(given);
}

template <class Word, int Dims>
KERNEL(GPU_GROUP, (ARRAY_ENCODING_GROUPS[sizeof(Word) / 8][Dims - 2]))
encode_array_any_kernel(const gpu_encode_launch launch) {
  encode_tiles<Word, Dims, PlainCoder<Word, false, ArrayAccess>>(launch);
}

template <class Word, int Dims>
KERNEL(GPU_GROUP, (ARRAY_ENCODING_GROUPS[sizeof(Word) / 8][Dims - 2]))
fit_array_kernel(const gpu_encode_launch launch) {
  encode_tiles<Word, Dims, FittingCoder<Word, ZEST_SEARCH_RESIDUALS, ArrayAccess>>(launch);
}

template <class Word, int Dims>
static const void *handle_of(gpu_array_coder kind) {
  return kind == GPU_ARRAY_FIXED   ? KERNEL_HANDLE(encode_array_fixed_kernel<Word, Dims>)
         : kind == GPU_ARRAY_LOSSY ? KERNEL_HANDLE(encode_array_any_kernel<Word, Dims>)
                                   : KERNEL_HANDLE(fit_array_kernel<Word, Dims>);
}

const void *gpu_array_encoder(unsigned width, unsigned dims, gpu_array_coder kind) {
  return width == 32 ? (dims == 2 ? handle_of<u32, 2> : handle_of<u32, 3>)(kind)
                     : (dims == 2 ? handle_of<u64, 2> : handle_of<u64, 3>)(kind);
}
