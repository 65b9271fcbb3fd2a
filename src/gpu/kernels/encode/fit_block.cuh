// What both searches of the fit do with a block, before they choose its step and after.
#pragma once

#include "codec/fit.h"
#include "gpu/kernels/encode/encode_block.cuh"

template <class Word>
DEVICE typename Width<Word>::Real real_of(Word bits) {
  return same_bits<typename Width<Word>::Real>(bits);
}

template <class Word>
DEVICE int exponent_of(Word magnitude) {
  constexpr u32 width = Width<Word>::bits;
  return (int)zest_biased_exponent(magnitude, width) - zest_exponent_bias(width);
}

// As zest_plain_allowed.
template <class Word, class Real>
DEVICE Real allowed_for(const zest_fit &fit, Real magnitude) {
  Real allowed = real_of((Word)fit.absolute) + real_of((Word)fit.fraction) * magnitude;
  Real most = real_of((Word)(zest_infinity_bits(Width<Word>::bits) - 1));
  return lesser(greater(allowed, (Real)0), most);
}

// As top_magnitude, but to the last bit.
template <class Word, int Values>
DEVICE Word largest_magnitude(const Word (&values)[Values]) {
  if constexpr (sizeof(Word) == 4) {
    return top_magnitude(values);
  } else {
    Word top = 0;
    UNROLLED for (int i = 0; i < Values; i++) { top = greater(top, values[i] << 1 >> 1); }
    return top;
  }
}

// No fitted value moves further than the largest may. Twice that covers the roundoff.
template <class Word, int Values>
DEVICE bool any_near_fill(const Word (&values)[Values], Word largest, u64 missing,
                          const zest_coding &coding) {
  auto reach = 2 * allowed_for<Word>(coding.fit, real_of(largest));
  u64 near = 0;
  UNROLLED for (int i = 0; i < Values; i++) {
    near |= (u64)(magnitude_of(real_of(values[i]) - real_of((Word)coding.fill)) <= reach) << i;
  }
  return near & ~missing;
}

template <class Word>
struct Survey {
  Word largest; // magnitude among the block's valid values
  u64 missing;  // a bit for each of the thread's values
  u32 refusals;
  bool empty; // the block is a single 0
};

// Zeroes the missing values, and notes the warnings that need no search.
template <zest_fit_search Search, class Word, int Dims, int Values>
DEVICE Survey<Word> survey_block(Word (&values)[Values], const zest_coding &coding,
                                 const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  Word top = largest_magnitude(values);
  u64 missing = 0;
  if ((coding.has_fill && reaches_fill(top, coding)) || zest_is_nonfinite(top, width)) {
    missing = zero_missing(values, coding);
    noted_warnings<Dims>() |= missing && warns_of_missing(coding) ? ZEST_WARNING_NONFINITE : 0;
    top = largest_magnitude(values);
  }
  if (coding.checks & ZEST_WARNING_DECODES_AS_FILL && any_near_fill(values, top, missing, coding)) {
    noted_warnings<Dims>() |= SUSPECT_BLOCK;
  }
  top = team_max(team, top);
  u32 refusals = top > (Word)coding.fit.most ? ZEST_FIT_TOO_LARGE : 0;
  if (Search == ZEST_SEARCH_DECODING && coding.fit.non_negative) {
    bool negative = false;
    UNROLLED for (int i = 0; i < Values; i++) { negative |= real_of(values[i]) < 0; }
    refusals |= team_or(team, negative ? ZEST_FIT_NEGATIVE : 0);
  }
  bool is_small = Search == ZEST_SEARCH_RESIDUALS
                      ? top <= (Word)coding.fit.absolute
                      : real_of(top) <= allowed_for<Word>(coding.fit, real_of(top));
  return {top, missing, refusals, refusals || is_small};
}

// From values, of which the missing ones are zero, to what lift_block leaves.
template <class Word, int Dims, int Values>
DEVICE void convert_and_lift(Word (&block)[Values], u64 missing, int exponent,
                             const zest_coding &coding, const Team<Dims> &team) {
  // Always true. Without a branch here, AMD's compiler spills 3D doubles around the next one.
  if (sizeof(block) <= 256 || opaque((u32)coding.floating)) {
    values_to_integers(block, exponent);
  }
  if (coding.keep_missing && lacks_some(missing, team)) {
    fill_with_mean(block, missing, team);
  }
  lift_block<false>(block, team);
}

struct FittedHeader {
  int exponent;
  int planes; // 0 for a single 0
};

template <class Word, int Dims>
DEVICE FittedHeader header_storing(const zest_coding &coding, int exponent) {
  int wanted = zest_planes_wanted(exponent, coding.minexp, Dims);
  return {exponent, (int)zest_planes_coded(wanted, coding.maxprec, Width<Word>::bits)};
}

// Rounds away the low `shift` bits, and leaves `uncoded` zeros below the rest.
template <class Word, int Values>
DEVICE void round_coefficients(Word (&block)[Values], int shift, int uncoded) {
  Word half = (Word)1 << shift >> 1;
  u32 scale = opaque(1U << uncoded % 32); // one instruction multiplies and starts on negabinary
  UNROLLED for (int i = 0; i < Values; i++) {
    auto steps = (Word)((typename Width<Word>::Signed)(block[i] + half) >> shift);
    block[i] = sizeof(Word) == 4 ? steps * scale : steps << uncoded;
  }
}
