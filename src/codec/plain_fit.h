/* The fast fit to a bound in its plain form: slow, and the reference for every fast form. */
#ifndef ZEST_CODEC_PLAIN_FIT_H
#define ZEST_CODEC_PLAIN_FIT_H

#include "codec/fit.h"
#include "codec/plain_transform.h"

/* A block as it is to be coded. The coefficients are in the block's own order, not the stream's. */
typedef struct zest_plain_coded {
  int exponent;
  unsigned planes; /* 0 for a single 0 */
  uint64_t coefficients[ZEST_MAX_BLOCK_VALUES];
} zest_plain_coded;

/* The fit computes in the field's own type. A double holds the exact product of two floats, and
 * rounding their sum twice gives what rounding it once would. */
ZEST_INLINE double zest_plain_rounded(double real, unsigned width) {
  return zest_plain_real(zest_plain_pattern(real, width), width);
}

ZEST_INLINE int zest_plain_exponent_of(double magnitude, unsigned width) {
  return (int)zest_biased_exponent(zest_plain_pattern(magnitude, width), width) -
         zest_exponent_bias(width);
}

/* Rounds away the low `shift` bits of each coefficient, for a block that stores `exponent`. */
ZEST_INLINE void zest_plain_round(const zest_coding *coding, const uint64_t *coefficients,
                                  int shift, int exponent, zest_plain_coded *coded) {
  unsigned width = coding->width;
  coded->exponent = exponent;
  coded->planes = zest_plain_lossy_planes(coding, exponent);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    uint64_t raised = coefficients[i] + ((uint64_t)1 << shift >> 1);
    coded->coefficients[i] = (uint64_t)(zest_plain_signed(raised, width) >> shift)
                             << (width - coded->planes);
  }
}

/* ---- On residuals: the error is the inverse transform of what rounding takes away ---- */

ZEST_INLINE bool zest_plain_level_fits(const zest_coding *coding, const uint64_t *coefficients,
                                       int level) {
  uint64_t errors[ZEST_MAX_BLOCK_VALUES] = {0};
  unsigned count = zest_block_values(coding->dims);
  int shift = zest_bits_rounded_away(coding, coding->width) + level;
  for (unsigned i = 0; i < count; i++) {
    int64_t residual = (int64_t)(coefficients[i] << (64 - shift)) >> (64 - ZEST_RESIDUAL_BITS);
    errors[i] = (uint64_t)residual << 2 * coding->dims;
  }
  zest_plain_inverse(coding, errors);
  int64_t limit = zest_residual_limit(coding, coding->dims, level);
  bool fits = true;
  for (unsigned i = 0; i < count; i++) {
    int64_t error = zest_plain_signed(errors[i], coding->width);
    fits = fits && error <= limit && -error <= limit;
  }
  return fits;
}

/* Every block is converted with the field's exponent. Level 0 is sure to fit. */
ZEST_INLINE void zest_plain_fit_residuals(const zest_coding *coding, const uint64_t *values,
                                          double largest, zest_plain_coded *coded) {
  unsigned width = coding->width, dims = coding->dims;
  uint64_t coefficients[ZEST_MAX_BLOCK_VALUES] = {0};
  zest_plain_integers(coding, values, coding->fit.exponent, coefficients);
  zest_plain_forward(coding, coefficients);
  int level = (int)dims - 1;
  if (!level || zest_plain_level_fits(coding, coefficients, level)) {
    level += zest_plain_level_fits(coding, coefficients, level + 1);
  } else {
    level = level > 1 && zest_plain_level_fits(coding, coefficients, level - 1) ? level - 1 : 0;
  }
  double reach = zest_plain_rounded(largest + zest_plain_real(coding->fit.absolute, width), width);
  int own = zest_plain_exponent_of(reach * ZEST_FIT_HEADROOM, width) - 1;
  int overstated = coding->fit.exponent - 1 + level;
  level = zest_overstating_pays(dims, level, overstated - own) ? level : 0;
  zest_plain_round(coding, coefficients, zest_bits_rounded_away(coding, width) + level,
                   level ? overstated : own, coded);
}

