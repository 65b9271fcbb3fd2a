/* From values to plane strings with the fit to a bound, one vector of blocks at a time. */
#ifndef ZEST_SERIAL_TRANSFORM_FIT_TO_BOUND_H
#define ZEST_SERIAL_TRANSFORM_FIT_TO_BOUND_H

#include "serial/common/stages.h"
#include "serial/transform/analyze.h"
#include "serial/transform/fit_decoding.h"
#include "serial/transform/fit_residuals.h"

/* The largest magnitude among finite values, to the last bit. */
ZEST_INLINE vector exact_largest(const vector *valid, unsigned dims) {
  vector largest[4] = {{0}};
  ROLLED for (size_t i = 0; i < zest_block_values(dims); i += 4) {
    UNROLLED for (size_t x = 0; x < 4; x++) {
      largest[x] = larger_real(largest[x], valid[i + x] & ~SIGN_BIT);
    }
  }
  return larger_real(larger_real(largest[0], largest[1]), larger_real(largest[2], largest[3]));
}

/* Taking 1 from the pattern of -0 clears its sign. */
ZEST_INLINE vector has_negative(const vector *valid, unsigned dims) {
  vector signs = {0};
  ROLLED for (size_t i = 0; i < zest_block_values(dims); i += 4) {
    UNROLLED for (size_t x = 0; x < 4; x++) { signs |= valid[i + x] & (valid[i + x] - 1); }
  }
  return is_less(signs, splat(0));
}

/* Finds the blocks that need a search, and returns warnings. `given` comes with the values and the
 * largest magnitude that loading saw, and may be left pointing into `spare`. */
ZEST_INLINE uint32_t survey(const zest_coding *coding, unsigned dims, vector *spare,
                            unfitted_blocks *given) {
  given->valid = given->values;
  if (coding->has_fill || any_bit(is_nonfinite(given->largest))) {
    vector missing;
    given->largest = clear_missing(coding, given->values, spare, &missing);
    given->has_missing = any_bit(missing);
    given->valid = spare;
  }
  vector largest = given->largest =
      WIDTH == 32 ? given->largest : exact_largest(given->valid, dims);
  vector too_large = is_less(splat((word)coding->fit.most), largest);
  vector negative = coding->fit.non_negative ? has_negative(given->valid, dims) : splat(0);
  given->coded = is_less(allowed_error(coding, largest), largest) & ~(too_large | negative);
  return (any_bit(too_large) ? ZEST_FIT_TOO_LARGE : 0) |
         (any_bit(negative) ? ZEST_FIT_NEGATIVE : 0) |
         (given->has_missing && !coding->keep_missing ? ZEST_WARNING_NONFINITE : 0);
}

/* Whether a fitted value could become the fill. Two more in the exponent cover what the allowed
 * error lacks of the bound, and the rounding of the distance. */
static bool has_fill_in_reach(const zest_coding *coding, const vector *values) {
  word margin = (word)2 << zest_fraction_bits(WIDTH);
  vector near = {0};
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    vector distance = (vector)((real_vector)values[i] - splat_real(coding->fill)) & ~SIGN_BIT;
    near |= is_less(distance - margin, allowed_error(coding, values[i] & ~SIGN_BIT)) &
            ~is_missing(coding, values[i]);
  }
  return any_bit(near);
}

/* Codes the failed lanes as if there were no fit. Warns if zfp cannot decode their exponents. */
static __attribute__((noinline)) uint32_t code_plainly(const zest_coding *coding,
                                                       const vector *values, fitted_blocks *fitted,
                                                       vector *block) {
  vector plain[MAX_VALUES], failed = fitted->failed;
  vector biased = convert_any(coding, values, plain).biased;
  lift_axes(plain, coding->dims, 0, LIFT_LOSSY, NULL);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    block[i] = select_bits(failed, plain[i], block[i]);
  }
  fitted->biased |= biased & failed;
  fitted->planes |= planes_to_code(coding, coding->dims, biased) & failed;
  vector least = splat((word)(zest_least_zfp_exponent(WIDTH) + zest_exponent_bias(WIDTH)));
  return any_bit(is_less(biased, least) & failed) ? ZEST_WARNING_TOLERANCE : 0;
}

