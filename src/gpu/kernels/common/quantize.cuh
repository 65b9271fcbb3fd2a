// Turns a block's values, held as bit patterns, into the integers that the transform takes, and
// back.
#pragma once

#include "codec/losses.h"
#include "gpu/kernels/common/missing_test.cuh"
#include "gpu/kernels/common/team.cuh"

// These travel with the warning bits: the block is a suspect, and zest_may_wrap holds for it.
constexpr u32 SUSPECT_BLOCK = 0x80;
constexpr u32 FULL_BLOCK = 0x100;

template <class Word>
DEVICE typename Width<Word>::Real power_of_two(int exponent) {
  return same_bits<typename Width<Word>::Real>(
      (Word)zest_power_of_two(exponent, Width<Word>::bits));
}

template <class Word, int Values>
DEVICE void scale_values(Word (&values)[Values], int exponent) {
  using Real = typename Width<Word>::Real;
  UNROLLED for (int i = 0; i < Values; i++) {
    values[i] = same_bits<Word>(same_bits<Real>(values[i]) * power_of_two<Word>(exponent));
  }
}

// The largest magnitude, as far as its exponent and its being zero go.
template <class Word, int Values>
DEVICE Word top_magnitude(const Word (&values)[Values]) {
  int32_t positive = 0;
  u32 negative = 0; // compared without sign, negative values are the greatest
  UNROLLED for (int i = 0; i < Values; i++) {
    positive = greater(positive, (int32_t)word_part(values[i], 0));
    negative = greater(negative, word_part(values[i], 0));
  }
  Word top = placed_as_part<Word>(greater((u32)positive, negative & INT32_MAX), 0);
  if (sizeof(Word) == 8 && !top) {
    UNROLLED for (int i = 0; i < Values; i++) { top |= (u32)values[i]; }
  }
  return top;
}

template <class Word, int Values>
DEVICE void values_to_integers(Word (&values)[Values], int exponent) {
  using Real = typename Width<Word>::Real;
  int shift = (int)Width<Word>::bits - 2 - exponent;
  if (zest_is_tiny(exponent, Width<Word>::bits)) {
    scale_values(values, ZEST_TINY_SHIFT);
    shift -= ZEST_TINY_SHIFT;
  }
  Real scale = power_of_two<Word>((int)opaque((u32)shift));
  UNROLLED for (int i = 0; i < Values; i++) {
    values[i] = (Word)(typename Width<Word>::Signed)(same_bits<Real>(values[i]) * scale);
  }
}

template <class Word, int Values>
DEVICE void integers_to_values(Word (&values)[Values], int exponent) {
  using Real = typename Width<Word>::Real;
  int shift = exponent + 2 - (int)Width<Word>::bits;
  bool subnormal_scale = shift <= -zest_exponent_bias(Width<Word>::bits);
  Real scale = power_of_two<Word>(subnormal_scale ? shift + ZEST_TINY_SHIFT : shift);
  UNROLLED for (int i = 0; i < Values; i++) {
    values[i] = same_bits<Word>((Real)(typename Width<Word>::Signed)values[i] * scale);
  }
  if (subnormal_scale) {
    scale_values(values, -ZEST_TINY_SHIFT);
  }
}

// A kept missing value raises the warning only where the driver asks, to learn that there is one.
DEVICE bool warns_of_missing(const zest_coding &coding) {
  return !coding.keep_missing || coding.checks & ZEST_WARNING_NONFINITE;
}

// Returns a bit for each value that was missing.
template <class Word, int Values>
DEVICE u64 zero_missing(Word (&values)[Values], const zest_coding &coding) {
  MissingTest<Word> is_missing(coding);
  u32 missing[2] = {};
  UNROLLED for (int i = 0; i < Values; i++) {
    bool lacks = is_missing(values[i]);
    missing[i / 32] = opaque(missing[i / 32] | (u32)lacks << i % 32);
    values[i] = lacks ? 0 : values[i];
  }
  return join(missing[0], missing[1]);
}

// A block that lacks all its values is already their mean, zero.
template <int Dims>
DEVICE bool lacks_some(u64 missing, const Team<Dims> &team) {
  constexpr u64 all = ~(u64)0 >> (64 - Team<Dims>::values);
  return team.must_follow(missing && (Dims == 4 || missing != all));
}

