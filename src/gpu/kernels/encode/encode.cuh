// The encoding kernels, by width, dimension and kind.
#pragma once

#include "gpu/kernels/encode/encode_any.cuh"
#include "gpu/kernels/encode/encode_fixed.cuh"

template <class Word, int Dims>
static const void *encode_kernel_handle(gpu_encoder kind) {
  const void *handles[GPU_ENCODERS] = {KERNEL_HANDLE(encode_fixed_kernel<Word, Dims>),
                                       KERNEL_HANDLE(encode_any_kernel<Word, Dims, false>),
                                       KERNEL_HANDLE(encode_any_kernel<Word, Dims, true>)};
  return handles[kind];
}

template <class Word>
static const void *encode_kernel_handle(unsigned dims, gpu_encoder kind) {
  return dims == 1   ? encode_kernel_handle<Word, 1>(kind)
         : dims == 2 ? encode_kernel_handle<Word, 2>(kind)
         : dims == 3 ? encode_kernel_handle<Word, 3>(kind)
                     : encode_kernel_handle<Word, 4>(kind);
}
