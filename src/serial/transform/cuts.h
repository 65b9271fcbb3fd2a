/* Where a budget ends, and what a decoder then gets, without coding: see codec/rate_fit.h. */
#ifndef ZEST_SERIAL_TRANSFORM_CUTS_H
#define ZEST_SERIAL_TRANSFORM_CUTS_H

#include "codec/order.h"
#include "codec/rate_fit.h"
#include "serial/common/bundle.h"
#include "serial/transform/numbers.h"

/* As zest_cut. */
typedef struct cuts {
  vector plane;
  vector served;
  vector guesses;
} cuts;

/* Multiplies each 16 bits apart, which every instruction set does quickly. */
ZEST_INLINE vector short_product(vector a, vector b) {
  typedef uint16_t shorts __attribute__((vector_size(VECTOR_BYTES)));
  return (vector)((shorts)a * (shorts)b);
}

/* As zest_cut_before. */
ZEST_INLINE cuts cuts_before(vector rank, vector length, vector excess) {
  vector each = rank + 1, below = short_product(length, each) - each + excess;
  vector bits = at_least_zero(below);
  vector plane = truncate_reals(nearest_reals(bits) / nearest_reals(each));
  vector served = each - bits + short_product(plane, each);
  return (cuts){plane, select_bits(is_less(below, splat(0)), splat(ZEST_ALL_SERVED), served),
                (vector)((excess == 0) & (length != 0))};
}

/* A pass from the last coefficient to the first. The search reaches the latest one after `zeros`
 * planes, and each adds to `saved` the bits that it takes fewer than one in every plane. */
typedef struct backtrack {
  vector zeros;
  vector saved;
} backtrack;

ZEST_INLINE backtrack pass_over(backtrack later, vector zeros) {
  return (backtrack){lesser(later.zeros, zeros), later.saved + lesser(later.zeros, zeros - 1)};
}

/* Holds, from bit 16, how far beyond the budget the coefficient is reached, then a byte each for
 * its rank and its zeros. Keys rise with ranks, and negative ones wrap to the largest numbers. */
ZEST_INLINE vector key_at(const backtrack *state, unsigned rank, vector base) {
  vector excess = short_product(state->zeros + 1, splat(rank + 1)) + state->saved - base;
  return excess << 16 | rank << 8 | state->zeros;
}

/* As zest_plain_cut, for the coefficients times 2^shift. A first pass leaves a mark after every
 * stride, and only the strides in which a budget ends are passed again. */
ZEST_INLINE cuts find_cuts(unsigned dims, int budget, const vector *block, unsigned shift,
                           vector *zeros) {
  enum { LONGEST_STRIDE = 16 };
  unsigned count = zest_block_values(dims), stride = (unsigned)zest_min(count, LONGEST_STRIDE);
  backtrack marks[MAX_VALUES / LONGEST_STRIDE + 1], state = {splat(WIDTH), {0}};
  ROLLED for (unsigned mark = count / stride; mark-- > 0;) {
    marks[mark + 1] = state;
    UNROLLED for (unsigned i = 1; i <= stride; i++) {
      unsigned rank = (mark + 1) * stride - i;
      vector own = block[zest_order(dims, rank)] << shift;
      zeros[rank] = leading_zeros(ZEST_TO_NEGABINARY(own, NEGABINARY_MASK));
      state = pass_over(state, zeros[rank]);
    }
  }
  marks[0] = state;
  vector base = state.saved + (word)budget, most = {0}, is_earlier = splat(-1);
  for (unsigned mark = count / stride; mark-- > 0 && any_bit(is_earlier);) {
    vector first = key_at(&marks[mark], mark * stride, base), is_later = is_less(first, splat(0));
    most = larger_magnitude(most, ~first);
    if (dims < 3 || any_bit(is_earlier & is_later)) {
      state = marks[mark + 1];
      UNROLLED for (unsigned i = 1; i < stride; i++) {
        unsigned rank = (mark + 1) * stride - i;
        state = pass_over(state, zeros[rank]);
        most = larger_magnitude(most, ~key_at(&state, rank, base));
      }
    }
    is_earlier = ~is_later;
  }
  state = pass_over(marks[count / stride], zeros[count - 1]);
  vector last = key_at(&state, count - 1, base);
  vector is_beyond = is_less(last, splat(0)),
         key = select_bits(is_beyond, last, ~most & UINT32_MAX);
  vector excess = key >> 16 | is_beyond << (WIDTH - 16);
  return cuts_before(key >> 8 & 0xff, WIDTH - (key & 0xff), excess);
}

/* The digits that the coefficients lose which are served. */
ZEST_INLINE vector dropped_digits(cuts cut) { return ~top_bits(WIDTH - cut.plane); }

/* The coefficients that a decoder gets. */
ZEST_INLINE void cut_short(unsigned dims, const vector *block, cuts cut, vector *received) {
  vector fine = dropped_digits(cut), coarse = fine + fine + 1, ranks = {0};
  vector guessed = (cut.served - 1) | ~cut.guesses;
  vector guess = ZEST_FROM_NEGABINARY(fine + 1, NEGABINARY_MASK);
  UNROLLED for (unsigned rank = 0; rank < zest_block_values(dims); rank++, ranks += 1) {
    size_t i = zest_order(dims, rank);
    vector dropped = select_bits(is_less(ranks, cut.served), fine, coarse);
    vector kept = select_bits(dropped, splat(NEGABINARY_MASK), block[i] + NEGABINARY_MASK);
    received[i] = select_bits((vector)(ranks == guessed), guess, kept - NEGABINARY_MASK);
  }
}

#endif
