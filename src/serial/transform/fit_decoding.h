/* The fit's search by decoding, one block in each lane. Each lane tries its own step, and trials go
 * on until every lane has done. Steps and exponents carry the exponent's bias. */
#ifndef ZEST_SERIAL_TRANSFORM_FIT_DECODING_H
#define ZEST_SERIAL_TRANSFORM_FIT_DECODING_H

#include "serial/transform/fit_blocks.h"

/* What a missing value is allowed. Even the pattern of a NaN is not above it. */
#define ANY_ERROR (~SIGN_BIT)

typedef struct trial_blocks {
  vector own;    /* the exponent with which the coefficients were made */
  vector finest; /* log2 of the least step that each block can have */
  vector sure;   /* log2 of the step that exact arithmetic would make sure of */
  const vector *values;
  const vector *coefficients;
  vector allowed[MAX_VALUES];
} trial_blocks;

ZEST_INLINE vector biased_finest_step(const zest_coding *coding, unsigned dims) {
  return splat((word)(zest_finest_step(coding, dims) + zest_exponent_bias(WIDTH)));
}

/* Converts the middle of each value's interval. Returns half the width of the narrowest, of which
 * only the exponent is right. The two flags are constants. */
ZEST_INLINE vector convert_middles(const zest_coding *coding, unsigned dims, bool non_negative,
                                   bool has_missing, const unfitted_blocks *given,
                                   trial_blocks *trials, vector *integers) {
  scale by = scale_for(trials->own & given->coded, 1);
  by.inner = (real_vector)((vector)by.inner & given->coded);
  vector narrowest = splat(INFINITY_BITS - 1);
  ROLLED for (size_t i = 0; i < zest_block_values(dims); i++) {
    vector middle = given->valid[i], magnitude = middle & ~SIGN_BIT;
    vector allowed = allowed_error(coding, magnitude), radius = allowed;
    vector missing = has_missing ? is_missing(coding, given->values[i]) : splat(0);
    if (non_negative) {
      vector is_cut = is_less(magnitude, allowed) & ~missing;
      vector cut = (vector)((real_vector)magnitude * (real)0.5 + (real_vector)allowed * (real)0.5);
      radius = select_bits(is_cut, cut, radius);
      middle = select_bits(is_cut, cut, middle);
    }
    trials->allowed[i] = allowed | (missing & ANY_ERROR);
    narrowest = lesser(narrowest, radius | (missing & ANY_ERROR));
    integers[i] = quantize(middle, by);
  }
  return narrowest;
}

/* zest_step_that_fits in every lane. */
ZEST_INLINE vector step_that_fits(unsigned dims, vector narrowest, vector own) {
  vector field = narrowest >> zest_fraction_bits(WIDTH);
  vector step = select_bits((vector)(field == 0),
                            splat((word)(2 * ZEST_MIN_EXPONENT + zest_exponent_bias(WIDTH))),
                            field + 1 - 2 * dims);
  return least_of(step, own - dims);
}

/* Leaves the unrounded coefficients in `block`. */
ZEST_INLINE void prepare_trials(const zest_coding *coding, unsigned dims,
                                const unfitted_blocks *given, vector *block, lookahead ahead,
                                trial_blocks *trials) {
  trials->values = given->values;
  trials->coefficients = block;
  trials->own = most_of(biased_exponents(given->largest),
                        splat((word)(zest_least_zfp_exponent(WIDTH) + zest_exponent_bias(WIDTH))));
  trials->finest = most_of(trials->own + (word)(2 - zest_fit_planes(coding, WIDTH)),
                           biased_finest_step(coding, dims));
  bool non_negative = coding->fit.non_negative;
  vector narrowest =
      given->has_missing ? convert_middles(coding, dims, non_negative, true, given, trials, block)
      : non_negative     ? convert_middles(coding, dims, true, false, given, trials, block)
                         : convert_middles(coding, dims, false, false, given, trials, block);
  trials->sure = step_that_fits(dims, narrowest, trials->own);
  if (given->has_missing && coding->keep_missing) {
    fill_missing(coding, given->values, block);
  }
  lift_axes(block, dims, 0, LIFT_LOSSY, &ahead);
}

/* zest_exponent_for_step in every lane. */
ZEST_INLINE vector exponent_for_step(const zest_coding *coding, unsigned dims,
                                     const trial_blocks *trials, vector step) {
  return select_bits((vector)(step == biased_finest_step(coding, dims)), trials->own,
                     step + (word)(zest_fit_planes(coding, WIDTH) - 2));
}

