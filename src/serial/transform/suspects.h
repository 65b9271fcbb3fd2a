/* The encoder's checks on what it loses: see codec/losses.h. */
#ifndef ZEST_SERIAL_TRANSFORM_SUSPECTS_H
#define ZEST_SERIAL_TRANSFORM_SUSPECTS_H

#include "codec/fit.h"
#include "codec/losses.h"
#include "codec/order.h"
#include "serial/common/bundle.h"
#include "serial/transform/cuts.h"

/* A vector of lossy blocks that are about to be coded. */
typedef struct lossy_blocks {
  vector biased;
  vector planes;
  const vector *values;
  const vector *coefficients;
  const uint16_t *inside;
} lossy_blocks;

/* The integers that the blocks will decode to. A cut in a plane that is not coded changes nothing.
 */
static void decode_integers(const zest_coding *coding, const lossy_blocks *blocks,
                            vector *integers) {
  const vector *received = blocks->coefficients;
  if (zest_block_content_bits(coding) >= coding->maxbits) {
    int budget = (int)(coding->maxbits - zest_block_header_bits(coding));
    cut_short(coding->dims, received, find_cuts(coding->dims, budget, received, 0, integers),
              integers);
    received = integers;
  }
  vector kept = top_bits(blocks->planes);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    vector digits = ZEST_TO_NEGABINARY(received[i], NEGABINARY_MASK) & kept;
    integers[i] = ZEST_FROM_NEGABINARY(digits, NEGABINARY_MASK);
  }
  lift_axes(integers, coding->dims, 0, UNLIFT_LOSSY, NULL);
}

/* The lanes that may break the tolerance. With no branch, the loop becomes vector code. */
ZEST_INLINE vector may_break_tolerance(const zest_coding *coding, unsigned dims, vector biased,
                                       vector largest) {
  uint32_t exponents[LANES], leading[LANES], suspect[LANES];
  store_lanes(exponents, biased);
  store_lanes(leading, largest >> (WIDTH - 32));
  for (unsigned lane = 0; lane < LANES; lane++) {
    int exponent = (int)exponents[lane] - zest_exponent_bias(WIDTH);
    int wanted = zest_planes_wanted(exponent, coding->minexp, dims);
    bool may_wrap = zest_may_wrap((word)leading[lane] << (WIDTH - 32), WIDTH, dims);
    suspect[lane] = zest_may_break_tolerance(exponent, wanted, may_wrap, dims, WIDTH);
  }
  return -load_lanes(suspect);
}

static bool breaks_tolerance(const zest_coding *coding, const lossy_blocks *blocks,
                             vector suspect) {
  vector integers[MAX_VALUES];
  decode_integers(coding, blocks, integers);
  scale by = scale_for(blocks->biased, -1);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    real_vector original = (real_vector)blocks->values[i];
    real_vector decoded = (real_vector)dequantize(integers[i], by);
    real_vector error = (real_vector)((vector)(original - decoded) & ~SIGN_BIT);
    /* Rounding keeps order, so this lets every real excess through to the exact test. */
    vector near = (vector)((error >= (real)coding->tolerance) & (error != 0));
    near |= (vector)(decoded < 0) & -(word)coding->fit.non_negative;
    near &= suspect & ~is_missing(coding, blocks->values[i]);
    for (unsigned lane = 0; lane < LANES && any_bit(near); lane++) {
      if (near[lane] && zest_is_inside(blocks->inside[lane], i) &&
          zest_breaks_bound(coding, original[lane], decoded[lane])) {
        return true;
      }
    }
  }
  return false;
}

/* The warnings on values that become infinite or the fill. */
static uint32_t find_changes(const zest_coding *coding, const lossy_blocks *blocks) {
  vector integers[MAX_VALUES];
  decode_integers(coding, blocks, integers);
  scale by = scale_for(blocks->biased, -1);
  uint32_t warnings = 0;
  word compared = coding->floating ? ~SIGN_BIT : ~(word)0;
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    vector original = blocks->values[i];
    vector decoded = coding->floating ? dequantize(integers[i], by) : integers[i];
    vector near =
        (is_nonfinite(decoded) | (vector)(((decoded ^ (word)coding->fill) & compared) == 0)) &
        (vector)(decoded != original) & ~is_missing(coding, original);
    for (unsigned lane = 0; lane < LANES && any_bit(near); lane++) {
      if (near[lane] && zest_is_inside(blocks->inside[lane], i)) {
        warnings |= zest_warnings_of_change(coding, WIDTH, decoded[lane]);
      }
    }
  }
  return warnings;
}

