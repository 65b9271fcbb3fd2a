/* Values to coefficients and back, in their plain form. Values are zero-extended bit patterns. */
#ifndef ZEST_CODEC_PLAIN_TRANSFORM_H
#define ZEST_CODEC_PLAIN_TRANSFORM_H

#include "codec/transform.h"
#include "codec/values.h"
#include "zest.h"

enum { ZEST_MAX_BLOCK_VALUES = 256 };

ZEST_INLINE uint64_t zest_plain_pattern(double real, unsigned width) {
  float narrow = (float)real;
  uint32_t low;
  uint64_t bits;
  __builtin_memcpy(&low, &narrow, sizeof low);
  __builtin_memcpy(&bits, &real, sizeof bits);
  return width == 32 ? low : bits;
}

ZEST_INLINE double zest_plain_scale(double real, int exponent) {
  return real * zest_plain_real(zest_power_of_two(exponent, 64), 64);
}

ZEST_INLINE uint64_t zest_plain_quantize(uint64_t bits, int exponent, unsigned width) {
  int shift = zest_is_tiny(exponent, width) ? ZEST_TINY_SHIFT : 0;
  double real = zest_plain_scale(zest_plain_real(bits, width), shift);
  return (uint64_t)(int64_t)zest_plain_scale(real, (int)width - 2 - exponent - shift);
}

ZEST_INLINE uint64_t zest_plain_dequantize(uint64_t integer, int exponent, unsigned width) {
  /* The inverse factor stops being a normal number one exponent sooner. */
  int shift = zest_is_tiny(exponent - 1, width) ? ZEST_TINY_SHIFT : 0;
  double real = width == 32 ? (double)(float)(int32_t)integer : (double)(int64_t)integer;
  real = zest_plain_scale(real, exponent - (int)width + 2 + shift);
  return zest_plain_pattern(zest_plain_scale(real, -shift), width);
}

ZEST_INLINE uint64_t zest_plain_half_32(uint64_t bits) { return (uint64_t)((int32_t)bits >> 1); }
ZEST_INLINE uint64_t zest_plain_half_64(uint64_t bits) { return (uint64_t)((int64_t)bits >> 1); }

/* Bits above the width are left undefined, here and in the coefficients. */
ZEST_INLINE void zest_plain_lift(const zest_coding *coding, uint64_t *p, size_t step) {
  if (zest_is_reversible(coding)) {
    ZEST_LIFT_REVERSIBLE(p[0], p[step], p[2 * step], p[3 * step]);
  } else if (coding->width == 32) {
    ZEST_LIFT_LOSSY(zest_plain_half_32, p[0], p[step], p[2 * step], p[3 * step]);
  } else {
    ZEST_LIFT_LOSSY(zest_plain_half_64, p[0], p[step], p[2 * step], p[3 * step]);
  }
}

ZEST_INLINE void zest_plain_unlift(const zest_coding *coding, uint64_t *p, size_t step) {
  if (zest_is_reversible(coding)) {
    ZEST_UNLIFT_REVERSIBLE(p[0], p[step], p[2 * step], p[3 * step]);
  } else if (coding->width == 32) {
    ZEST_UNLIFT_LOSSY(zest_plain_half_32, p[0], p[step], p[2 * step], p[3 * step]);
  } else {
    ZEST_UNLIFT_LOSSY(zest_plain_half_64, p[0], p[step], p[2 * step], p[3 * step]);
  }
}

ZEST_INLINE void zest_plain_forward(const zest_coding *coding, uint64_t *block) {
  unsigned count = zest_block_values(coding->dims);
  for (unsigned step = 1; step < count; step *= 4) {
    for (unsigned i = 0; i < count; i++) {
      if (i / step % 4 == 0) {
        zest_plain_lift(coding, block + i, step);
      }
    }
  }
}

ZEST_INLINE void zest_plain_inverse(const zest_coding *coding, uint64_t *block) {
  unsigned count = zest_block_values(coding->dims);
  for (unsigned step = count / 4; step; step /= 4) {
    for (unsigned i = 0; i < count; i++) {
      if (i / step % 4 == 0) {
        zest_plain_unlift(coding, block + i, step);
      }
    }
  }
}

/* The exponent of the values that are not missing. */
ZEST_INLINE int zest_plain_exponent(const zest_coding *coding, const uint64_t *values) {
  uint64_t largest = 0;
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    if (!zest_is_missing(values[i], coding->width, coding)) {
      largest = zest_max(largest, values[i] & ~zest_sign_bit(coding->width));
    }
  }
  return (int)zest_biased_exponent(largest, coding->width) - zest_exponent_bias(coding->width);
}

/* Gives the missing places their integers, from those of the valid values. */
ZEST_INLINE void zest_plain_stand_in(const zest_coding *coding, const uint64_t *values,
                                     uint64_t *integers) {
  unsigned count = zest_block_values(coding->dims), width = coding->width, valid = 0;
  int64_t sum = 0;
  for (unsigned i = 0; i < count; i++) {
    if (!zest_is_missing(values[i], width, coding)) {
      sum += zest_mean_term(zest_plain_signed(integers[i], width), width);
      valid++;
    }
  }
  for (unsigned i = 0; i < count; i++) {
    if (zest_is_missing(values[i], width, coding)) {
      integers[i] = coding->keep_missing ? (uint64_t)zest_mean(sum, valid, width) : 0;
    }
  }
}

/* The integers of a lossy block; returns warnings. */
ZEST_INLINE uint32_t zest_plain_integers(const zest_coding *coding, const uint64_t *values,
                                         int exponent, uint64_t *integers) {
  unsigned width = coding->width;
  uint32_t warnings = 0;
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    if (zest_is_missing(values[i], width, coding)) {
      warnings |= coding->keep_missing ? 0 : ZEST_WARNING_NONFINITE;
    } else if (coding->floating) {
      integers[i] = zest_plain_quantize(values[i], exponent, width);
    } else {
      integers[i] = values[i];
      warnings |= zest_outside_lossy_range(values[i], width) ? ZEST_WARNING_INTEGER_RANGE : 0;
    }
  }
  zest_plain_stand_in(coding, values, integers);
  return warnings;
}

ZEST_INLINE unsigned zest_plain_lossy_planes(const zest_coding *coding, int exponent) {
  int wanted = coding->floating ? zest_planes_wanted(exponent, coding->minexp, coding->dims) : 64;
  return zest_planes_coded(wanted, coding->maxprec, coding->width);
}

#endif