// zest_mean by long division, since a GPU has a long subroutine for dividing 64 bits.
template <class Word>
DEVICE Word mean_of(int64_t sum, u32 count) {
  constexpr int lower_bits = Width<Word>::bits / 2;
  u64 magnitude = sum < 0 ? -(u64)sum : (u64)sum;
  auto rest = (u32)(magnitude >> lower_bits);
  count = greater(count, 1U);
  Word mean = rest / count;
  UNROLLED for (int shift = lower_bits - 16; shift >= 0; shift -= 16) {
    rest = rest % count << 16 | (uint16_t)(magnitude >> shift);
    mean = mean << 16 | rest / count;
  }
  return (sum < 0 ? -mean : mean) * (Word)zest_mean(1, 1, Width<Word>::bits);
}

template <class Word, int Dims, int Values>
DEVICE void fill_with_mean(Word (&integers)[Values], u64 missing, const Team<Dims> &team) {
  constexpr u32 width = Width<Word>::bits;
  int64_t sum = 0;
  UNROLLED for (int i = 0; i < Values; i++) {
    sum += zest_mean_term((typename Width<Word>::Signed)integers[i], width);
    sum = i % 8 ? sum : (int64_t)opaque((u64)sum); // or AMD's compiler finds all terms first
  }
  u32 valid = Values - count_ones((u32)missing) - count_ones((u32)(missing >> 32));
  Word mean = mean_of<Word>(team_sum(team, sum), team_sum(team, valid));
  UNROLLED for (int i = 0; i < Values; i++) { integers[i] = missing >> i & 1 ? mean : integers[i]; }
}

template <class Word, int Values>
DEVICE bool any_outside_lossy_range(const Word (&integers)[Values], const zest_coding &coding) {
  constexpr u32 width = Width<Word>::bits;
  bool outside = false;
  UNROLLED for (int i = 0; i < Values; i++) {
    outside |= zest_outside_lossy_range(word_part(integers[i], 0), 32);
  }
  if (outside && coding.has_fill) { // the fill value itself may lie outside
    outside = false;
    UNROLLED for (int i = 0; i < Values; i++) {
      Word integer = opaque(integers[i]);
      outside |=
          zest_outside_lossy_range(zest_is_missing(integer, width, &coding) ? 0 : integer, width);
    }
  }
  return outside;
}

template <class Word, int Dims, int Values>
DEVICE bool may_decode_as_fill(const Word (&values)[Values], u64 missing, const zest_coding &coding,
                               const Team<Dims> &team) {
  using Signed = typename Width<Word>::Signed;
  constexpr u32 width = Width<Word>::bits;
  auto in_order = [&](Word bits) {
    return coding.floating ? (Word)zest_ordered_bits(bits, width) : bits;
  };
  auto most = (Signed)zest_sign_bit(width);
  Signed least = ~most;
  missing = opaque(missing); // or the tests are kept for fill_with_mean
  UNROLLED for (int i = 0; i < Values; i++) {
    least = missing >> i & 1 ? least : lesser(least, (Signed)in_order(values[i]));
    most = missing >> i & 1 ? most : greater(most, (Signed)in_order(values[i]));
  }
  least = ~team_max(team, ~least);
  most = team_max(team, most);
  auto number = [&](Signed key) {
    return coding.floating ? zest_plain_real(in_order(key), width) : (double)key;
  };
  return least <= most &&
         zest_range_may_decode_as_fill(&coding, width, Dims, number(least), number(most));
}

// Whether a block of this top magnitude may hold the fill value, or come to. No value decodes above
// twice 2^exponent.
template <class Word>
DEVICE bool reaches_fill(Word top, const zest_coding &coding) {
  constexpr u32 width = Width<Word>::bits;
  return !coding.floating ||
         zest_exponent_field(top, width) + 2 >= zest_exponent_field(coding.fill, width);
}

template <class Word>
struct Quantized {
  u32 biased;  // the block's exponent: 0 for zeros and for integer input
  Word top;    // as top_magnitude gives it, of the thread's valid values
  u64 missing; // a bit for each of the thread's values
};

