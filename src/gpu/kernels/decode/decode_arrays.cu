// The kernels that decode an array in place.
#include "gpu/kernels/common/array_access.cuh"
#include "gpu/kernels/decode/decode_consecutive.cuh"
#include "gpu/kernels/decode/decode_entries.cuh"

template <class Word, int Dims>
KERNEL(GPU_GROUP, (ARRAY_DECODING_GROUPS[sizeof(Word) / 8][Dims - 2]))
decode_array_consecutive_kernel(const gpu_decode_launch launch) {
  decode_consecutive<Word, Dims, ArrayAccess>(launch);
}

template <class Word, int Dims>
KERNEL(GPU_GROUP, (ARRAY_DECODING_GROUPS[sizeof(Word) / 8][Dims - 2]))
decode_array_entries_kernel(const gpu_decode_launch launch) {
  decode_entries<Word, Dims, false, ArrayAccess>(launch);
}

template <class Word, int Dims>
static const void *handle_of(gpu_decoder kind) {
  return kind == GPU_DECODE_CONSECUTIVE ? KERNEL_HANDLE(decode_array_consecutive_kernel<Word, Dims>)
                                        : KERNEL_HANDLE(decode_array_entries_kernel<Word, Dims>);
}

const void *gpu_array_decoder(unsigned width, unsigned dims, gpu_decoder kind) {
  return width == 32 ? (dims == 2 ? handle_of<u32, 2> : handle_of<u32, 3>)(kind)
                     : (dims == 2 ? handle_of<u64, 2> : handle_of<u64, 3>)(kind);
}
