/* Values to integers to coefficients and back, with one block in each lane. */
#ifndef ZEST_SERIAL_TRANSFORM_NUMBERS_H
#define ZEST_SERIAL_TRANSFORM_NUMBERS_H

#include "codec/transform.h"
#include "codec/values.h"
#include "serial/common/bundle.h"
#include "serial/simd/vector.h"

enum { MAX_VALUES = 256 };

#define SIGN_BIT ((word)zest_sign_bit(WIDTH))
#define INFINITY_BITS ((word)zest_infinity_bits(WIDTH))
#define NEGABINARY_MASK ((word)ZEST_NEGABINARY_MASK)

ZEST_INLINE vector is_nonfinite(vector bits) {
  return (vector)((bits & INFINITY_BITS) == INFINITY_BITS);
}

ZEST_INLINE vector is_missing(const zest_coding *coding, vector bits) {
  return (is_nonfinite(bits) & -(word)coding->floating) |
         ((vector)(bits == (word)coding->fill) & -(word)coding->has_fill);
}

ZEST_INLINE vector ordered_bits(vector bits) { return bits ^ is_less(bits, splat(0)) >> 1; }

ZEST_INLINE vector biased_exponents(vector magnitude) {
  return (magnitude >> zest_fraction_bits(WIDTH)) - (vector)(magnitude != 0);
}

/* The planes of lossy floating-point blocks that are coded. */
ZEST_INLINE vector lossy_planes(const zest_coding *coding, unsigned dims, vector biased) {
  int fewest = zest_planes_wanted(-zest_exponent_bias(coding->width), coding->minexp, dims);
  return lesser(at_least_zero(biased + (word)fewest),
                splat(zest_min(coding->maxprec, coding->width)));
}

/* The factor between values and integers, as two that are both normal numbers. Only tiny blocks
 * need two; `outer` is 1 for the others, and for blocks of zeros on the way in. */
typedef struct scale {
  real_vector inner;
  real_vector outer; /* applied on the side of the values */
} scale;

/* `direction` is 1 toward integers and -1 toward values. */
ZEST_INLINE scale scale_for(vector biased, int direction) {
  word bias = (word)zest_exponent_bias(WIDTH);
  vector inner = WIDTH - 2 + bias - biased;
  inner &= direction > 0 ? (vector)(biased != 0) : splat(-1);
  vector outer = is_less(splat(bias - 1), inner) & ZEST_TINY_SHIFT;
  inner -= outer;
  return (scale){
      (real_vector)((direction > 0 ? bias + inner : bias - inner) << zest_fraction_bits(WIDTH)),
      (real_vector)((direction > 0 ? bias + outer : bias - outer) << zest_fraction_bits(WIDTH))};
}

ZEST_INLINE vector quantize(vector bits, scale by) {
  return truncate_reals((real_vector)bits * by.outer * by.inner);
}

/* quantize, for finite values in blocks that are not tiny. AVX2 shifts each double's fraction,
 * which is a far shorter wait than its conversion. */
ZEST_INLINE vector quantize_usual(vector bits, vector biased, scale by) {
#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64
  (void)by;
  vector top = biased + 1 + ((vector)(biased == 0) & WIDTH), negative = is_less(bits, splat(0));
  vector magnitude = (vector)_mm256_srlv_epi64((native)(bits << 11 | SIGN_BIT),
                                               (native)(top - ((bits + bits) >> 53)));
  return (magnitude ^ negative) - negative;
#else
  (void)biased;
  return truncate_reals((real_vector)bits * by.inner);
#endif
}

ZEST_INLINE vector dequantize(vector integer, scale by) {
  return (vector)(nearest_reals(integer) * by.inner * by.outer);
}

/* AVX2 converts 64-bit integers slowly, unless they fit a double's fraction. Those of a lossy block
 * do if it has few enough planes, since undoing the lifting adds at most two along each axis. */
ZEST_INLINE bool fit_fractions(unsigned dims, vector planes, vector biased) {
#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64
  return !any_bit(is_less(splat(zest_fraction_bits(WIDTH) - 2 * dims), planes) |
                  is_less(splat(2 * zest_exponent_bias(WIDTH) - 2), biased));
#else
  (void)dims, (void)planes, (void)biased;
  return false;
#endif
}

