/* A whole block in its plain form: slow, and the reference for every fast form. Values are
 * zero-extended bit patterns, and a block that overhangs an edge is already completed. */
#ifndef ZEST_CODEC_PLAIN_BLOCK_H
#define ZEST_CODEC_PLAIN_BLOCK_H

#include "codec/order.h"
#include "codec/plain_planes.h"
#include "codec/transform.h"
#include "codec/values.h"
#include "zest.h"

enum { ZEST_MAX_BLOCK_VALUES = 256 };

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

/* Destroys `integers`. */
ZEST_INLINE void zest_plain_analyze(const zest_coding *coding, uint64_t *integers,
                                    uint64_t *digits) {
  unsigned count = zest_block_values(coding->dims);
  for (unsigned step = 1; step < count; step *= 4) {
    for (unsigned i = 0; i < count; i++) {
      if (i / step % 4 == 0) {
        zest_plain_lift(coding, integers + i, step);
      }
    }
  }
  for (unsigned i = 0; i < count; i++) {
    digits[i] = ZEST_TO_NEGABINARY(integers[zest_order(coding->dims, i)], ZEST_NEGABINARY_MASK);
  }
}

ZEST_INLINE void zest_plain_synthesize(const zest_coding *coding, const uint64_t *digits,
                                       uint64_t *integers) {
  unsigned count = zest_block_values(coding->dims);
  for (unsigned i = 0; i < count; i++) {
    integers[zest_order(coding->dims, i)] = ZEST_FROM_NEGABINARY(digits[i], ZEST_NEGABINARY_MASK);
  }
  for (unsigned step = count / 4; step; step /= 4) {
    for (unsigned i = 0; i < count; i++) {
      if (i / step % 4 == 0) {
        zest_plain_unlift(coding, integers + i, step);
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

/* The integers of a lossy block; returns warnings. */
ZEST_INLINE uint32_t zest_plain_integers(const zest_coding *coding, const uint64_t *values,
                                         int exponent, uint64_t *integers) {
  unsigned count = zest_block_values(coding->dims), width = coding->width, valid = 0;
  uint32_t warnings = 0;
  int64_t sum = 0;
  for (unsigned i = 0; i < count; i++) {
    if (!zest_is_missing(values[i], width, coding)) {
      integers[i] = coding->floating ? zest_plain_quantize(values[i], exponent, width) : values[i];
      sum += zest_mean_term(zest_plain_signed(integers[i], width), width);
      valid++;
      if (!coding->floating && zest_outside_lossy_range(values[i], width)) {
        warnings = ZEST_WARNING_INTEGER_RANGE;
      }
    }
  }
  for (unsigned i = 0; i < count; i++) {
    if (zest_is_missing(values[i], width, coding)) {
      integers[i] = coding->keep_missing ? (uint64_t)zest_mean(sum, valid, width) : 0;
      warnings |= coding->keep_missing ? 0 : ZEST_WARNING_NONFINITE;
    }
  }
  return warnings;
}

ZEST_INLINE unsigned zest_plain_lossy_planes(const zest_coding *coding, int exponent) {
  int wanted = coding->floating ? zest_planes_wanted(exponent, coding->minexp, coding->dims) : 64;
  return zest_planes_coded(wanted, coding->maxprec, coding->width);
}

/* Writes a lossy block's header and returns the number of its planes. The headers here do not use
 * block_header.h, since they are what that is tested against. */
ZEST_INLINE unsigned zest_plain_begin_lossy(const zest_coding *coding, const uint64_t *values,
                                            uint64_t *digits, zest_plain_bits *out,
                                            uint32_t *warnings) {
  uint64_t integers[ZEST_MAX_BLOCK_VALUES] = {0};
  int exponent = coding->floating ? zest_plain_exponent(coding, values) : 0;
  unsigned planes = zest_plain_lossy_planes(coding, exponent);
  *warnings = zest_plain_integers(coding, values, exponent, integers);
  zest_plain_analyze(coding, integers, digits);
  if (coding->floating) {
    unsigned biased = exponent + zest_exponent_bias(coding->width);
    planes = biased ? planes : 0;
    zest_plain_put(out, planes != 0, 1);
    zest_plain_put(out, biased, planes ? zest_exponent_bits(coding->width) : 0);
  }
  return planes;
}

/* Writes which form a reversible floating-point block takes; false for a block of +0. */
ZEST_INLINE bool zest_plain_choose_form(const zest_coding *coding, const uint64_t *values,
                                        uint64_t *integers, zest_plain_bits *out) {
  unsigned count = zest_block_values(coding->dims), width = coding->width;
  int exponent = zest_plain_exponent(coding, values);
  bool exact = !zest_is_tiny(exponent, width), empty = true;
  for (unsigned i = 0; i < count; i++) {
    empty = empty && !values[i];
    exact = exact && !zest_is_nonfinite(values[i], width);
    if (exact) {
      integers[i] = zest_plain_quantize(values[i], exponent, width);
      exact = zest_plain_dequantize(integers[i], exponent, width) == values[i];
    }
  }
  zest_plain_put(out, !empty, 1);
  if (empty) {
    return false;
  }
  zest_plain_put(out, !exact, 1);
  zest_plain_put(out, exponent + zest_exponent_bias(width), exact ? zest_exponent_bits(width) : 0);
  for (unsigned i = 0; i < count && !exact; i++) {
    integers[i] = zest_ordered_bits(values[i], width);
  }
  return true;
}

ZEST_INLINE unsigned zest_plain_begin_reversible(const zest_coding *coding, const uint64_t *values,
                                                 uint64_t *digits, zest_plain_bits *out) {
  uint64_t integers[ZEST_MAX_BLOCK_VALUES] = {0}, any = zest_sign_bit(coding->width);
  unsigned count = zest_block_values(coding->dims);
  __builtin_memcpy(integers, values, count * sizeof *values);
  if (coding->floating && !zest_plain_choose_form(coding, values, integers, out)) {
    return 0;
  }
  zest_plain_analyze(coding, integers, digits);
  for (unsigned i = 0; i < count; i++) {
    any |= digits[i];
  }
  unsigned planes = (unsigned)zest_min(coding->width - __builtin_ctzll(any), coding->maxprec);
  zest_plain_put(out, planes - 1, zest_precision_bits(coding->width));
  return planes;
}

ZEST_INLINE zest_plain_bits zest_plain_budget(const zest_coding *coding,
                                              const zest_plain_bits *stream) {
  zest_plain_bits block = *stream;
  block.end = zest_min(stream->end, stream->bit + coding->maxbits);
  return block;
}

/* Returns the warnings, except that on the tolerance, which takes decoding. */
ZEST_INLINE uint32_t zest_plain_encode_block(const zest_coding *coding, const uint64_t *values,
                                             zest_plain_bits *out) {
  uint64_t digits[ZEST_MAX_BLOCK_VALUES] = {0}, start = out->bit;
  uint32_t warnings = 0;
  zest_plain_bits block = zest_plain_budget(coding, out);
  unsigned planes = zest_is_reversible(coding)
                        ? zest_plain_begin_reversible(coding, values, digits, &block)
                        : zest_plain_begin_lossy(coding, values, digits, &block, &warnings);
  for (unsigned known = 0, k = coding->width; k-- > coding->width - planes;) {
    known = zest_plain_encode_plane(&block, digits, zest_block_values(coding->dims), k, known);
  }
  out->bit = zest_min(block.bit, start + coding->maxbits);
  if (out->bit < start + coding->minbits) {
    zest_plain_put(out, 0, (unsigned)(start + coding->minbits - out->bit));
  }
  return warnings;
}

/* Returns false if the block ends beyond the stream. */
ZEST_INLINE bool zest_plain_decode_block(const zest_coding *coding, zest_plain_bits *in,
                                         uint64_t *values) {
  uint64_t digits[ZEST_MAX_BLOCK_VALUES] = {0};
  unsigned count = zest_block_values(coding->dims), width = coding->width, planes = 0;
  zest_plain_bits block = zest_plain_budget(coding, in);
  bool reversible = zest_is_reversible(coding), scaled = false;
  int exponent = 0;
  if (!coding->floating || zest_plain_get(&block, 1)) {
    scaled = coding->floating && !(reversible && zest_plain_get(&block, 1));
    if (scaled) {
      exponent = (int)zest_plain_get(&block, zest_exponent_bits(width)) - zest_exponent_bias(width);
    }
    planes = reversible ? (unsigned)zest_plain_get(&block, zest_precision_bits(width)) + 1
                        : zest_plain_lossy_planes(coding, exponent);
  }
  uint64_t budget = in->bit + coding->maxbits;
  for (unsigned known = 0, k = width; k-- > width - planes && block.bit < budget;) {
    known = zest_plain_decode_plane(&block, digits, count, k, known, budget);
  }
  zest_plain_synthesize(coding, digits, values);
  for (unsigned i = 0; i < count; i++) {
    uint64_t integer = width == 32 ? (uint32_t)values[i] : values[i];
    values[i] = scaled             ? zest_plain_dequantize(integer, exponent, width)
                : coding->floating ? zest_ordered_bits(integer, width)
                                   : integer;
  }
  in->bit += zest_max(zest_min(block.bit - in->bit, coding->maxbits), coding->minbits);
  return in->bit <= in->end;
}

#endif
