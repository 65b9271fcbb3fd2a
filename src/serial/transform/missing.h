/* What stands for missing values in a lossy block. */
#ifndef ZEST_SERIAL_TRANSFORM_MISSING_H
#define ZEST_SERIAL_TRANSFORM_MISSING_H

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

#endif
