/* Values for a block's free places that make its stairs low: least squares on the coefficients,
 * with weights that follow the stairs of the round before. The sums are rounded, so their order is
 * fixed, and products are not fused with them. */
#ifndef ZEST_SERIAL_THOROUGH_FREE_PLACES_H
#define ZEST_SERIAL_THOROUGH_FREE_PLACES_H

#include "serial/thorough/intervals.h"

enum { FILLING_ROUNDS = 2, DESCENTS_A_ROUND = 8, CORNER_WEIGHT = 4 };

typedef struct filling {
  double values[ZEST_MAX_BLOCK_VALUES];
  double coefficients[ZEST_MAX_BLOCK_VALUES];
  double weights[ZEST_MAX_BLOCK_VALUES];
} filling;

/* The forward transform with no rounding, or its transpose. */
ZEST_INLINE void transform_line(double *p, size_t step, bool transposed) {
  double a = p[0], b = p[step], c = p[2 * step], d = p[3 * step];
  if (transposed) {
    p[0] = (a - c) / 4 + (5 * b - 2 * d) / 16;
    p[step] = (a + c) / 4 + (b + 6 * d) / 16;
    p[2 * step] = (a + c) / 4 - (b + 6 * d) / 16;
    p[3 * step] = (a - c) / 4 - (5 * b - 2 * d) / 16;
  } else {
    p[0] = ((b + c) + (a + d)) / 4;
    p[step] = (5 * (a - d) + (b - c)) / 16;
    p[2 * step] = ((b + c) - (a + d)) / 4;
    p[3 * step] = (6 * (b - c) - 2 * (a - d)) / 16;
  }
}

ZEST_INLINE void transform_reals(size_t count, double *block, bool transposed) {
  UNROLLED for (size_t step = 1; step < ZEST_MAX_BLOCK_VALUES; step *= 4) {
    for (size_t start = 0; start + 4 * step <= count; start += 4 * step) {
      for (size_t i = 0; i < step; i++) {
        transform_line(block + start + i, step, transposed);
      }
    }
  }
}

/* Conjugate gradients on the weighted sum of the squared coefficients. */
static void descend(size_t count, const word *bound, filling *state) {
  double direction[ZEST_MAX_BLOCK_VALUES] = {0}, change[ZEST_MAX_BLOCK_VALUES] = {0},
         last_slope = 0;
  for (unsigned descent = 0; descent < DESCENTS_A_ROUND; descent++) {
    double slope = 0, curvature = 0;
    for (size_t i = 0; i < count; i++) {
      change[i] = state->weights[i] * state->coefficients[i];
    }
    transform_reals(count, change, true);
    for (size_t i = 0; i < count; i++) {
      change[i] = bound[i] ? 0 : change[i];
      slope += change[i] * change[i];
    }
    if (!(slope > last_slope * 0x1p-40)) {
      return;
    }
    double momentum = descent ? slope / last_slope : 0;
    last_slope = slope;
    for (size_t i = 0; i < count; i++) {
      change[i] = direction[i] = momentum * direction[i] - change[i];
    }
    transform_reals(count, change, false);
    for (size_t i = 0; i < count; i++) {
      curvature += state->weights[i] * change[i] * change[i];
    }
    double length = slope / curvature;
    for (size_t i = 0; i < count; i++) {
      state->values[i] += length * direction[i];
      state->coefficients[i] += length * change[i];
    }
  }
}

/* Sets the weights, and returns a measure of the bits: a pattern grows like its number's logarithm.
 * The first coefficient goes free, since it only lies under its own stair. */
static uint64_t weigh(unsigned dims, double negligible, filling *state) {
  double stair = negligible;
  uint64_t cost = 0;
  state->weights[0] = 0;
  for (unsigned rank = zest_block_values(dims); --rank;) {
    unsigned i = zest_order(dims, rank);
    double magnitude = __builtin_fabs(state->coefficients[i]);
    stair = magnitude > stair ? magnitude : stair;
    double inverse = 1 / (stair * stair);
    state->weights[i] = inverse * (1 + CORNER_WEIGHT * magnitude * magnitude * inverse);
    cost += zest_plain_pattern(stair, 64) >> 32;
  }
  return cost;
}

/* Within the magnitudes that the block's own exponent holds, so that no transform wraps. */
static void take_filling(size_t count, const word *bound, const filling *state, word *integers) {
  const double most = (double)((word)1 << (WIDTH - 3));
  for (size_t i = 0; i < count; i++) {
    double value = state->values[i] > -most ? state->values[i] : -most;
    integers[i] = bound[i] ? integers[i] : (word)(signed_word)(value < most ? value : most);
  }
}

/* Starts from the completion of the padding, and the mean at missing places. */
static void stand_in(unsigned dims, const intervals *block, word *integers) {
  int64_t sum = 0;
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    sum += zest_mean_term((signed_word)(integers[i] & block->bound[i]), WIDTH);
  }
  word mean = (word)zest_mean(sum, block->bound_count, WIDTH);
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    integers[i] = zest_is_missing(block->values[i], WIDTH, block->coding) ? mean : integers[i];
  }
}

static __attribute__((noinline)) void fill_free_places(unsigned dims, const intervals *block,
                                                       word *integers) {
  size_t count = zest_block_values(dims);
  filling state = {{0}, {0}, {0}};
  word narrowest = ~(word)0;
  stand_in(dims, block, integers);
  for (size_t i = 0; i < count; i++) {
    state.coefficients[i] = state.values[i] = (double)(signed_word)integers[i];
    narrowest = (word)zest_min(narrowest, block->radii[i] | ~block->bound[i]);
  }
  transform_reals(count, state.coefficients, false);
  /* About half of the step that will be chosen. */
  double negligible = (double)(narrowest >> (dims + 1)) + 1;
  uint64_t least = weigh(dims, negligible, &state);
  /* The stairs of a rough start would keep it rough, so the first round assumes smooth values. */
  for (size_t i = 1; i < count; i++) {
    state.weights[i] = 1 << 2 * (i % 4 + i / 4 % 4 + i / 16 % 4 + i / 64);
  }
  for (unsigned round = 0; round < FILLING_ROUNDS; round++) {
    descend(count, block->bound, &state);
    uint64_t cost = weigh(dims, negligible, &state);
    if (cost < least) {
      least = cost;
      take_filling(count, block->bound, &state, integers);
    }
  }
}

/* The ranked coefficients of the intervals' middles. */
ZEST_INLINE void find_ideal(unsigned dims, const intervals *block, word *ideal) {
  word integers[ZEST_MAX_BLOCK_VALUES];
  memcpy(integers, block->middles, zest_block_values(dims) * sizeof *integers);
  if (block->bound_count < zest_block_values(dims)) {
    fill_free_places(dims, block, integers);
  }
  lift_block(dims, integers, true);
  rank_block(dims, integers, ideal);
}

#endif
