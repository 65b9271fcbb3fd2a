// The decoding kernels, by width, dimension and kind.
#pragma once

#include "gpu/kernels/decode/decode_consecutive.cuh"
#include "gpu/kernels/decode/decode_entries.cuh"

template <class Word, int Dims>
static const void *decode_kernel_handle(gpu_decoder kind) {
  const void *handles[GPU_DECODERS] = {KERNEL_HANDLE(decode_consecutive_kernel<Word, Dims>),
                                       KERNEL_HANDLE(decode_entries_kernel<Word, Dims, false>),
                                       KERNEL_HANDLE(decode_entries_kernel<Word, Dims, true>)};
  return handles[kind];
}

template <class Word>
static const void *decode_kernel_handle(unsigned dims, gpu_decoder kind) {
  return dims == 1   ? decode_kernel_handle<Word, 1>(kind)
         : dims == 2 ? decode_kernel_handle<Word, 2>(kind)
         : dims == 3 ? decode_kernel_handle<Word, 3>(kind)
                     : decode_kernel_handle<Word, 4>(kind);
}
