// Clears nearly all blocks of 2d + 1 planes of the suspicion that their inverse transform wraps.
// One thread's check by decoding holds up its whole tile, so this is worth asking first.
#pragma once

#include "gpu/kernels/common/transform.cuh"

// At every place, the inverse transform multiplies this coefficient by at least 2^-result.
template <int Dims>
DEVICE u32 least_gain_shift(int rank) {
  u32 shift = 0;
  UNROLLED for (int axis = 0; axis < Dims; axis++) {
    u32 frequency = zest_order(Dims, rank) >> 2 * axis & 3;
    shift += frequency == 1 ? 1 : frequency == 3 ? 2 : 0;
  }
  return shift;
}

// Nothing wraps without an error of 2^exponent. The gains at a place sum to (15/4)^d, which allows
// one only if nearly every coefficient loses the most that it can. It is enough to ask the first
// ones, and of those the ones with the larger gains.
template <int Dims, class Word, int Values>
DEVICE bool drops_enough_to_wrap(const Word (&coefficients)[Values]) {
  constexpr u32 dropped = ~0U >> (2 * Dims + 1);
  constexpr u32 negative_digits = (u32)ZEST_NEGABINARY_MASK & dropped;
  constexpr u32 most_loss = dropped ^ negative_digits;
  constexpr u64 gains = Dims == 1 ? 15 : Dims == 2 ? 225 : Dims == 3 ? 3375 : 50625;
  constexpr u32 margin = 1U << 16; // for the low words and the transform's rounding
  constexpr int spare = (int)((gains * most_loss >> 2 * Dims) + margin - (1U << 30));
  int unused = 0;
  UNROLLED for (int rank = 0; rank < Values; rank++) {
    u32 shift = least_gain_shift<Dims>(rank);
    if (shift <= 2) {
      auto loss = (int32_t)ZEST_FROM_NEGABINARY(word_part(coefficients[rank], 0) & dropped,
                                                negative_digits);
      unused += (int)(most_loss >> shift) - (greater(loss, -loss) >> shift);
    }
  }
  return unused <= spare;
}
