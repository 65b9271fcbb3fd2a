/* How a value of a type that zfp lacks becomes one of a type that it has, its carrier, and comes
 * back. Nothing here branches on a value, so that loops over these vectorise. */
#ifndef ZEST_CODEC_WIDENING_H
#define ZEST_CODEC_WIDENING_H

#include "codec/values.h"

typedef enum zest_widener {
  ZEST_WIDEN_NOTHING_32,
  ZEST_WIDEN_NOTHING_64,
  ZEST_WIDEN_FLOAT16,
  ZEST_WIDEN_BFLOAT16,
  ZEST_WIDEN_8_TO_INT32, /* integers from here on */
  ZEST_WIDEN_16_TO_INT32,
  ZEST_WIDEN_8_TO_FLOAT,
  ZEST_WIDEN_16_TO_FLOAT,
  ZEST_WIDEN_32_TO_INT64,
  ZEST_WIDEN_32_TO_DOUBLE,
  ZEST_WIDEN_64_TO_INT64,
  ZEST_WIDEN_64_TO_DOUBLE /* only to scan a range */
} zest_widener;

/* Calls X with each of them, the bytes of a value and those of its carrier. */
#define ZEST_FOR_EACH_WIDENER(X)                                                                   \
  X(ZEST_WIDEN_NOTHING_32, 4, 4)                                                                   \
  X(ZEST_WIDEN_NOTHING_64, 8, 8)                                                                   \
  X(ZEST_WIDEN_FLOAT16, 2, 4)                                                                      \
  X(ZEST_WIDEN_BFLOAT16, 2, 4)                                                                     \
  X(ZEST_WIDEN_8_TO_INT32, 1, 4)                                                                   \
  X(ZEST_WIDEN_16_TO_INT32, 2, 4)                                                                  \
  X(ZEST_WIDEN_8_TO_FLOAT, 1, 4)                                                                   \
  X(ZEST_WIDEN_16_TO_FLOAT, 2, 4)                                                                  \
  X(ZEST_WIDEN_32_TO_INT64, 4, 8)                                                                  \
  X(ZEST_WIDEN_32_TO_DOUBLE, 4, 8)                                                                 \
  X(ZEST_WIDEN_64_TO_INT64, 8, 8)                                                                  \
  X(ZEST_WIDEN_64_TO_DOUBLE, 8, 8)

typedef struct zest_widening {
  zest_widener kind;
  /* 0 or 1. With a bool, GCC does not vectorise. */
  int32_t is_signed; /* for 8- and 16-bit integers */
  int32_t lossy;
  /* The fill is carried as a mark that no valid value decodes as, and valid values that would round
   * to it take a neighbour instead. Never where nothing is widened. */
  bool has_fill;
  uint64_t fill;
} zest_widening;

/* The marks in floats are NaNs, whose payload lies below that of any narrow one. */
enum { ZEST_FLOAT_INFINITY = 0x7f800000, ZEST_INFINITY_MARK = 1, ZEST_FILL_MARK = 2 };

ZEST_INLINE uint64_t zest_fill_mark(unsigned width, bool floating) {
  return floating ? zest_infinity_bits(width) | ZEST_FILL_MARK : zest_sign_bit(width);
}

ZEST_INLINE float zest_float_of_bits(uint32_t bits) {
  float real;
  __builtin_memcpy(&real, &bits, sizeof real);
  return real;
}

ZEST_INLINE uint32_t zest_bits_of_float(float real) {
  uint32_t bits;
  __builtin_memcpy(&bits, &real, sizeof bits);
  return bits;
}

/* What is compared with a narrow value: the fill, or else a number that none can be. */
ZEST_INLINE int32_t zest_narrow_fill(const zest_widening *how) {
  return how->has_fill ? (int32_t)how->fill : -0x10000;
}

/* ---- float16 and bfloat16. Hardware conversions agree only on finite values. ---- */

ZEST_INLINE int32_t zest_half_infinity(bool brain) { return brain ? 0x7f80 : 0x7c00; }

/* Widened. */
ZEST_INLINE int32_t zest_largest_half(bool brain) { return brain ? 0x7f7f0000 : 0x477fe000; }

