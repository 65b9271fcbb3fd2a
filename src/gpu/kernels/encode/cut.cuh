// Where a budget cuts a block's planes, and what a decoder then gets, with no coding.
#pragma once

#include "codec/rate_fit.h"
#include "gpu/kernels/common/transform.cuh"

// Coefficients in coding order, half way to negabinary: the mask is added, but not yet toggled.
template <class Word>
constexpr Word OFFSET = (Word)ZEST_NEGABINARY_MASK;

// As zest_plain_cut, for the coefficients times `Factor`. A coefficient's key holds, from bit 16,
// how far beyond the budget the search reaches it, then a byte each for its rank and its length. So
// keys rise with ranks, and the least that is not negative is wanted.
template <int Factor, class Word, int Dims, int Values>
DEVICE zest_cut find_cut(const Word (&offset)[Values], int budget, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  auto digits_of = [&](int i) {
    Word scaled = Factor * offset[i] - (Factor - 1) * OFFSET<Word>;
    return scaled ^ OFFSET<Word>;
  };
  Word any = 0;
  UNROLLED for (int i = 0; i < Values; i++) { any |= digits_of(i); }
  int length =
      from_later_members(team, (int)bit_length(any), [](int a, int b) { return greater(a, b); });
  any = length ? (Word)1 << (length - 1) : 0;

  u32 first = team.member * Values, partial[Values], taken = 0;
  UNROLLED for (int i = Values - 1; i >= 0; i--) {
    any |= digits_of(i);
    u32 plane = bit_length(any) - 1;
    u32 is_one = sizeof(Word) == 4 ? funnel_right((u32)digits_of(i), 0, plane)
                                   : (u32)(digits_of(i) >> plane % width);
    // Opaque, or the compilers keep the terms in place of the sums.
    taken = opaque(taken - ((plane + is_one) << 16));
    partial[i] = opaque(taken + plane * (1 - ((first + i + 1) << 16)));
  }
  auto later = (u32)from_later_members(team, (int)taken, [](int a, int b) { return a + b; });
  u32 base =
      later - team.from_first(later + taken) + ((width - budget) << 16) + first * 0x10100 + 1;
  auto key_at = [&](int i) { return partial[i] + base + i * 0x10100; };

  constexpr int stride = Dims == 1 ? 4 : 16;
  u32 least = ~0U; // negative keys wrap to the largest numbers
  UNROLLED for (int end = stride; end <= Values; end += stride) {
    if (Values == stride || ((int)least < 0 && (int)key_at(end - 1) >= 0)) {
      UNROLLED for (int i = end - stride; i < end; i++) { least = lesser(least, key_at(i)); }
    }
  }
  u32 last = team.member == team.size - 1 ? key_at(Values - 1) : ~0U;
  auto key = (int)~team_max(team, ~((int)least >= 0 ? least : last));
  return zest_cut_before(key >> 8 & 0xff, key & 0xff, key >> 16);
}

// A bit for each of the thread's coefficients whose rank is below `ranks`.
template <int Dims>
DEVICE u64 ranks_below(int ranks, const Team<Dims> &team) {
  ranks -= (int)team.member * Team<Dims>::values;
  return join(low_mask(greater(ranks, 0)), Dims == 3 ? low_mask(greater(ranks - 32, 0)) : 0);
}

// As unlift_lines, with six sums a line in place of eight, since one instruction adds three terms.
template <int Step>
DEVICE void unlift_by_threes(u32 (&v)[64]) {
  UNROLLED for (int i = 0; i < 64; i++) {
    if (!(i & 3 * Step)) {
      u32 sum = v[i] + v[i + 2 * Step], difference = v[i] - v[i + 2 * Step];
      u32 b = v[i + Step] + halve(v[i + 3 * Step]), d = v[i + 3 * Step] - halve(b);
      v[i] = opaque(difference - d) + b;
      v[i + 3 * Step] = opaque(difference + d) - b;
      v[i + Step] = opaque(sum + d) + b;
      v[i + 2 * Step] = opaque(sum - d) - b;
    }
  }
}

// The integers that the block decodes to. They may take the place of the coefficients.
template <class Word, int Dims, int Values>
DEVICE void decode_cut(Word (&integers)[Values], const Word (&offset)[Values], const zest_cut &cut,
                       const Team<Dims> &team) {
  Word fine = ((Word)1 << cut.plane) - 1, coarse = 2 * fine + 1;
  Word guess = ZEST_FROM_NEGABINARY(fine + 1, OFFSET<Word>);
  u64 served = ranks_below(cut.served, team);
  Word received[Values];
  UNROLLED for (int i = 0; i < Values; i++) {
    Word dropped = served >> i & 1 ? fine : coarse;
    received[i] = ((offset[i] & ~dropped) | (OFFSET<Word> & dropped)) - OFFSET<Word>;
  }
  if (cut.guesses) {
    u64 guessed = served ^ ranks_below(cut.served - 1, team);
    UNROLLED for (int i = 0; i < Values; i++) {
      received[i] = guessed >> i & 1 ? guess : received[i];
    }
  }
  UNROLLED for (int i = 0; i < Values; i++) {
    integers[Dims == 4 ? i : zest_order(Dims, i)] = received[i];
  }
  if constexpr (Dims == 4) {
    team.exchange(integers, CodingOrder{team.member}, SlicesOfZW{team.member});
  }
  if constexpr (Dims == 3 && sizeof(Word) == 4) {
    unlift_by_threes<16>(integers);
    unlift_by_threes<4>(integers);
    unlift_by_threes<1>(integers);
  } else {
    unlift_block<false>(integers, team);
  }
}
