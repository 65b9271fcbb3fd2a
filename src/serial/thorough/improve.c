/* The thorough fit: which exponents a block is tried with. It is built once for each instruction
 * set and ZEST_WIDTH, and ZEST_EXPORT names the result. */
#include "serial/common/stages.h"
#include "serial/thorough/attempt.h"
#include "serial/thorough/free_places.h"

/* From the fast fit's level up, for as long as rounding leaves some hope. */
ZEST_INLINE int coarsest_exponent(unsigned dims, const intervals *block, const word *ideal,
                                  int exponent, step_attempt *scratch) {
  int limit = exponent + 2 * (int)dims + 2;
  while (exponent < limit && begin_attempt(dims, block, ideal, exponent + 1, scratch)) {
    exponent++;
  }
  return exponent;
}

/* Of the exponents up to `finest`, which all have the finest step, only the least two are worth
 * trying: the second turns the sign of every digit. That step costs the known coefficients a bit
 * for each level, and saves empty planes. Trimming may win back half of those bits, or one level's.
 */
ZEST_INLINE bool finest_step_may_pay(const intervals *block, const coded_block *best, int finest,
                                     int exponent) {
  int levels = best->exponent > finest ? best->exponent - finest : 0;
  int saved = (best->exponent < finest ? best->exponent : finest) - exponent;
  return exponent <= block->holding + 1 &&
         (levels * (int)best->cost.known / 2 <= saved || levels == 1);
}

/* A finer step can only win by trimming, which needs small coefficients at the end. */
ZEST_INLINE bool finer_step_may_pay(unsigned dims, const coded_block *best) {
  return dims == 1 || best->cost.known < zest_block_values(dims) * 15 / 16;
}

ZEST_INLINE bool improve_block(unsigned dims, const zest_coding *coding, const word *values,
                               unsigned inside, int *stored, word *coefficients) {
  intervals block;
  word ideal[ZEST_MAX_BLOCK_VALUES];
  find_intervals(dims, coding, values, inside, &block);
  find_ideal(dims, &block, ideal);
  coded_block best;
  best.exponent = *stored;
  rank_block(dims, coefficients, best.ranked);
  best.cost = cost_of(dims, best.ranked, planes_for(coding, dims, *stored));

  step_attempt attempt;
  attempt.aim.basis = zest_basis_for(dims);
  int finest = zest_finest_step(coding, dims) + zest_fit_planes(coding, WIDTH) - 2;
  int fast = *stored > finest ? *stored : finest;
  bool improved = false, descends = true;
  for (int exponent = coarsest_exponent(dims, &block, ideal, fast, &attempt);
       exponent >= block.holding; exponent--) {
    if (exponent > finest ? descends : finest_step_may_pay(&block, &best, finest, exponent)) {
      bool gains = begin_attempt(dims, &block, ideal, exponent, &attempt) &&
                   finish_attempt(dims, &block, &attempt, &best);
      improved |= gains;
      descends = improved ? gains && finer_step_may_pay(dims, &best) : exponent > fast;
    }
  }
  if (improved) {
    *stored = best.exponent;
    unrank_block(dims, best.ranked, coefficients);
  }
  return improved;
}

zest_improver ZEST_EXPORT;

bool ZEST_EXPORT(const zest_coding *coding, const void *values, unsigned inside, int *exponent,
                 void *coefficients) {
  switch (coding->dims) {
  case 1:
    return improve_block(1, coding, values, inside, exponent, coefficients);
  case 2:
    return improve_block(2, coding, values, inside, exponent, coefficients);
  case 3:
    return improve_block(3, coding, values, inside, exponent, coefficients);
  default:
    return improve_block(4, coding, values, inside, exponent, coefficients);
  }
}
