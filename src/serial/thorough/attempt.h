/* The search with one stored exponent: from a block's words to a draft, and back. */
#ifndef ZEST_SERIAL_THOROUGH_ATTEMPT_H
#define ZEST_SERIAL_THOROUGH_ATTEMPT_H

#include "serial/thorough/intervals.h"
#include "serial/thorough/trim.h"

typedef struct coded_block {
  int exponent;
  block_cost cost;
  word ranked[ZEST_MAX_BLOCK_VALUES];
} coded_block;

typedef struct step_attempt {
  int exponent;
  unsigned planes;
  int shift; /* log2 of the step among the intervals' integers */
  /* All ones if the lowest plane's digit is negative. Drafts are then negated, so that their own
   * digits are the stream's. */
  word flip;
  bool has_bases;
  word bases[ZEST_MAX_BLOCK_VALUES]; /* what each coefficient has beyond its draft's number */
  step_aim aim;
  step_draft draft;
} step_attempt;

enum {
  /* A longer number than this is drafted as one that is longer still, and far from any trim. */
  LONG_NUMBER = 1 << 12,
  LONG_STAND_IN = 3 << 12,
  WIDEST_RADIUS = 96 /* in steps; errors wrap at 128 */
};

ZEST_INLINE unsigned planes_for(const zest_coding *coding, unsigned dims, int exponent) {
  return zest_planes_coded(zest_planes_wanted(exponent, coding->minexp, dims), coding->maxprec,
                           WIDTH);
}

ZEST_INLINE word flipped(word number, word flip) { return (number ^ flip) - flip; }

/* From the intervals' integers to the unit of errors, rounding down. */
ZEST_INLINE word as_error(word integer, int shift) {
  int down = shift > ZEST_ERROR_BITS ? shift - ZEST_ERROR_BITS : 0;
  return shift_down(integer, down) << (down + ZEST_ERROR_BITS - shift);
}

ZEST_INLINE word usable_radius(word radius, int shift) {
  word widest = shift < WIDTH - 8 ? (word)WIDEST_RADIUS << shift : ~(word)0;
  return radius < widest ? radius : widest;
}

/* Errors that fill their intervals evenly have a mean square of a third of the squared radius. The
 * fewer the values, the likelier it is that more will fit. */
ZEST_INLINE int hopeful_distortion(unsigned dims, uint64_t squared_radii, unsigned bound_count) {
  uint64_t sixty_fourths = dims == 1 ? 64 : dims == 2 ? 36 : dims == 3 ? 19 : 17;
  /* Free places take their share of the distortion for nothing. */
  uint64_t mean = squared_radii * zest_block_values(dims) / ((uint64_t)bound_count * bound_count);
  return (int)(mean * sixty_fourths / 64);
}

ZEST_INLINE void set_allowed(unsigned dims, const intervals *block, step_attempt *attempt) {
  int shift = attempt->shift;
  uint32_t squares = 0;
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    uint32_t allowed = (uint32_t)as_error(usable_radius(block->radii[i], shift), shift);
    attempt->aim.allowed.at[i] = (uint16_t)((allowed - (allowed != 0)) | ~block->bound[i]);
    allowed = (allowed & (uint32_t)block->bound[i]) >> DISTORTION_SHIFT;
    squares += allowed * allowed;
  }
  attempt->aim.most_distortion = hopeful_distortion(dims, squares, block->bound_count);
}