/* ---- By decoding: each value has an interval, and each trial is decoded as zfp would ---- */

/* How far a value of this magnitude may move: a little less than the bound. */
ZEST_INLINE double zest_plain_allowed(const zest_coding *coding, double magnitude) {
  unsigned width = coding->width;
  volatile double share =
      zest_plain_rounded(zest_plain_real(coding->fit.fraction, width) * magnitude, width);
  double allowed = zest_plain_rounded(zest_plain_real(coding->fit.absolute, width) + share, width);
  double most = zest_plain_real(zest_infinity_bits(width) - 1, width);
  return allowed < 0 ? 0 : allowed > most ? most : allowed;
}

ZEST_INLINE bool zest_plain_decodes_within(const zest_coding *coding, const uint64_t *values,
                                           const zest_plain_coded *coded) {
  unsigned width = coding->width;
  uint64_t integers[ZEST_MAX_BLOCK_VALUES] = {0};
  bool fits = coded->exponent <= zest_exponent_bias(width) + 1;
  __builtin_memcpy(integers, coded->coefficients, zest_block_values(coding->dims) * sizeof *values);
  zest_plain_inverse(coding, integers);
  for (unsigned i = 0; i < zest_block_values(coding->dims) && fits; i++) {
    double value = zest_plain_real(values[i], width);
    double back =
        zest_plain_real(zest_plain_dequantize(integers[i], coded->exponent, width), width);
    fits = zest_is_missing(values[i], width, coding) ||
           (__builtin_fabs(zest_plain_rounded(back - value, width)) <=
                zest_plain_allowed(coding, __builtin_fabs(value)) &&
            !(coding->fit.non_negative && back < 0));
  }
  return fits;
}

/* Gives the middle of each value's interval, and returns half the width of the narrowest. */
ZEST_INLINE double zest_plain_middles(const zest_coding *coding, const uint64_t *values,
                                      uint64_t *middles) {
  unsigned width = coding->width;
  double narrowest = zest_plain_real(zest_infinity_bits(width) - 1, width);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    middles[i] = values[i];
    if (!zest_is_missing(values[i], width, coding)) {
      double magnitude = __builtin_fabs(zest_plain_real(values[i], width));
      double half = zest_plain_allowed(coding, magnitude);
      if (coding->fit.non_negative && magnitude < half) {
        half = zest_plain_rounded(
            zest_plain_rounded(magnitude / 2, width) + zest_plain_rounded(half / 2, width), width);
        middles[i] = zest_plain_pattern(half, width);
      }
      narrowest = half < narrowest ? half : narrowest;
    }
  }
  return narrowest;
}

/* As zest_plain_integers, but a middle that happens to equal the fill value is still valid. */
ZEST_INLINE void zest_plain_middle_integers(const zest_coding *coding, const uint64_t *values,
                                            const uint64_t *middles, int exponent,
                                            uint64_t *integers) {
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    bool valid = !zest_is_missing(values[i], coding->width, coding);
    integers[i] = valid ? zest_plain_quantize(middles[i], exponent, coding->width) : 0;
  }
  zest_plain_stand_in(coding, values, integers);
}

typedef struct zest_plain_trials {
  const zest_coding *coding;
  const uint64_t *values;
  int own;    /* the exponent with which the coefficients were made */
  int finest; /* log2 of the least step that this block can have */
  uint64_t coefficients[ZEST_MAX_BLOCK_VALUES];
} zest_plain_trials;

ZEST_INLINE int zest_plain_trial_exponent(const zest_plain_trials *block, int step) {
  const zest_coding *coding = block->coding;
  return zest_exponent_for_step(coding, coding->width, coding->dims, block->own, step);
}

