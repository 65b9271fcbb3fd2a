// The kernel for any mode. A Coder chooses each block's bits, and judges the suspects among them.
#pragma once

#include "gpu/kernels/encode/encode_held.cuh"
#include "gpu/kernels/encode/encode_packed.cuh"

template <class Word, int Dims, class Coder>
DEVICE void encode_tiles(const gpu_encode_launch &launch) {
  if constexpr (GPU_PACKS_ROWS(Dims)) {
    encode_packed_tile<Word, Dims, Coder>(launch);
  } else {
    encode_held_tiles<Word, Dims, Coder>(launch);
  }
}

// Chooses the bits that zfp does.
template <class Word, bool Reversible, class Access = FieldAccess>
struct PlainCoder : PlainJudge<Access> {
  static constexpr bool reversible = Reversible;
  static constexpr bool fits_to_bound = false;

  template <int Dims, int Values>
  DEVICE BlockHeader prepare(Word (&coefficients)[Values], const gpu_encode_launch &launch,
                             const VOLATILE_SHARED u32 & /*tile*/, BlockNumber<Dims> number,
                             const Team<Dims> &team) {
    return prepare_block<Reversible, Access>(coefficients, launch.coding, number, team);
  }
};

template <class Word, int Dims, bool Reversible>
KERNEL(GROUP_THREADS<Dims>,
       (ENCODING_GROUPS[sizeof(Word) / 8][GPU_ENCODE_LOSSY + Reversible][Dims - 1]))
encode_any_kernel(const gpu_encode_launch launch) {
  encode_tiles<Word, Dims, PlainCoder<Word, Reversible>>(launch);
}
