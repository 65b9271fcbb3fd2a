/* One block in words of its values' width. The loops have no branches, so they become vector code.
 * Coefficients that are *ranked* are in the stream's order. */
#ifndef ZEST_SERIAL_THOROUGH_BLOCK_WORDS_H
#define ZEST_SERIAL_THOROUGH_BLOCK_WORDS_H

#include "codec/order.h"
#include "codec/plain_transform.h"
#include "serial/simd/vector.h"

ZEST_INLINE word shift_down(word number, int bits) { return (word)((signed_word)number >> bits); }
ZEST_INLINE word halve(word number) { return shift_down(number, 1); }

ZEST_INLINE void lift_along(unsigned dims, word *block, size_t step, bool forward) {
  for (size_t start = 0; start < zest_block_values(dims); start += 4 * step) {
    for (word *p = block + start; p < block + start + step; p++) {
      word a = p[0], b = p[step], c = p[2 * step], d = p[3 * step];
      if (forward) {
        ZEST_LIFT_LOSSY(halve, a, b, c, d);
      } else {
        ZEST_UNLIFT_LOSSY(halve, a, b, c, d);
      }
      p[0] = a;
      p[step] = b;
      p[2 * step] = c;
      p[3 * step] = d;
    }
  }
}

ZEST_INLINE void lift_block(unsigned dims, word *block, bool forward) {
  UNROLLED for (unsigned done = 0; done < dims; done++) {
    lift_along(dims, block, (size_t)1 << 2 * (forward ? done : dims - 1 - done), forward);
  }
}

ZEST_INLINE void rank_block(unsigned dims, const word *block, word *ranked) {
  for (unsigned rank = 0; rank < zest_block_values(dims); rank++) {
    ranked[rank] = block[zest_order(dims, rank)];
  }
}

ZEST_INLINE void unrank_block(unsigned dims, const word *ranked, word *block) {
  for (unsigned rank = 0; rank < zest_block_values(dims); rank++) {
    block[zest_order(dims, rank)] = ranked[rank];
  }
}

ZEST_INLINE void decode_ranked(unsigned dims, const word *ranked, word *integers) {
  unrank_block(dims, ranked, integers);
  lift_block(dims, integers, false);
}

typedef struct block_cost {
  unsigned bits; /* after the block header */
  unsigned known;
} block_cost;

/* As in stairs.h, for coefficients of any length that have no ones below their planes. */
ZEST_INLINE block_cost cost_of(unsigned dims, const word *ranked, unsigned planes) {
  unsigned count = zest_block_values(dims), paid = 0;
  uint32_t lengths[ZEST_MAX_BLOCK_VALUES];
  for (unsigned first = 0; first < count; first += LANES) {
    vector some = {0};
    memcpy(&some, ranked + first, zest_min(count, LANES) * sizeof(word));
    vector zeros = leading_zeros(ZEST_TO_NEGABINARY(some, splat((word)ZEST_NEGABINARY_MASK)));
    store_lanes(lengths + first, at_least_zero(planes - zeros));
  }
  block_cost cost = {planes, count};
  while (cost.known && !lengths[cost.known - 1]) {
    cost.known--;
  }
  for (unsigned rank = cost.known; rank--;) {
    cost.bits += lengths[rank] >= paid;
    paid = lengths[rank] > paid ? lengths[rank] : paid;
    cost.bits += paid;
  }
  cost.bits -= cost.known == count ? lengths[count - 1] + 1 : 0;
  return cost;
}

#endif