/* The step itself, or the finest if it is no better than that. */
ZEST_INLINE int zest_plain_worthwhile(const zest_plain_trials *block, int step) {
  return step > block->finest &&
                 zest_overstating_pays(block->coding->dims, step - block->finest,
                                       zest_plain_trial_exponent(block, step) - block->own)
             ? step
             : block->finest;
}

ZEST_INLINE bool zest_plain_try(const zest_plain_trials *block, int step, zest_plain_coded *coded) {
  const zest_coding *coding = block->coding;
  zest_plain_round(coding, block->coefficients, step - block->own + (int)coding->width - 2,
                   zest_plain_trial_exponent(block, step), coded);
  return zest_plain_decodes_within(coding, block->values, coded);
}

/* Tries the likeliest step, then the one above if that fits, or else finer ones. */
ZEST_INLINE bool zest_plain_fit_decoding(const zest_coding *coding, const uint64_t *values,
                                         double largest, zest_plain_coded *coded) {
  unsigned width = coding->width;
  int dims = (int)coding->dims, own = zest_plain_exponent_of(largest, width);
  uint64_t middles[ZEST_MAX_BLOCK_VALUES] = {0};
  zest_plain_trials block = {coding, values, 0, 0, {0}};
  double narrowest = zest_plain_middles(coding, values, middles);
  block.own = own > zest_least_zfp_exponent(width) ? own : zest_least_zfp_exponent(width);
  block.finest = block.own + 2 - zest_fit_planes(coding, width);
  if (block.finest < zest_finest_step(coding, dims)) {
    block.finest = zest_finest_step(coding, dims);
  }
  zest_plain_middle_integers(coding, values, middles, block.own, block.coefficients);
  zest_plain_forward(coding, block.coefficients);

  int sure = zest_step_that_fits(zest_plain_pattern(narrowest, width), width, dims, block.own);
  int step = zest_plain_worthwhile(&block, sure + dims - 1);
  if (zest_plain_try(&block, step, coded)) {
    bool rises = zest_plain_worthwhile(&block, sure + dims) > step;
    return (rises && zest_plain_try(&block, sure + dims, coded)) ||
           zest_plain_try(&block, step, coded);
  }
  while (step > block.finest && step > sure - ZEST_LEVELS_BELOW_SURE) {
    step = zest_plain_worthwhile(&block, step - 1);
    if (zest_plain_try(&block, step, coded)) {
      return true;
    }
  }
  return false;
}

/* False if the block must be coded as if there were no fit, and then judged by zest_breaks_bound.
 * It also warns if its exponent is one that zfp cannot decode. A refused block is a single 0. */
ZEST_INLINE bool zest_plain_fit(const zest_coding *coding, const uint64_t *values,
                                zest_plain_coded *coded, uint32_t *raised) {
  unsigned width = coding->width;
  uint64_t top = 0;
  uint32_t refusals = 0;
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    if (!zest_is_missing(values[i], width, coding)) {
      top = zest_max(top, values[i] & ~zest_sign_bit(width));
      refusals |=
          coding->fit.non_negative && values[i] > zest_sign_bit(width) ? ZEST_FIT_NEGATIVE : 0;
    }
  }
  refusals |= top > coding->fit.most ? ZEST_FIT_TOO_LARGE : 0;
  *raised |= refusals;
  double largest = zest_plain_real(top, width);
  coded->planes = 0;
  if (refusals || largest <= zest_plain_allowed(coding, largest)) {
    return true;
  }
  if (coding->fit.search == ZEST_SEARCH_RESIDUALS) {
    zest_plain_fit_residuals(coding, values, largest, coded);
    return true;
  }
  if (zest_plain_fit_decoding(coding, values, largest, coded)) {
    return true;
  }
  int own = zest_plain_exponent_of(largest, width);
  *raised |= own < zest_least_zfp_exponent(width) ? ZEST_WARNING_TOLERANCE : 0;
  return false;
}

#endif