/* The union of the digits of the coefficients from `first` on. */
ZEST_INLINE vector join_digits(const zest_coding *coding, const lossy_blocks *blocks,
                               unsigned first) {
  vector any = {0};
  for (unsigned i = first; i < zest_block_values(coding->dims); i++) {
    any |= ZEST_TO_NEGABINARY(blocks->coefficients[i], NEGABINARY_MASK);
  }
  return any;
}

/* As in zest_fill_clues, or less. */
ZEST_INLINE vector gaps_to_fill(const zest_coding *coding, const lossy_blocks *blocks) {
  vector fill = splat((word)coding->fill), nearness = {0};
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    vector value = blocks->values[i];
    vector distance = coding->floating
                          ? (vector)((real_vector)value - (real_vector)fill) & ~SIGN_BIT
                          : (value - fill) ^ is_less(value - fill, splat(0));
    nearness = larger_magnitude(nearness, ~(distance | (vector)(value == fill)));
  }
  vector gap =
      coding->floating ? ~nearness >> zest_fraction_bits(WIDTH) : WIDTH - leading_zeros(~nearness);
  return select_bits((vector)(nearness == 0), splat(ZEST_NO_GAP), gap);
}

ZEST_INLINE bool may_decode_as_fill(const zest_coding *coding, const lossy_blocks *blocks) {
  zest_fill_rule rule = zest_make_fill_rule(coding, WIDTH, coding->dims);
  if (!any_bit(~is_less(blocks->biased, splat((word)rule.least_biased)))) {
    return false;
  }
  uint32_t biased[LANES], planes[LANES], flat[LANES], gap[LANES], suspect = 0;
  store_lanes(biased, blocks->biased);
  store_lanes(planes, blocks->planes);
  store_lanes(flat, leading_zeros(join_digits(coding, blocks, 1)));
  store_lanes(gap, gaps_to_fill(coding, blocks));
  for (unsigned lane = 0; lane < LANES; lane++) {
    zest_fill_clues clues = {(int)biased[lane], (int)planes[lane], (int)flat[lane], (int)gap[lane]};
    suspect |= zest_may_decode_as_fill(rule, clues);
  }
  return suspect;
}

ZEST_INLINE uint32_t judge_integers(const zest_coding *coding, const lossy_blocks *blocks) {
  vector in_reach = top_bits(splat(zest_integer_planes_in_reach(coding))), valid = {0};
  if (any_bit(join_digits(coding, blocks, 0) & in_reach)) {
    return ZEST_KEPT_AN_INTEGER;
  }
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    valid |= blocks->values[i] & ~is_missing(coding, blocks->values[i]);
  }
  return any_bit(valid) ? ZEST_WARNING_SMALL_INTEGERS : 0;
}

/* `suspect` lanes may break the tolerance. `extreme` blocks may overflow, or are integers that may
 * wrap. */
static __attribute__((noinline)) uint32_t
find_losses(const zest_coding *coding, const lossy_blocks *blocks, vector suspect, bool extreme) {
  uint32_t warnings =
      coding->checks & ZEST_WARNING_SMALL_INTEGERS ? judge_integers(coding, blocks) : 0;
  if (any_bit(suspect) && breaks_tolerance(coding, blocks, suspect)) {
    warnings |= ZEST_WARNING_TOLERANCE;
  }
  if ((extreme && coding->checks & (ZEST_WARNING_OVERFLOW | ZEST_WARNING_DECODES_AS_FILL)) ||
      (coding->checks & ZEST_WARNING_DECODES_AS_FILL && may_decode_as_fill(coding, blocks))) {
    warnings |= find_changes(coding, blocks);
  }
  return warnings;
}

#endif
