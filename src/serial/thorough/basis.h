/* The inverse transform as a matrix: what one step of a coefficient adds to each value. */
#ifndef ZEST_SERIAL_THOROUGH_BASIS_H
#define ZEST_SERIAL_THOROUGH_BASIS_H

#include "codec/inline.h"

enum {
  /* A step is 2^ZEST_ERROR_BITS in errors, where every entry is exact even in 4D. */
  ZEST_ERROR_BITS = 8,
  /* Scores have this many bits more, so that the upper half of a square still tells moves apart. */
  ZEST_SCORE_BITS = 3,
  ZEST_SCORE_ZERO = 0x8000
};

typedef struct zest_basis {
  const uint16_t *by_rank;  /* a row for each coefficient, in the stream's order; as errors */
  const uint16_t *by_place; /* a row for each value; as scores, plus ZEST_SCORE_ZERO */
} zest_basis;

/* Rows are padded to the widest vector. */
ZEST_INLINE size_t zest_basis_pitch(unsigned dims) { return dims < 3 ? 32 : 1U << 2 * dims; }

/* Any thread may call it. The first call fills the tables. */
zest_basis zest_basis_for(unsigned dims);

#endif