/* dequantize for those. The exponent of the number that they are added to does the scaling. */
ZEST_INLINE vector dequantize_fraction(vector integer, vector biased) {
  unsigned fraction_bits = zest_fraction_bits(WIDTH);
  vector middle = (biased + 2) << fraction_bits | (word)1 << (fraction_bits - 1);
  return (vector)((real_vector)(integer >> (WIDTH - fraction_bits) ^ middle) - (real_vector)middle);
}

typedef enum lifting { LIFT_LOSSY, LIFT_REVERSIBLE, UNLIFT_LOSSY, UNLIFT_REVERSIBLE } lifting;

#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64
/* There is no arithmetic shift, but a logical one does for a number with 2^63 added. Adding that to
 * two of the inputs puts it on all six numbers that are halved. */
#define UNSIGNED_HALF(value) ((value) >> 1)
#define LIFT_LANES(a, b, c, d)                                                                     \
  do {                                                                                             \
    (a) += SIGN_BIT, (c) += SIGN_BIT;                                                              \
    ZEST_LIFT_LOSSY(UNSIGNED_HALF, a, b, c, d);                                                    \
    (a) -= SIGN_BIT / 2, (b) -= SIGN_BIT / 2, (d) -= SIGN_BIT;                                     \
  } while (0)
#else
#define LIFT_LANES(a, b, c, d) ZEST_LIFT_LOSSY(half, a, b, c, d)
#endif

ZEST_INLINE void lift_line(vector *p, size_t step, lifting kind) {
  vector a = p[0], b = p[step], c = p[2 * step], d = p[3 * step];
  if (kind == LIFT_LOSSY) {
    LIFT_LANES(a, b, c, d);
  } else if (kind == LIFT_REVERSIBLE) {
    ZEST_LIFT_REVERSIBLE(a, b, c, d);
  } else if (kind == UNLIFT_LOSSY) {
    ZEST_UNLIFT_LOSSY(half, a, b, c, d);
  } else {
    ZEST_UNLIFT_REVERSIBLE(a, b, c, d);
  }
  p[0] = a;
  p[step] = b;
  p[2 * step] = c;
  p[3 * step] = d;
}

/* The lines of a vector of blocks that is soon to come. A 3D block has more lines than the
 * processor follows by itself, and asking for them all at once would stall, so that is spread over
 * the lifts.
 */
typedef struct lookahead {
  uintptr_t corner;
  const uintptr_t *offsets;
} lookahead;

ZEST_INLINE lookahead lookahead_of(const zest_lines *lines, unsigned first, unsigned dims) {
  return dims < 3 ? (lookahead){0, NULL} : (lookahead){lines->ahead[first], lines->ahead_offsets};
}

ZEST_INLINE void prefetch_share(lookahead ahead, unsigned dims, unsigned axis, size_t line) {
  UNROLLED for (unsigned cache_line = 0; cache_line < 4 * VECTOR_BYTES / 64; cache_line++) {
    if (dims >= 3 && 2 * cache_line % 3 == axis) {
      __builtin_prefetch((const void *)(ahead.corner + ahead.offsets[line] + 64 * cache_line));
    }
  }
}

/* For a vector that needs no lifting. */
ZEST_INLINE void prefetch_all(lookahead ahead, unsigned dims) {
  ROLLED for (size_t line = 0; line < zest_block_values(dims) / 4; line++) {
    UNROLLED for (unsigned axis = 0; axis < 3; axis++) { prefetch_share(ahead, dims, axis, line); }
  }
}

ZEST_INLINE void lift_axis(vector *block, unsigned dims, unsigned axis, lifting kind,
                           const lookahead *ahead) {
  size_t step = zest_block_values(axis), line = 0;
  ROLLED for (vector *layer = block; layer < block + zest_block_values(dims); layer += 4 * step) {
    ROLLED for (vector *first = layer; first < layer + step; first++) {
      if (ahead) {
        prefetch_share(*ahead, dims, axis, line++);
      }
      lift_line(first, step, kind);
    }
  }
}

/* Lifts along the axes from `lowest` up, or undoes that. `ahead` may be NULL. */
ZEST_INLINE void lift_axes(vector *block, unsigned dims, unsigned lowest, lifting kind,
                           const lookahead *ahead) {
  UNROLLED for (unsigned turn = lowest; turn < dims; turn++) {
    lift_axis(block, dims, kind < UNLIFT_LOSSY ? turn : dims - 1 - turn + lowest, kind, ahead);
  }
}

#endif
