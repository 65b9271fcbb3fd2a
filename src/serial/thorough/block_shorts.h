/* A 16-bit number for each value or each coefficient of one block. */
#ifndef ZEST_SERIAL_THOROUGH_BLOCK_SHORTS_H
#define ZEST_SERIAL_THOROUGH_BLOCK_SHORTS_H

#include "codec/plain_transform.h"
#include "serial/thorough/shorts.h"

/* A small block leaves lanes spare, which must have no bearing on the search. */
typedef union block_shorts {
  shorts vectors[ZEST_MAX_BLOCK_VALUES / SHORTS];
  uint16_t at[ZEST_MAX_BLOCK_VALUES];
} block_shorts;

/* As a price or a score, what is never chosen. */
enum { NEVER = 0xffff };

ZEST_INLINE unsigned vectors_for(unsigned count) { return (count + SHORTS - 1) / SHORTS; }
ZEST_INLINE unsigned block_vectors(unsigned dims) { return vectors_for(zest_block_values(dims)); }

#if defined(ZEST_NO_UNROLLING)
#define EACH_VECTOR(v, dims) for (unsigned(v) = 0; (v) < block_vectors(dims); (v)++)
#else
#define EACH_VECTOR(v, dims)                                                                       \
  _Pragma("GCC unroll 4") for (unsigned(v) = 0; (v) < block_vectors(dims); (v)++)
#endif

ZEST_INLINE void fill_shorts(unsigned dims, block_shorts *numbers, unsigned value) {
  EACH_VECTOR(v, dims) { numbers->vectors[v] = all_shorts(value); }
}

/* A whole vector is stored, since loading one after a narrower store would stall. */
ZEST_INLINE void add_at(block_shorts *numbers, unsigned index, unsigned amount) {
  numbers->vectors[index / SHORTS] +=
      (shorts)(lane_ranks(0) == all_shorts(index % SHORTS)) & all_shorts(amount);
}

/* The first index that holds `least`, which is below NEVER and the least in these vectors. */
ZEST_INLINE unsigned index_of_least(const block_shorts *numbers, unsigned vectors, unsigned least) {
  unsigned index = 0;
  for (unsigned v = vectors; v--;) {
    uint32_t lanes = lanes_above(all_shorts(least + 1), numbers->vectors[v]);
    index = lanes ? v * SHORTS + __builtin_ctz(lanes) : index;
  }
  return index;
}

#endif
