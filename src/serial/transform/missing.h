/* What stands for missing values in a lossy block. */
#ifndef ZEST_SERIAL_TRANSFORM_MISSING_H
#define ZEST_SERIAL_TRANSFORM_MISSING_H

#include "serial/transform/numbers.h"

/* Copies the values with zeros for the missing ones, and returns their largest magnitude. */
static vector clear_missing(const zest_coding *shared, const vector *values, vector *cleared,
                            vector *any_missing) {
  const zest_coding coding = *shared; /* which stores of vectors cannot alias */
  vector largest = {0}, any = {0};
  for (size_t i = 0; i < zest_block_values(coding.dims); i++) {
    vector missing = is_missing(&coding, values[i]), valid = values[i] & ~missing;
    any |= missing;
    cleared[i] = valid;
    largest = larger_magnitude(largest, valid & ~SIGN_BIT);
  }
  *any_missing = any;
  return largest;
}

enum { MEAN_DROPPED_BITS = 8 };

/* zest_mean in every lane. `tops` is the sum of the integers less their dropped bits, and `wrapped`
 * that of the integers themselves. */
ZEST_INLINE vector lane_means(vector tops, vector wrapped, vector count) {
#if ZEST_WIDTH == 32
  /* A double holds the sum, and the quotient closely enough that it truncates alike. */
  typedef double wide_vector __attribute__((vector_size(2 * VECTOR_BYTES)));
#define WIDEN(integers) __builtin_convertvector((signed_vector)(integers), wide_vector)
  wide_vector sum =
      WIDEN(tops) * (1 << MEAN_DROPPED_BITS) + WIDEN(wrapped - (tops << MEAN_DROPPED_BITS));
  return (vector) __builtin_convertvector(sum / WIDEN(count - (vector)(count == 0)), signed_vector);
#undef WIDEN
#else
  (void)wrapped;
  vector means;
  for (unsigned lane = 0; lane < LANES; lane++) {
    means[lane] = (word)zest_mean((signed_word)tops[lane], (unsigned)count[lane], WIDTH);
  }
  return means;
#endif
}

/* `integers` is zero in the missing places. */
static void fill_missing(const zest_coding *shared, const vector *values, vector *integers) {
  const zest_coding coding = *shared;
  size_t count = zest_block_values(coding.dims);
  vector valid = splat(count), wrapped = {0}, tops = {0};
  for (size_t i = 0; i < count; i++) {
    valid += is_missing(&coding, values[i]);
    wrapped += integers[i];
    tops += (vector)((signed_vector)integers[i] >> MEAN_DROPPED_BITS);
  }
  vector means = lane_means(tops, wrapped, valid);
  for (size_t i = 0; i < count; i++) {
    integers[i] |= means & is_missing(&coding, values[i]);
  }
}

#endif
