/* The encoder's rare paths: missing values, and blocks that may break the tolerance. */
#ifndef ZEST_SERIAL_TRANSFORM_HAZARDS_H
#define ZEST_SERIAL_TRANSFORM_HAZARDS_H

#include "serial/common/bundle.h"
#include "serial/transform/numbers.h"

/* Copies the values with zeros for the missing ones, and returns their largest magnitude. */
static vector clear_missing(const zest_coding *coding, const vector *values, vector *cleared,
                            vector *any_missing) {
  vector largest = {0}, any = {0};
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    vector missing = is_missing(coding, values[i]);
    any |= missing;
    cleared[i] = values[i] & ~missing;
    largest = larger_magnitude(largest, cleared[i] & ~SIGN_BIT);
  }
  *any_missing = any;
  return largest;
}

/* `integers` is zero in the missing places. */
static void fill_missing(const zest_coding *coding, const vector *values, vector *integers) {
  unsigned count = zest_block_values(coding->dims);
  int64_t sums[LANES] = {0};
  vector valid = splat(count), means;
  for (unsigned i = 0; i < count; i++) {
    valid += is_missing(coding, values[i]);
    for (unsigned lane = 0; lane < LANES; lane++) {
      sums[lane] += zest_mean_term((signed_word)integers[i][lane], WIDTH);
    }
  }
  for (unsigned lane = 0; lane < LANES; lane++) {
    means[lane] = (word)zest_mean(sums[lane], (unsigned)valid[lane], WIDTH);
  }
  for (unsigned i = 0; i < count; i++) {
    integers[i] |= means & is_missing(coding, values[i]);
  }
}

/* Decodes the coefficients as they will be coded, and judges the `suspect` lanes. */
static bool breaks_tolerance(const zest_coding *coding, const vector *values,
                             const vector *coefficients, vector biased, vector suspect,
                             vector planes, const uint16_t *inside) {
  unsigned count = zest_block_values(coding->dims);
  vector block[MAX_VALUES], kept = top_bits(planes);
  for (unsigned i = 0; i < count; i++) {
    vector digits = ZEST_TO_NEGABINARY(coefficients[i], NEGABINARY_MASK) & kept;
    block[i] = ZEST_FROM_NEGABINARY(digits, NEGABINARY_MASK);
  }
  lift_axes(block, coding->dims, 0, UNLIFT_LOSSY, NULL);
  scale by = scale_for(biased, -1);
  for (unsigned i = 0; i < count; i++) {
    real_vector original = (real_vector)values[i], decoded = (real_vector)dequantize(block[i], by);
    real_vector error = (real_vector)((vector)(original - decoded) & ~SIGN_BIT);
    /* Rounding keeps order, so this lets every real excess through to the exact test. */
    vector near = (vector)((error >= (real)coding->tolerance) & (error != 0)) & suspect &
                  ~is_missing(coding, values[i]);
    for (unsigned lane = 0; lane < LANES && any_bit(near); lane++) {
      if (near[lane] && zest_is_inside(inside[lane], i) &&
          zest_breaks_tolerance(original[lane], decoded[lane], coding->tolerance)) {
        return true;
      }
    }
  }
  return false;
}

#endif
