/* The fit at a fixed rate, a block a lane: see codec/rate_fit.h. */
#ifndef ZEST_SERIAL_TRANSFORM_FIT_TO_RATE_H
#define ZEST_SERIAL_TRANSFORM_FIT_TO_RATE_H

#include "codec/rate_fit.h"
#include "serial/transform/analyze.h"
#include "serial/transform/cuts.h"

/* The values that a code is judged on. */
typedef struct originals {
  const zest_coding *coding;
  const vector *values;
  vector inside;
  bool all_count; /* none is missing or outside the field */
} originals;

ZEST_INLINE vector counts(const originals *given, unsigned i) {
  word place = 1U << (i & 3) | 0x10U << (i >> 2 & 3) | 0x100U << (i >> 4 & 3) | 0x1000U << (i >> 6);
  return (vector)((given->inside & place) == place) & ~is_missing(given->coding, given->values[i]);
}

typedef struct errors {
  real_vector squares;
  real_vector largest; /* squared, which keeps its order */
} errors;

/* Takes the last step of the inverse transform on the way. */
ZEST_INLINE errors sum_errors(unsigned dims, const originals *given, bool all_count,
                              const vector *integers, real_vector factor, real_vector start) {
  unsigned count = zest_block_values(dims), run = (unsigned)zest_min(count, ZEST_SUMMED_RUN);
  real_vector total = {0};
  vector largest = {0};
  ROLLED for (unsigned first = 0; first < count; first += run) {
    real_vector sum = start;
    ROLLED for (unsigned i = first; i < first + run; i += 4) {
      vector line[4] = {integers[i], integers[i + 1], integers[i + 2], integers[i + 3]};
      lift_line(line, 1, UNLIFT_LOSSY);
      UNROLLED for (unsigned x = 0; x < 4; x++) {
        vector error =
            (vector)(nearest_reals(line[x]) - (real_vector)given->values[i + x] * factor);
        error &= all_count ? splat(-1) : counts(given, i + x);
        real_vector square = (real_vector)error * (real_vector)error;
        sum += square;
        largest = larger_real(largest, (vector)square);
      }
    }
    total += sum;
  }
  return (errors){total, (real_vector)largest};
}

/* As zest_plain_errors_of. The `lowered` lanes store one less than `biased`. */
ZEST_INLINE errors errors_of(unsigned dims, const originals *given, const vector *block, cuts cut,
                             vector biased, vector lowered, vector *work) {
  cut_short(dims, block, cut, work);
  lift_axes(work, dims, 1, UNLIFT_LOSSY, NULL);
  word bias = (word)zest_exponent_bias(WIDTH), fraction = zest_fraction_bits(WIDTH);
  real_vector factor = (real_vector)((2 * bias + WIDTH - 2 - biased - lowered) << fraction);
  real_vector unit = (real_vector)((bias - lowered) << fraction);
  real_vector inverse = (real_vector)((bias + lowered) << fraction);
  errors found = given->all_count ? sum_errors(dims, given, true, work, factor, unit * unit)
                                  : sum_errors(dims, given, false, work, factor, unit * unit);
  return (errors){found.squares * (inverse * inverse), found.largest * (inverse * inverse)};
}

/* As zest_cuts_no_sooner and zest_has_headroom. */
ZEST_INLINE vector may_lower(unsigned dims, cuts lowered, cuts plain, vector largest) {
  vector no_sooner =
      ~is_less((plain.plane << 9) + lowered.served, ((lowered.plane - 1) << 9) + plain.served);
  vector room = (~largest >> (WIDTH - 32) << (1 + zest_exponent_bits(WIDTH)) & UINT32_MAX) >> 3;
  return no_sooner & is_less(plain.plane + dims - 1 + 32 - WIDTH, WIDTH - leading_zeros(room));
}

/* Replaces the coefficients of the `rivalled` lanes where that errs less, and returns the
 * exponents. */
