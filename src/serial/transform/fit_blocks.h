/* What both searches of the fit to a bound start from and end with, one block in each lane.
 * codec/plain_fit.h states the rule. */
#ifndef ZEST_SERIAL_TRANSFORM_FIT_BLOCKS_H
#define ZEST_SERIAL_TRANSFORM_FIT_BLOCKS_H

#include "codec/fit.h"
#include "serial/transform/missing.h"

typedef struct unfitted_blocks {
  vector largest; /* magnitude among the valid values, to the last bit */
  vector coded;   /* lanes whose block is more than a single 0 */
  const vector *values;
  const vector *valid; /* the values, with zeros for the missing ones */
  bool has_missing;
} unfitted_blocks;

/* How blocks are to be coded, apart from their coefficients. */
typedef struct fitted_blocks {
  vector biased;
  vector planes;
  vector failed; /* lanes in which no level fits */
} fitted_blocks;

ZEST_INLINE real_vector splat_real(uint64_t bits) { return (real_vector)splat((word)bits); }

/* How far values of these magnitudes may move. */
ZEST_INLINE vector allowed_error(const zest_coding *coding, vector magnitude) {
  vector allowed = (vector)(splat_real(coding->fit.absolute) +
                            splat_real(coding->fit.fraction) * (real_vector)magnitude);
  return (allowed + (vector)(allowed == INFINITY_BITS)) & ~is_less(allowed, splat(0));
}

/* Rounds away the low `shift` bits of a coefficient, and moves the rest up into the planes. */
typedef struct rounding {
  vector bias;
  vector shift;
  vector uncoded; /* planes, below those that are coded */
} rounding;

/* Lanes that are not `wanted` may hold any numbers, and keep their coefficients. */
ZEST_INLINE rounding rounding_for(vector shift, vector planes, vector wanted) {
  shift &= wanted;
  return (rounding){splat(1) << shift >> 1, shift, (WIDTH - planes) & wanted};
}

ZEST_INLINE vector round_coefficient(vector coefficient, rounding by) {
  return (vector)((signed_vector)(coefficient + by.bias) >> (signed_vector)by.shift) << by.uncoded;
}

ZEST_INLINE void round_block(vector *block, unsigned dims, rounding by) {
  ROLLED for (size_t i = 0; i < zest_block_values(dims); i += 4) {
    UNROLLED for (size_t x = 0; x < 4; x++) { block[i + x] = round_coefficient(block[i + x], by); }
  }
}

/* zest_overstating_pays in every lane. */
ZEST_INLINE vector overstating_pays(unsigned dims, vector levels, vector overstated) {
  return is_less(overstated, levels << 2 * dims);
}

#endif
