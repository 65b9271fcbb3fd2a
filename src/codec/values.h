/* Rules on single values, given as zero-extended bit patterns. */
#ifndef ZEST_CODEC_VALUES_H
#define ZEST_CODEC_VALUES_H

#include "codec/coding.h"

ZEST_INLINE int64_t zest_plain_signed(uint64_t bits, unsigned width) {
  return width == 32 ? (int32_t)bits : (int64_t)bits;
}

ZEST_INLINE double zest_plain_real(uint64_t bits, unsigned width) {
  float narrow;
  double wide;
  uint32_t low = (uint32_t)bits;
  __builtin_memcpy(&narrow, &low, sizeof narrow);
  __builtin_memcpy(&wide, &bits, sizeof wide);
  return width == 32 ? narrow : wide;
}

ZEST_INLINE uint64_t zest_sign_bit(unsigned width) { return (uint64_t)1 << (width - 1); }

ZEST_INLINE uint64_t zest_infinity_bits(unsigned width) {
  return zest_sign_bit(width) - ((uint64_t)1 << zest_fraction_bits(width));
}

ZEST_INLINE bool zest_is_nonfinite(uint64_t bits, unsigned width) {
  return (bits & zest_infinity_bits(width)) == zest_infinity_bits(width);
}

ZEST_INLINE bool zest_is_missing(uint64_t bits, unsigned width, const zest_coding *coding) {
  return (coding->floating && zest_is_nonfinite(bits, width)) ||
         (coding->has_fill && bits == coding->fill);
}

/* The lossy transform needs a spare bit: integers in [-2^(width-2), 2^(width-2)). */
ZEST_INLINE bool zest_outside_lossy_range(uint64_t bits, unsigned width) {
  return ((bits ^ bits << 1) & zest_sign_bit(width)) != 0;
}

/* A block's exponent plus the bias, from the largest finite magnitude in it; 0 for zeros. */
ZEST_INLINE unsigned zest_biased_exponent(uint64_t magnitude, unsigned width) {
  return magnitude ? (unsigned)(magnitude >> zest_fraction_bits(width)) + 1 : 0;
}

/* With 2d + 1 planes the error is at most (2/3)(15/4)^d / 2^(2d-1) of 2^exponent unless the inverse
 * transform wraps at twice that power, so only a block whose top magnitude is near the power can
 * break a tolerance: above 0.75, 0.82, 0.90 and 0.97 of it in 1D to 4D. */
ZEST_INLINE bool zest_may_wrap(uint64_t magnitude, unsigned width, unsigned dims) {
  unsigned leading_fraction = (unsigned)(magnitude >> (zest_fraction_bits(width) - 4)) & 15;
  return leading_fraction >= (dims == 1 ? 7 : 6 + 2 * dims);
}

/* A tiny block's scale factor 2^(width - 2 - exponent) overflows, so it is applied in two exact
 * steps, one of them 2^ZEST_TINY_SHIFT. The reversible coder stores such a block as bit patterns.
 */
enum { ZEST_TINY_SHIFT = 64 };

ZEST_INLINE bool zest_is_tiny(int exponent, unsigned width) {
  return (int)width - 2 - exponent > zest_exponent_bias(width);
}

/* The bit pattern of 2^exponent, which must be a normal number. */
ZEST_INLINE uint64_t zest_power_of_two(int exponent, unsigned width) {
  return (uint64_t)(exponent + zest_exponent_bias(width)) << zest_fraction_bits(width);
}

/* Maps a floating-point pattern to the integer that sorts like it, and back. */
ZEST_INLINE uint64_t zest_ordered_bits(uint64_t bits, unsigned width) {
  return bits & zest_sign_bit(width) ? bits ^ (zest_sign_bit(width) - 1) : bits;
}

/* A block's missing places take the mean of its valid integers, after the block is completed and
 * converted with the exponent of its valid values. An integer sum does not depend on its order, so
 * every back end agrees. 64-bit terms drop 8 bits so that 256 of them cannot overflow. */
ZEST_INLINE int64_t zest_mean_term(int64_t integer, unsigned width) {
  return width == 32 ? integer : integer >> 8;
}

ZEST_INLINE int64_t zest_mean(int64_t sum, unsigned count, unsigned width) {
  return count ? sum / (int64_t)count * (width == 32 ? 1 : 256) : 0;
}

/* The place, 0 to 3, that supplies `place` in a line of which only `count` values exist. */
ZEST_INLINE unsigned zest_completion_source(unsigned place, unsigned count) {
  return place < count ? place : place == 2 ? count - 1 : 0;
}

#endif