ZEST_INLINE vector choose_codes(unsigned dims, const originals *given, const analysis *found,
                                vector rivalled, vector *block) {
  vector rival[MAX_VALUES], work[MAX_VALUES];
  int budget = zest_bits_for_planes(given->coding);
  cuts own = find_cuts(dims, budget, block, 0, work),
       lower = find_cuts(dims, budget, block, 1, work);
  vector lowers = may_lower(dims, lower, own, found->largest);
  cuts cut = {select_bits(lowers, lower.plane, own.plane),
              select_bits(lowers, lower.served, own.served),
              {0}};
  vector dropped = dropped_digits(cut), ranks = {0};
  vector fine = ZEST_ROUNDING_BIAS(dropped, NEGABINARY_MASK);
  vector coarse = ZEST_ROUNDING_BIAS(dropped + dropped + 1, NEGABINARY_MASK);
  UNROLLED for (unsigned rank = 0; rank < zest_block_values(dims); rank++, ranks += 1) {
    size_t i = zest_order(dims, rank);
    rival[i] =
        block[i] + (block[i] & lowers) + select_bits(is_less(ranks, cut.served), fine, coarse);
  }
  cut = find_cuts(dims, budget, rival, 0, work);

  vector biased = select_bits(rivalled, found->biased, splat((word)zest_exponent_bias(WIDTH)));
  errors before = errors_of(dims, given, block, own, biased, splat(0), work);
  errors after = errors_of(dims, given, rival, cut, biased, lowers, work);
  vector wins = rivalled & (vector)((after.squares * (real)ZEST_RIVAL_MARGIN < before.squares) &
                                    (after.largest <= before.largest));
  UNROLLED for (size_t i = 0; i < zest_block_values(dims); i++) {
    block[i] = select_bits(wins, rival[i], block[i]);
  }
  return found->biased + (wins & lowers);
}

ZEST_INLINE originals originals_of(const zest_coding *coding, const vector *values,
                                   const uint16_t *inside, vector largest) {
  uint32_t widened[LANES];
  for (unsigned lane = 0; lane < LANES; lane++) {
    widened[lane] = inside[lane];
  }
  vector places = load_lanes(widened);
  return (originals){coding, values, places,
                     !coding->has_fill &&
                         !any_bit((places ^ ZEST_WHOLE_BLOCK) | is_nonfinite(largest))};
}

ZEST_INLINE uint32_t fit_vector_to_rate(const zest_coding *coding, unsigned dims,
                                        const zest_lines *lines, unsigned first,
                                        zest_bundle *bundle, vector *values, vector *block) {
  lookahead ahead = lookahead_of(lines, first, dims);
  vector largest = load_values(lines, first, dims, values);
  if (dims > 1 && are_all_dropped(coding, dims, largest)) {
    drop_all(dims, first, bundle, ahead);
    return 0;
  }
  analysis found = transform_lossy(coding, dims, values, largest, block, ahead);
  vector planes = planes_to_code(coding, dims, found.biased);
  lossy_blocks blocks = {found.biased, planes, values, block, lines->inside + first};
  bool suspect =
      (found.warnings & NEAR_OVERFLOW && coding->checks) ||
      (coding->checks & ZEST_WARNING_DECODES_AS_FILL && may_decode_as_fill(coding, &blocks));
  vector rivalled = ~is_less(found.biased, splat((word)zest_least_rivalled(WIDTH))) &
                    ~is_less(splat((word)zest_most_rivalled(WIDTH)), found.biased);
  if (any_bit(rivalled)) {
    originals given = originals_of(coding, values, blocks.inside, largest);
    blocks.biased = choose_codes(dims, &given, &found, rivalled, block);
  }
  uint32_t warnings = found.warnings & ~NEAR_OVERFLOW;
  if (suspect) {
    lossy_blocks stored = blocks; /* only now need they be in memory */
    warnings |= find_changes(coding, &stored);
  }
  store_lanes(bundle->exponent + first, blocks.biased);
  slice(coding, dims, block, planes, first, bundle, values);
  return warnings;
}

ZEST_INLINE uint32_t fit_bundle_to_rate(const zest_coding *shared, unsigned dims,
                                        const zest_lines *lines, unsigned blocks,
                                        zest_bundle *bundle) {
  const zest_coding coding = *shared;
  vector values[MAX_VALUES], block[MAX_VALUES];
  uint32_t warnings = 0;
  for (unsigned first = 0; first < blocks; first += LANES) {
    warnings |= fit_vector_to_rate(&coding, dims, lines, first, bundle, values, block);
  }
  return warnings;
}

#endif
