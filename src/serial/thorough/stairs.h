/* What a block costs, with no coding.
 *
 * A coefficient takes a bit in every plane from the first in which it or a later one has a 1. So
 * the lengths that are paid for form *stairs*, which descend in the stream's order. Under them a
 * coefficient can change for nothing. One that touches them takes a bit more, for the search. The
 * last of a stair is its *corner*: shortening it takes the stair back to the one before that
 * touches. */
#ifndef ZEST_SERIAL_THOROUGH_STAIRS_H
#define ZEST_SERIAL_THOROUGH_STAIRS_H

#include "serial/thorough/block_shorts.h"

typedef struct stairs {
  unsigned bits;       /* beyond those of a block whose planes are empty */
  block_shorts paid;   /* a mask of each coefficient's digits */
  block_shorts shares; /* about 2^16 over the bits that shortening each would save */
} stairs;

enum { WHOLE_SHARE = 0xffff };

ZEST_INLINE shorts digits_of(shorts numbers) {
  return ZEST_TO_NEGABINARY(numbers, all_shorts((uint16_t)ZEST_NEGABINARY_MASK));
}

ZEST_INLINE shorts fill_lower_digits(shorts digits) {
  digits |= digits >> 1;
  digits |= digits >> 2;
  digits |= digits >> 4;
  return digits | digits >> 8;
}

/* Three lines that follow 2^16 / (gap + 1), for a corner that is `gap` after a touching one. */
ZEST_INLINE shorts corner_shares(shorts gaps) {
  gaps = least_shorts(gaps, all_shorts(24));
  shorts steep = excess(all_shorts(43690), least_shorts(gaps, all_shorts(4)) * 10922);
  shorts middle = excess(all_shorts(23000), gaps * 2300);
  return greatest_shorts(steep, greatest_shorts(middle, 10000 - gaps * 320));
}

ZEST_INLINE void find_stairs(unsigned dims, const block_shorts *numbers, stairs *found) {
  unsigned count = zest_block_values(dims);
  block_shorts touching, corners;
  shorts later = {0}, bits = {0}, earlier = {0};
  EACH_VECTOR(from_end, dims) {
    unsigned v = block_vectors(dims) - 1 - from_end;
    shorts digits = digits_of(numbers->vectors[v]), own = fill_lower_digits(digits);
    shorts after = union_of_later(own, count) | later, paid = after | own;
    later = all_shorts(paid[0]);
    found->paid.vectors[v] = paid;
    touching.vectors[v] = (shorts)(own > after >> 1);
    corners.vectors[v] = (shorts)(own > after);
    /* The last coefficient's first 1 is implied, and no search follows it. */
    bits +=
        (count_ones(paid) - touching.vectors[v]) & (shorts)(lane_ranks(v) != all_shorts(count - 1));
  }
  EACH_VECTOR(v, dims) {
    shorts ends = lane_ranks(v) + 1, marks = ends & touching.vectors[v];
    shorts before = greatest_shorts(greatest_of_earlier(marks, count), earlier);
    earlier = all_shorts(greatest_shorts(before, marks)[SHORTS - 1]);
    found->shares.vectors[v] = corner_shares(ends - before) | ~corners.vectors[v];
  }
  found->bits = sum_of_lanes(bits);
}

#endif