/* The matching build of thorough/improve.c. */
zest_improver ZEST_THOROUGH_EXPORT;

/* Gives the fitted blocks to the thorough fit, one at a time. A spare lane has nothing inside. */
static __attribute__((noinline)) void fit_thoroughly(const zest_coding *coding,
                                                     const vector *values, const uint16_t *inside,
                                                     fitted_blocks *fitted, vector *block) {
  unsigned count = zest_block_values(coding->dims);
  for (unsigned lane = 0; lane < LANES; lane++) {
    if (!fitted->planes[lane] || fitted->failed[lane] || !inside[lane]) {
      continue;
    }
    word own_values[MAX_VALUES], coefficients[MAX_VALUES];
    for (unsigned i = 0; i < count; i++) {
      own_values[i] = values[i][lane];
      coefficients[i] = block[i][lane];
    }
    int exponent = (int)fitted->biased[lane] - zest_exponent_bias(WIDTH);
    if (ZEST_THOROUGH_EXPORT(coding, own_values, inside[lane], &exponent, coefficients)) {
      for (unsigned i = 0; i < count; i++) {
        block[i][lane] = coefficients[i];
      }
      fitted->biased[lane] = (word)exponent + zest_exponent_bias(WIDTH);
      fitted->planes[lane] = zest_planes_coded(
          zest_planes_wanted(exponent, coding->minexp, coding->dims), coding->maxprec, WIDTH);
    }
  }
}

/* Only a block that is coded plainly can break the bound or overflow. */
static __attribute__((noinline)) uint32_t judge_fitted(const zest_coding *coding,
                                                       const lossy_blocks *blocks, vector failed,
                                                       bool fill_in_reach) {
  vector extreme = is_less(splat(2 * (word)zest_exponent_bias(WIDTH) - 1), blocks->biased);
  return find_losses(coding, blocks, coding->checks & ZEST_WARNING_TOLERANCE ? failed : splat(0),
                     fill_in_reach || any_bit(extreme & failed));
}

ZEST_INLINE uint32_t fit_vector_to_bound(const zest_coding *coding, unsigned dims,
                                         const zest_lines *lines, unsigned first,
                                         zest_bundle *bundle, vector *values, vector *block) {
  lookahead ahead = lookahead_of(lines, first, dims);
  unfitted_blocks given = {.largest = load_values(lines, first, dims, values), .values = values};
  uint32_t warnings = survey(coding, dims, block, &given);
  bool fill_in_reach =
      coding->checks & ZEST_WARNING_DECODES_AS_FILL && has_fill_in_reach(coding, values);
  if (dims > 1 && !any_bit(given.coded) && !fill_in_reach) {
    drop_all(dims, first, bundle, ahead);
    return warnings;
  }
  fitted_blocks fitted = coding->fit.search == ZEST_SEARCH_RESIDUALS
                             ? fit_on_residuals(coding, dims, &given, block, ahead)
                             : fit_by_decoding(coding, dims, &given, block, ahead);
  if (coding->fit.thorough) {
    fit_thoroughly(coding, values, lines->inside + first, &fitted, block);
  }
  if (any_bit(fitted.failed)) {
    warnings |= code_plainly(coding, values, &fitted, block);
  }
  if (any_bit(fitted.failed) || fill_in_reach) {
    lossy_blocks blocks = {fitted.biased, fitted.planes, values, block, lines->inside + first};
    warnings |= judge_fitted(coding, &blocks, fitted.failed, fill_in_reach);
  }
  store_lanes(bundle->exponent + first, fitted.biased);
  slice(coding, dims, block, fitted.planes, first, bundle, values);
  return warnings;
}

ZEST_INLINE uint32_t fit_bundle_to_bound(const zest_coding *shared, unsigned dims,
                                         const zest_lines *lines, unsigned blocks,
                                         zest_bundle *bundle) {
  const zest_coding coding = *shared;
  vector values[MAX_VALUES], block[MAX_VALUES];
  uint32_t warnings = 0;
  for (unsigned first = 0; first < blocks; first += LANES) {
    warnings |= fit_vector_to_bound(&coding, dims, lines, first, bundle, values, block);
  }
  return warnings;
}

#endif
