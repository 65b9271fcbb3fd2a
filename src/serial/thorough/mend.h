/* Mending: moving coefficients under the stairs, a step at a time, until every error is allowed.
 * Each move is the best of all, as judged by the few values that are near their limits. */
#ifndef ZEST_SERIAL_THOROUGH_MEND_H
#define ZEST_SERIAL_THOROUGH_MEND_H

#include "serial/thorough/draft.h"

/* A move's score is the sum of the squares by which errors would pass a mark, where a square step
 * is 64. The mark lies inside the limit, so that mending one value does not bring others to it. */
enum {
  MARK_INSIDE = STEP / 2,
  NEAR_MARK = STEP, /* few moves add more to an error */
  MOST_OVER = 10 * STEP,
  BASE_SCORE = 1024, /* leaves room for moves that gain in other ways */
  SCORE_OF_A_BIT = 10,
  DRIFT_SHIFT = 3 /* a move away from an ideal that is a step off scores 32 */
};

typedef struct near_values {
  uint64_t places[ZEST_MAX_BLOCK_VALUES / 64];
  block_shorts heights; /* over the mark, as scores, plus ZEST_SCORE_ZERO */
  block_shorts signs;
} near_values;

ZEST_INLINE unsigned place_words(unsigned dims) { return (zest_block_values(dims) + 63) / 64; }

ZEST_INLINE void find_near_values(unsigned dims, const step_aim *aim, const step_draft *draft,
                                  near_values *near) {
  memset(near->places, 0, sizeof near->places);
  EACH_VECTOR(v, dims) {
    shorts errors = draft->errors.vectors[v];
    shorts over =
        excess(magnitudes(errors) + all_shorts(MARK_INSIDE + NEAR_MARK), aim->allowed.vectors[v]);
    near->places[v * SHORTS / 64] |= (uint64_t)lanes_above(over, all_shorts(0)) << v * SHORTS % 64;
    near->heights.vectors[v] =
        ((least_shorts(over, all_shorts(MOST_OVER)) - all_shorts(NEAR_MARK)) << ZEST_SCORE_BITS) +
        all_shorts(ZEST_SCORE_ZERO);
    near->signs.vectors[v] = shift_signed(errors, 15);
  }
}

/* What a step up or down scores apart from the near values: for the bit that touching the stairs
 * takes, and for drifting from the ideal, which stands for all other values. */
ZEST_INLINE shorts own_scores(const step_aim *aim, const step_draft *draft, unsigned v, bool up) {
  shorts numbers = draft->numbers.vectors[v], paid = draft->stairs.paid.vectors[v];
  shorts digits = digits_of(up ? numbers + 1 : numbers - 1);
  shorts bits = (shorts)(digits_of(numbers) > paid >> 1) - (shorts)(digits > paid >> 1);
  shorts drift = shift_signed(residuals(aim, draft, v), DRIFT_SHIFT);
  return (BASE_SCORE + (up ? drift : -drift) + bits * all_shorts(SCORE_OF_A_BIT)) |
         (shorts)(digits > paid);
}

typedef struct moves {
  block_shorts scores; /* of the better direction */
  block_shorts steps;
} moves;

/* As many vectors of coefficients as stay in registers. */
enum { GROUP = VECTOR_BYTES == 64 ? 2 : 4 };

ZEST_INLINE unsigned group_vectors(unsigned dims) {
  return (unsigned)zest_min(block_vectors(dims), GROUP);
}

ZEST_INLINE void score_group(unsigned dims, const step_aim *aim, const step_draft *draft,
                             const near_values *near, unsigned first, moves *found) {
  shorts up[GROUP], down[GROUP];
  UNROLLED for (unsigned v = 0; v < group_vectors(dims); v++) {
    up[v] = own_scores(aim, draft, first + v, true);
    down[v] = own_scores(aim, draft, first + v, false);
  }
  ROLLED for (unsigned w = 0; w < place_words(dims); w++) {
    for (uint64_t left = near->places[w]; left; left &= left - 1) {
      unsigned place = 64 * w + __builtin_ctzll(left);
      const uint16_t *row = aim->basis.by_place + place * zest_basis_pitch(dims) + first * SHORTS;
      shorts height = all_shorts(near->heights.at[place]), sign = all_shorts(near->signs.at[place]);
      UNROLLED for (unsigned v = 0; v < group_vectors(dims); v++) {
        /* Both terms carry ZEST_SCORE_ZERO, so inverting the bits negates them. */
        shorts outward = load_shorts(row + v * SHORTS) ^ sign;
        up[v] = saturated_sum(up[v], upper_squares(excess(outward, ~height)));
        down[v] = saturated_sum(down[v], upper_squares(excess(height, outward)));
      }
    }
  }
  UNROLLED for (unsigned v = 0; v < group_vectors(dims); v++) {
    found->scores.vectors[first + v] = least_shorts(up[v], down[v]);
    found->steps.vectors[first + v] = (shorts)(up[v] >= down[v]) | 1;
  }
}

/* About the most. With more coefficients to choose from, the best move is better. */
ZEST_INLINE unsigned score_a_move_mends(unsigned dims) { return dims < 4 ? 24 : 128; }

/* For a draft that does not fit. The coefficient `held` stays, and so does the one that moved last,
 * so that a bad move is not simply undone. Leaves the stairs as they were. */
ZEST_INLINE bool mend(unsigned dims, const step_aim *aim, step_draft *draft, unsigned held,
                      unsigned most_moves) {
  unsigned vectors = group_vectors(dims), last = held;
  while (vectors < block_vectors(dims) && draft->stairs.paid.vectors[vectors][0]) {
    vectors += group_vectors(dims);
  }
  for (unsigned left = most_moves; left; left--) {
    near_values near;
    moves found;
    find_near_values(dims, aim, draft, &near);
    shorts least = all_shorts(NEVER);
    ROLLED for (unsigned first = 0; first < vectors; first += group_vectors(dims)) {
      score_group(dims, aim, draft, &near, first, &found);
      UNROLLED for (unsigned g = 0; g < group_vectors(dims); g++) {
        unsigned v = first + g;
        found.scores.vectors[v] |= (shorts)(lane_ranks(v) == all_shorts(held)) |
                                   (shorts)(lane_ranks(v) == all_shorts(last));
        least = least_shorts(least, found.scores.vectors[v]);
      }
    }
    unsigned score = least_lane(least);
    if (score > BASE_SCORE + score_a_move_mends(dims) * left) {
      return false;
    }
    last = index_of_least(&found.scores, vectors, score);
    move_coefficient(dims, aim, draft, last, found.steps.at[last]);
    if (draft_fits(dims, aim, draft)) {
      return true;
    }
  }
  return false;
}

#endif