/* Rounds the `ideal` coefficients. False if the exponent is of no use, or its step too coarse. */
ZEST_INLINE bool begin_attempt(unsigned dims, const intervals *block, const word *ideal,
                               int exponent, step_attempt *attempt) {
  unsigned planes = planes_for(block->coding, dims, exponent);
  int shift = exponent - (int)planes + WIDTH - block->exponent;
  if (!planes || shift < 0 || shift > WIDTH - 2 || exponent > zest_exponent_bias(WIDTH) + 1) {
    return false;
  }
  word flip = -(word)(planes & 1), any_base = 0;
  attempt->exponent = exponent;
  attempt->planes = planes;
  attempt->shift = shift;
  attempt->flip = flip;
  if (zest_block_values(dims) < SHORTS) {
    attempt->draft.numbers.vectors[0] = attempt->draft.errors.vectors[0] = all_shorts(0);
    attempt->aim.ideal.vectors[0] = all_shorts(0);
    attempt->aim.allowed.vectors[0] = all_shorts(NEVER);
  }
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    word exact = flipped(ideal[i], flip),
         whole = shift_down(exact + ((word)1 << shift >> 1), shift);
    word number = whole + LONG_NUMBER < 2 * LONG_NUMBER ? whole : LONG_STAND_IN,
         base = whole - number;
    any_base |= base;
    attempt->bases[i] = base;
    attempt->draft.numbers.at[i] = (uint16_t)number;
    attempt->aim.ideal.at[i] = (uint16_t)(as_error(exact, shift) - (base << ZEST_ERROR_BITS));
  }
  attempt->has_bases = any_base != 0;
  set_allowed(dims, block, attempt);
  return distortion(dims, &attempt->aim, &attempt->draft) <= attempt->aim.most_distortion;
}

/* A draft's coefficients, with a step of 2^shift. */
ZEST_INLINE void widen(unsigned dims, const step_attempt *attempt, const step_draft *draft,
                       int shift, word *ranked) {
  word flip = attempt->flip;
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    ranked[i] = flipped(attempt->bases[i] + (word)(int16_t)draft->numbers.at[i], flip) << shift;
  }
}

/* Counted from the low ends, so that a value may decode as exactly 0 where none may be negative. */
ZEST_INLINE void set_errors(unsigned dims, const intervals *block, step_attempt *attempt) {
  word ranked[ZEST_MAX_BLOCK_VALUES], integers[ZEST_MAX_BLOCK_VALUES], flip = attempt->flip;
  int shift = attempt->shift;
  widen(dims, attempt, &attempt->draft, shift, ranked);
  decode_ranked(dims, ranked, integers);
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    word low = block->middles[i] - usable_radius(block->radii[i], shift);
    word error = as_error(integers[i] - low, shift) - attempt->aim.allowed.at[i];
    attempt->draft.errors.at[i] = (uint16_t)flipped(error, flip);
  }
}

/* True if it has replaced `best` with a shorter block, which it has decoded. */
ZEST_INLINE bool finish_attempt(unsigned dims, const intervals *block, step_attempt *attempt,
                                coded_block *best) {
  word ranked[ZEST_MAX_BLOCK_VALUES];
  int uncoded = WIDTH - (int)attempt->planes, other_bits = (int)attempt->planes;
  find_stairs(dims, &attempt->draft.numbers, &attempt->draft.stairs);
  if (attempt->has_bases) {
    widen(dims, attempt, &attempt->draft, uncoded, ranked);
    other_bits = (int)cost_of(dims, ranked, attempt->planes).bits - (int)attempt->draft.stairs.bits;
  }
  if (!trim_to(dims, &attempt->aim, &attempt->draft, (int)best->cost.bits - 1 - other_bits)) {
    return false;
  }
  set_errors(dims, block, attempt);
  step_draft kept;
  if (!refine(dims, &attempt->aim, &attempt->draft, &kept)) {
    return false;
  }
  widen(dims, attempt, &kept, uncoded, ranked);
  block_cost cost = cost_of(dims, ranked, attempt->planes);
  if (cost.bits >= best->cost.bits || !decodes_within(dims, block, ranked, attempt->exponent)) {
    return false;
  }
  best->exponent = attempt->exponent;
  best->cost = cost;
  memcpy(best->ranked, ranked, zest_block_values(dims) * sizeof *ranked);
  return true;
}

#endif