template <class Word, int Dims, int Values>
DEVICE Quantized<Word> quantize_lossy(Word (&values)[Values], const zest_coding &coding,
                                      const Team<Dims> &team, u32 &warnings) {
  constexpr u32 width = Width<Word>::bits;
  Word top = 0;
  if (coding.floating) {
    top = top_magnitude(values);
  } else if (any_outside_lossy_range(values, coding)) {
    warnings |= ZEST_WARNING_INTEGER_RANGE;
  }
  u64 missing = 0;
  if ((coding.has_fill && reaches_fill(top, coding)) || top >= zest_overflowing_magnitude(width)) {
    missing = zero_missing(values, coding);
    warnings |= missing && warns_of_missing(coding) ? ZEST_WARNING_NONFINITE : 0;
    top = top_magnitude(values);
    bool may_overflow =
        coding.checks & ZEST_WARNING_OVERFLOW && top >= zest_overflowing_magnitude(width);
    warnings |= may_overflow ? SUSPECT_BLOCK : 0;
  }
  if (coding.checks & ZEST_WARNING_DECODES_AS_FILL && team.must_follow(reaches_fill(top, coding)) &&
      may_decode_as_fill(values, missing, coding, team)) {
    warnings |= SUSPECT_BLOCK;
  }

  warnings |=
      coding.checks & ZEST_WARNING_TOLERANCE && zest_may_wrap(top, width, Dims) ? FULL_BLOCK : 0;
  u32 biased = 0;
  // Joined with the first branch, this one would need a second set of registers on AMD.
  if (opaque((u32)coding.floating)) {
    biased = team_max(team, zest_biased_exponent(top, width));
    values_to_integers(values, biased ? (int)biased - zest_exponent_bias(width) : 0);
  }
  if (coding.keep_missing && lacks_some(missing, team)) {
    fill_with_mean(values, missing, team);
  }
  return {biased, top, missing};
}

// A value comes back bit for bit if it scales to a whole number, and to zero only from +0.
template <class Word, int Values>
DEVICE bool converts_exactly(const Word (&values)[Values], int exponent) {
  using Real = typename Width<Word>::Real;
  Real scale = power_of_two<Word>((int)Width<Word>::bits - 2 - exponent);
  bool exact = true;
  UNROLLED for (int i = 0; i < Values; i++) {
    Real scaled = same_bits<Real>(values[i]) * scale;
    exact &= (round_to_zero(scaled) == scaled) & ((scaled != 0) | (values[i] == 0));
  }
  return exact;
}

// For floating-point input. Returns whether the integers are the bit patterns themselves.
template <class Word, int Dims, int Values>
DEVICE bool quantize_reversible(Word (&values)[Values], const Team<Dims> &team, u32 &biased) {
  constexpr u32 width = Width<Word>::bits;
  Word top = team_max(team, top_magnitude(values));
  biased = zest_biased_exponent(top, width);
  int exponent = biased ? (int)biased - zest_exponent_bias(width) : 0;
  bool inexact = zest_is_nonfinite(top, width) || zest_is_tiny(exponent, width) ||
                 !converts_exactly(values, exponent);
  bool as_patterns = team_or(team, (u32)inexact);
  if (as_patterns) {
    UNROLLED for (int i = 0; i < Values; i++) {
      values[i] = (Word)zest_ordered_bits(values[i], width);
    }
  } else {
    values_to_integers(values, exponent);
  }
  return as_patterns;
}

// Chooses for each value: two branches that each rewrite a block of doubles need registers for
// both.
template <class Word, int Values>
DEVICE void restore_reversible(Word (&integers)[Values], const zest_coding &coding,
                               bool as_patterns, int exponent) {
  UNROLLED for (int i = 0; i < Values; i++) {
    integers[i] = opaque(integers[i]);
    Word value[1] = {integers[i]};
    integers_to_values(value, exponent);
    Word pattern = (Word)zest_ordered_bits(integers[i], Width<Word>::bits);
    integers[i] = !coding.floating ? integers[i] : as_patterns ? pattern : value[0];
  }
}