ZEST_INLINE uint32_t zest_widen_half(const zest_widening *how, bool brain, int32_t bits) {
  int32_t magnitude = bits & 0x7fff;
  uint32_t wide = (uint32_t)magnitude << 16;
  if (!brain) {
    uint32_t subnormal = zest_bits_of_float((float)magnitude * 0x1p-24F);
    wide = ((uint32_t)magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    wide = magnitude < 0x400 ? subnormal : wide;
  }
  /* A lossy stream's own infinities are then known to be values that overflowed. */
  wide |= magnitude == zest_half_infinity(brain) ? how->lossy * ZEST_INFINITY_MARK : 0;
  wide |= (uint32_t)(bits & 0x8000) << 16;
  return bits == zest_narrow_fill(how) ? (uint32_t)zest_fill_mark(32, true) : wide;
}

/* To the nearest, and to even at a tie. */
ZEST_INLINE int32_t zest_round_to_half(bool brain, int32_t magnitude) {
  if (brain) {
    return (magnitude + 0x7fff + (magnitude >> 16 & 1)) >> 16;
  }
  int32_t subnormal =
      (int32_t)zest_bits_of_float(zest_float_of_bits(magnitude) + 0.5F) - (126 << 23);
  int32_t normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  return magnitude < 113 << 23 ? subnormal : normal;
}

ZEST_INLINE int32_t zest_narrow_half(const zest_widening *how, bool brain, uint32_t wide) {
  int32_t largest = zest_largest_half(brain);
  int32_t magnitude = (int32_t)(wide & 0x7fffffff);
  int32_t sign = (int32_t)(wide >> 16 & 0x8000);
  int32_t bits = sign | zest_round_to_half(brain, magnitude < largest ? magnitude : largest);
  if (how->has_fill) {
    int32_t fill = (int32_t)how->fill & 0x7fff;
    zest_widening plain = {how->kind, false, false, false, 0};
    int32_t outward = fill + 1 < zest_half_infinity(brain) ? 1 : -1;
    int32_t step = magnitude < (int32_t)zest_widen_half(&plain, brain, fill) ? -1 : outward;
    int32_t neighbour = fill ? bits + step : bits ^ 0x8000;
    bits = bits == (int32_t)how->fill ? neighbour : bits;
  }
  int32_t nonfinite = sign | (magnitude >> (brain ? 16 : 13) & 0x7fff);
  bits = magnitude >= ZEST_FLOAT_INFINITY + how->lossy ? nonfinite : bits;
  return how->has_fill && wide == (uint32_t)zest_fill_mark(32, true) ? (int32_t)how->fill : bits;
}

/* ---- 8- and 16-bit integers. Their rank counts from the type's least value. ---- */

ZEST_INLINE int32_t zest_rank_of_zero(const zest_widening *how, unsigned width) {
  return how->is_signed << (width - 1);
}

/* Whether zero is carried as another number. */
ZEST_INLINE bool zest_is_offset(const zest_widening *how) {
  return !how->is_signed &&
         (how->kind == ZEST_WIDEN_8_TO_INT32 || how->kind == ZEST_WIDEN_16_TO_INT32);
}

ZEST_INLINE uint32_t zest_widen_small(const zest_widening *how, unsigned width, bool floating,
                                      int32_t bits) {
  int32_t zero = zest_rank_of_zero(how, width);
  int32_t rank = bits ^ zero;
  uint32_t wide = floating ? zest_bits_of_float((float)(rank - zero))
                           : (uint32_t)(rank - (1 << (width - 1))) << (31 - width);
  return bits == zest_narrow_fill(how) ? (uint32_t)zest_fill_mark(32, floating) : wide;
}

ZEST_INLINE int32_t zest_narrow_small(const zest_widening *how, unsigned width, bool floating,
                                      uint32_t wide) {
  int32_t zero = zest_rank_of_zero(how, width);
  int32_t most = (2 << width) - 2;
  int32_t halves =
      ((int32_t)wide >> (30 - width)) + (1 << width); /* twice the rank, rounded down */
  if (floating) {
    float real = 2 * (zest_float_of_bits(wide) + (float)zero);
    real = real > 0 ? real : 0;
    halves = (int32_t)(real < (float)most ? real : (float)most);
  }
  /* At either end, the neighbour must lie inward. */
  halves = halves < 0 ? 0 : halves < most ? halves : most - 1;
  int32_t rank = (halves + 1) >> 1;
  rank += (rank ^ zero) == zest_narrow_fill(how) ? 1 - 2 * (halves & 1) : 0;
  return how->has_fill && wide == (uint32_t)zest_fill_mark(32, floating) ? (int32_t)how->fill
                                                                         : rank ^ zero;
}

/* ---- uint32 and uint64 in lossy modes, whose transform needs two spare bits. ---- */

ZEST_INLINE uint64_t zest_widen_unsigned(const zest_widening *how, unsigned width, bool floating,
                                         uint64_t bits) {
  double real = (double)bits;
  uint64_t wide = bits << (64 - width) >> 2;
  if (floating) {
    __builtin_memcpy(&wide, &real, sizeof wide);
  }
  return how->has_fill && bits == how->fill ? zest_fill_mark(64, floating) : wide;
}

ZEST_INLINE uint64_t zest_narrow_unsigned(const zest_widening *how, unsigned width, bool floating,
                                          uint64_t wide) {
  uint64_t most = ~(uint64_t)0 >> (64 - width);
  uint64_t value = (int64_t)wide < 0 ? 0 : wide >> 62 ? most : wide << 2;
  bool lies_below = value == most;
  if (width == 32) {
    double real = 2 * zest_plain_real(wide, 64);
    uint64_t halves = !floating  ? wide >> 29
                      : real > 0 ? (uint64_t)(real < 0x1p34 ? real : 0x1p34)
                                 : 0;
    halves = (int64_t)wide < 0 ? 0 : zest_min(halves, 2 * most - 1);
    value = (halves + 1) / 2;
    lies_below = halves % 2;
  }
  if (how->has_fill && value == how->fill) {
    value = lies_below ? value - 1 : value + 1;
  }
  return how->has_fill && wide == zest_fill_mark(64, floating) ? how->fill : value;
}

/* ---- Any of them. `kind` is that of `how`, and a constant where speed counts. ---- */

ZEST_INLINE uint64_t zest_widen(const zest_widening *how, zest_widener kind, uint64_t bits) {
  switch (kind) {
  case ZEST_WIDEN_FLOAT16:
  case ZEST_WIDEN_BFLOAT16:
    return zest_widen_half(how, kind == ZEST_WIDEN_BFLOAT16, (int32_t)bits);
  case ZEST_WIDEN_8_TO_INT32:
  case ZEST_WIDEN_8_TO_FLOAT:
    return zest_widen_small(how, 8, kind == ZEST_WIDEN_8_TO_FLOAT, (int32_t)bits);
  case ZEST_WIDEN_16_TO_INT32:
  case ZEST_WIDEN_16_TO_FLOAT:
    return zest_widen_small(how, 16, kind == ZEST_WIDEN_16_TO_FLOAT, (int32_t)bits);
  case ZEST_WIDEN_32_TO_INT64:
  case ZEST_WIDEN_32_TO_DOUBLE:
    return zest_widen_unsigned(how, 32, kind == ZEST_WIDEN_32_TO_DOUBLE, bits);
  case ZEST_WIDEN_64_TO_INT64:
  case ZEST_WIDEN_64_TO_DOUBLE:
    return zest_widen_unsigned(how, 64, kind == ZEST_WIDEN_64_TO_DOUBLE, bits);
  default:
    return bits;
  }
}

ZEST_INLINE uint64_t zest_narrow(const zest_widening *how, zest_widener kind, uint64_t wide) {
  switch (kind) {
  case ZEST_WIDEN_FLOAT16:
  case ZEST_WIDEN_BFLOAT16:
    return (uint32_t)zest_narrow_half(how, kind == ZEST_WIDEN_BFLOAT16, (uint32_t)wide);
  case ZEST_WIDEN_8_TO_INT32:
  case ZEST_WIDEN_8_TO_FLOAT:
    return (uint32_t)zest_narrow_small(how, 8, kind == ZEST_WIDEN_8_TO_FLOAT, (uint32_t)wide);
  case ZEST_WIDEN_16_TO_INT32:
  case ZEST_WIDEN_16_TO_FLOAT:
    return (uint32_t)zest_narrow_small(how, 16, kind == ZEST_WIDEN_16_TO_FLOAT, (uint32_t)wide);
  case ZEST_WIDEN_32_TO_INT64:
  case ZEST_WIDEN_32_TO_DOUBLE:
    return zest_narrow_unsigned(how, 32, kind == ZEST_WIDEN_32_TO_DOUBLE, wide);
  case ZEST_WIDEN_64_TO_INT64:
    return zest_narrow_unsigned(how, 64, false, wide);
  default:
    return wide;
  }
}

ZEST_INLINE unsigned zest_carrier_bytes(zest_widener kind) {
  return kind == ZEST_WIDEN_NOTHING_64 || kind >= ZEST_WIDEN_32_TO_INT64 ? 8 : 4;
}

#endif