/* The step itself, or the finest where it is no better than that. */
ZEST_INLINE vector worthwhile_step(const zest_coding *coding, unsigned dims,
                                   const trial_blocks *trials, vector step) {
  vector overstated = exponent_for_step(coding, dims, trials, step) - trials->own;
  vector pays =
      is_less(trials->finest, step) & overstating_pays(dims, step - trials->finest, overstated);
  return select_bits(pays, step, trials->finest);
}

ZEST_INLINE rounding rounding_to_step(const zest_coding *coding, unsigned dims,
                                      const trial_blocks *trials, vector step, vector wanted) {
  vector planes = lossy_planes(coding, dims, exponent_for_step(coding, dims, trials, step));
  return rounding_for(step - trials->own + WIDTH - 2, planes, wanted);
}

/* The `wanted` lanes that decode within their intervals at this step. A magnitude's pattern sorts
 * like it, so one subtraction leaves the verdict in the sign. No exponent here is so low that a
 * negative integer could decode as zero. */
ZEST_INLINE vector step_fits(const zest_coding *coding, unsigned dims, const trial_blocks *trials,
                             vector step, vector wanted) {
  size_t count = zest_block_values(dims), first_step = count / 4;
  vector biased = exponent_for_step(coding, dims, trials, step);
  wanted &= is_less(biased, splat(2 * (word)zest_exponent_bias(WIDTH) + 2));
  rounding by = rounding_to_step(coding, dims, trials, step, wanted);
  scale back = scale_for(select_bits(wanted, biased, splat((word)zest_exponent_bias(WIDTH))), -1);
  vector integers[MAX_VALUES], beyond = {0}, negative = {0};
  ROLLED for (size_t i = 0; i < first_step; i++) {
    UNROLLED for (size_t place = i; place < i + count; place += first_step) {
      integers[place] = round_coefficient(trials->coefficients[place], by);
    }
    if (dims > 1) {
      lift_line(integers + i, first_step, UNLIFT_LOSSY);
    }
  }
  UNROLLED for (unsigned done = 1; done + 1 < dims; done++) {
    lift_axis(integers, dims, dims - 1 - done, UNLIFT_LOSSY, NULL);
  }
  ROLLED for (size_t i = 0; i < count; i += 4) {
    vector line[4];
    UNROLLED for (size_t x = 0; x < 4; x++) { line[x] = integers[i + x]; }
    lift_line(line, 1, UNLIFT_LOSSY);
    UNROLLED for (size_t x = 0; x < 4; x++) {
      real_vector error =
          (real_vector)dequantize(line[x], back) - (real_vector)trials->values[i + x];
      beyond |= trials->allowed[i + x] - ((vector)error & ~SIGN_BIT);
      negative |= line[x] & ~(trials->allowed[i + x] + 1);
    }
  }
  return wanted & ~is_less(beyond | (negative & -(word)coding->fit.non_negative), splat(0));
}

/* Tries the likeliest step, then the one above where that fits, and finer ones where not. Leaves
 * the coefficients in `block`, except in the lanes that fail. */
ZEST_INLINE fitted_blocks fit_by_decoding(const zest_coding *coding, unsigned dims,
                                          const unfitted_blocks *given, vector *block,
                                          lookahead ahead) {
  trial_blocks trials;
  prepare_trials(coding, dims, given, block, ahead, &trials);
  vector step = worthwhile_step(coding, dims, &trials, trials.sure + dims - 1);
  vector above = worthwhile_step(coding, dims, &trials, trials.sure + dims);
  vector lowest = most_of(trials.finest, trials.sure - ZEST_LEVELS_BELOW_SURE);
  vector best = step, found = {0}, may_rise = is_less(step, above);
  for (vector trying = given->coded; any_bit(trying); may_rise = splat(0)) {
    vector fits = step_fits(coding, dims, &trials, step, trying);
    best = select_bits(fits, step, best);
    found |= fits;
    trying = (fits & may_rise) | (trying & ~found & is_less(lowest, step));
    step = select_bits(fits, above, worthwhile_step(coding, dims, &trials, step - 1));
  }
  round_block(block, dims, rounding_to_step(coding, dims, &trials, best, found));
  vector biased = exponent_for_step(coding, dims, &trials, best) & found;
  return (fitted_blocks){biased, lossy_planes(coding, dims, biased) & found, given->coded & ~found};
}

#endif
