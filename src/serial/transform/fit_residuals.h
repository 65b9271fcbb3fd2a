/* The fit's search on residuals, one block in each lane. */
#ifndef ZEST_SERIAL_TRANSFORM_FIT_RESIDUALS_H
#define ZEST_SERIAL_TRANSFORM_FIT_RESIDUALS_H

#include "serial/transform/fit_blocks.h"

/* Errors take 32 bits whatever the width. */
typedef uint32_t error_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef int32_t signed_error_vector __attribute__((vector_size(VECTOR_BYTES)));

ZEST_INLINE error_vector half_error(error_vector error) {
  return (error_vector)((signed_error_vector)error >> 1);
}

ZEST_INLINE void unlift_errors(error_vector *p, size_t step) {
  error_vector a = p[0], b = p[step], c = p[2 * step], d = p[3 * step];
  ZEST_UNLIFT_LOSSY(half_error, a, b, c, d);
  p[0] = a;
  p[step] = b;
  p[2 * step] = c;
  p[3 * step] = d;
}

/* A wide lane holds two errors: one from each half of the block. In 1D there are too few. */
ZEST_INLINE bool pairs_errors(unsigned dims) { return WIDTH == 64 && dims > 1; }

/* `kept` bits of a coefficient lie above those that are rounded away. */
ZEST_INLINE error_vector residual_of(const vector *coefficient, vector kept, unsigned dims) {
  vector bits = *coefficient << kept >> (WIDTH - 32);
  if (pairs_errors(dims)) {
    bits = select_bits(splat(UINT32_MAX), bits, coefficient[zest_block_values(dims) / 2] << kept);
  }
  return (error_vector)((signed_error_vector)bits >> (32 - ZEST_RESIDUAL_BITS)) << 2 * dims;
}

/* Undoes the last axis, and returns the largest result, taking each as unsigned. */
ZEST_INLINE vector largest_error(const error_vector *errors, unsigned dims) {
  size_t step = zest_block_values(dims - 1), lines = pairs_errors(dims) ? 2 : 1;
  vector largest = {0};
  ROLLED for (size_t i = 0; i < step; i += lines) {
    vector line[4];
    UNROLLED for (size_t x = 0; x < 4; x++) {
      line[x] = (vector)errors[pairs_errors(dims) ? i + x % 2 * step + x / 2 : i + x * step];
    }
    if (pairs_errors(dims)) {
      trade_fields(&line[0], &line[2], WIDTH / 2);
      trade_fields(&line[1], &line[3], WIDTH / 2);
    }
    error_vector a = (error_vector)line[0], b = (error_vector)line[1];
    error_vector c = (error_vector)line[2], d = (error_vector)line[3];
    ZEST_UNLIFT_LOSSY(half_error, a, b, c, d);
    largest = larger_magnitude(largest, larger_magnitude(larger_magnitude((vector)a, (vector)b),
                                                         larger_magnitude((vector)c, (vector)d)));
  }
  return larger_magnitude(largest, largest >> (WIDTH - 32)) & UINT32_MAX;
}

/* The transform is exact here, so its axes may come in any order. The first coefficient adds to
 * every error alike: raised by the limit, errors pass from 0 to twice that. */
ZEST_INLINE vector level_fits(const zest_coding *coding, unsigned dims, const vector *block,
                              vector level) {
  size_t count = zest_block_values(dims) / (pairs_errors(dims) ? 2 : 1);
  vector kept = (word)(WIDTH - zest_bits_rounded_away(coding, WIDTH)) - level;
  vector limit = (splat((word)coding->fit.limit) >> level) +
                 (word)(zest_residual_limit(coding, dims, 0) - coding->fit.limit);
  error_vector errors[MAX_VALUES], raise = (error_vector)limit;
  ROLLED for (size_t i = 0; i < count; i += 4) {
    UNROLLED for (size_t x = 0; x < 4; x++) {
      errors[i + x] = residual_of(block + i + x, kept, dims);
    }
    errors[i] += raise;
    raise = (error_vector){0};
    if (dims > 1) {
      unlift_errors(errors + i, 1);
    }
  }
  UNROLLED for (unsigned axis = 1; axis + 1 < dims; axis++) {
    size_t step = zest_block_values(axis);
    ROLLED for (size_t layer = 0; layer < count; layer += 4 * step) {
      ROLLED for (size_t i = layer; i < layer + step; i += 2) {
        unlift_errors(errors + i, step);
        unlift_errors(errors + i + 1, step);
      }
    }
  }
  return (vector)(largest_error(errors, dims) <= 2 * limit);
}

/* The likeliest level, then the one above where that fits and the one below where not. */
ZEST_INLINE vector search_levels(const zest_coding *coding, unsigned dims, const vector *block) {
  unsigned trials = dims > 1 ? 2 : 1;
  vector best = {0}, level = splat(dims > 1 ? dims - 1 : 1);
  ROLLED for (unsigned trial = 0; trial < trials; trial++) {
    vector fits = level_fits(coding, dims, block, level);
    best = select_bits(fits, level, best);
    level += (fits & 2) - 1;
  }
  return best;
}

/* Converts with the field's exponent. Blocks that are not coded become zeros. */
ZEST_INLINE void transform_with_field(const zest_coding *coding, unsigned dims,
                                      const unfitted_blocks *given, vector *block,
                                      lookahead ahead) {
  real_vector factor = (real_vector)(given->coded & (word)zest_power_of_two(
                                                        WIDTH - 2 - coding->fit.exponent, WIDTH));
  const vector *valid = given->valid;
  if (given->has_missing && coding->keep_missing) {
    ROLLED for (size_t i = 0; i < zest_block_values(dims); i++) {
      block[i] = truncate_reals((real_vector)valid[i] * factor);
    }
    fill_missing(coding, given->values, block);
    lift_axis(block, dims, 0, LIFT_LOSSY, &ahead);
  } else {
    ROLLED for (size_t i = 0; i < zest_block_values(dims); i += 4) {
      prefetch_share(ahead, dims, 0, i / 4);
      UNROLLED for (size_t x = 0; x < 4; x++) {
        block[i + x] = truncate_reals((real_vector)valid[i + x] * factor);
      }
      lift_line(block + i, 1, LIFT_LOSSY);
    }
  }
  lift_axes(block, dims, 1, LIFT_LOSSY, &ahead);
}

/* Leaves the coefficients in `block`. */
ZEST_INLINE fitted_blocks fit_on_residuals(const zest_coding *coding, unsigned dims,
                                           const unfitted_blocks *given, vector *block,
                                           lookahead ahead) {
  transform_with_field(coding, dims, given, block, ahead);
  vector level = search_levels(coding, dims, block);
  real_vector reach = (real_vector)given->largest + splat_real(coding->fit.absolute);
  vector own = (vector)(reach * (real)ZEST_FIT_HEADROOM) >> zest_fraction_bits(WIDTH);
  vector overstated = level + (word)(coding->fit.exponent - 1 + zest_exponent_bias(WIDTH));
  level &= overstating_pays(dims, level, overstated - own);
  vector biased = select_bits((vector)(level == 0), own, overstated) & given->coded;
  vector planes = lossy_planes(coding, dims, biased) & given->coded;
  round_block(
      block, dims,
      rounding_for(level + (word)zest_bits_rounded_away(coding, WIDTH), planes, given->coded));
  return (fitted_blocks){biased, planes, {0}};
}

#endif
