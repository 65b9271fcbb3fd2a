/* A block's coefficients at one step, and the errors that they leave, in 16-bit integers. Sums may
 * wrap. That can only mislead the search, whose result is confirmed by decoding. */
#ifndef ZEST_SERIAL_THOROUGH_DRAFT_H
#define ZEST_SERIAL_THOROUGH_DRAFT_H

#include "serial/thorough/basis.h"
#include "serial/thorough/stairs.h"

enum { STEP = 1 << ZEST_ERROR_BITS };

/* What the drafts at one step aim for. */
typedef struct step_aim {
  block_shorts ideal;   /* the low bits of the unrounded coefficients, in the unit of errors */
  block_shorts allowed; /* the error at each place */
  zest_basis basis;
  int most_distortion; /* with more, a draft has little hope of being mended */
} step_aim;

typedef struct step_draft {
  block_shorts numbers; /* the coefficients in steps, in the stream's order */
  block_shorts errors;  /* from the middles of the intervals */
  stairs stairs;
} step_draft;

ZEST_INLINE void copy_draft(unsigned dims, step_draft *to, const step_draft *from) {
  to->stairs.bits = from->stairs.bits;
  EACH_VECTOR(v, dims) {
    to->numbers.vectors[v] = from->numbers.vectors[v];
    to->errors.vectors[v] = from->errors.vectors[v];
    to->stairs.paid.vectors[v] = from->stairs.paid.vectors[v];
    to->stairs.shares.vectors[v] = from->stairs.shares.vectors[v];
  }
}

ZEST_INLINE shorts residuals(const step_aim *aim, const step_draft *draft, unsigned v) {
  return (draft->numbers.vectors[v] << ZEST_ERROR_BITS) - aim->ideal.vectors[v];
}

/* A square step is STEP in distortions. */
enum { DISTORTION_SHIFT = ZEST_ERROR_BITS / 2 };

/* The sum of the squared residuals. The transform is nearly orthogonal, so this is also about the
 * mean squared error. */
ZEST_INLINE int distortion(unsigned dims, const step_aim *aim, const step_draft *draft) {
  block_shorts coarse;
  EACH_VECTOR(v, dims) {
    coarse.vectors[v] =
        shift_signed(residuals(aim, draft, v) + (1 << DISTORTION_SHIFT >> 1), DISTORTION_SHIFT);
  }
  int sum = 0;
  for (unsigned i = 0; i < zest_block_values(dims); i++) {
    sum += (int16_t)coarse.at[i] * (int16_t)coarse.at[i];
  }
  return sum;
}

/* Leaves the stairs as they were. */
ZEST_INLINE void move_coefficient(unsigned dims, const step_aim *aim, step_draft *draft,
                                  unsigned rank, unsigned steps) {
  const uint16_t *row = aim->basis.by_rank + rank * zest_basis_pitch(dims);
  add_at(&draft->numbers, rank, steps);
  EACH_VECTOR(v, dims) {
    draft->errors.vectors[v] += load_shorts(row + v * SHORTS) * all_shorts(steps);
  }
}

ZEST_INLINE bool draft_fits(unsigned dims, const step_aim *aim, const step_draft *draft) {
  shorts over = {0};
  EACH_VECTOR(v, dims) {
    over |= excess(magnitudes(draft->errors.vectors[v]), aim->allowed.vectors[v]);
  }
  return !any_bit((vector)over);
}

#endif
