/* The lengths of 2D blocks of floating-point values, one in each 32-bit lane. Lengths are free, so
 * the lanes need not be at the same plane. */
#ifndef ZEST_SERIAL_PLANES_SIMD_MEASURE_SQUARES_H
#define ZEST_SERIAL_PLANES_SIMD_MEASURE_SQUARES_H

#include "serial/planes_simd/pass_squares.h"

ZEST_INLINE void open_squares(const zest_coding *coding, square_lanes *in) {
  unsigned header = zest_block_header_bits(coding);
  window next = {in->next[0], in->next[1]};
  vector start = in->bit;
  vector coded = -(next.low & 1);
  vector planes = lossy_planes(coding, 2, (next.low & ((1U << header) - 1)) >> 1) & coded;
  opening opened = read_opening(shift_window(next, splat(header)).low, planes);
  enter_planes(in, &opened, start + 1 + (coded & (header - 1)), planes, opened.planes);
}

/* Planes after the last search are verbatim. */
ZEST_INLINE vector end_of_squares(const square_lanes *in) {
  vector used = decode_plane(in->next[0], in->known, splat(2 * WIDTH)).used;
  return in->bit + ((used + in->later * PLANE_VALUES) & ~is_less(in->later, splat(0)));
}

/* False once every lane is at its last search. */
ZEST_INLINE bool pass_planes(square_lanes *lanes) {
  vector going = {0};
  EACH_VECTOR(v, MOST_VECTORS) { measure_search(&lanes[v]); }
  EACH_VECTOR(v, MOST_VECTORS) { pass_plane(&lanes[v], NULL, &going); }
  return any_bit(going);
}

ZEST_INLINE void pass_to_last_searches(const uint8_t *bytes, square_lanes *lanes) {
  for (size_t turn = 0, going = true;; going = pass_planes(lanes), turn++) {
    if (turn % WINDOW_PLANES == 0) {
      EACH_VECTOR(v, MOST_VECTORS) { load_window(bytes, &lanes[v]); }
    }
    if (!going) {
      return;
    }
  }
}

ZEST_INLINE void measure_squares(const zest_coding *shared, const uint8_t *bytes, uint32_t limit,
                                 const uint32_t *starts, uint32_t *ends) {
  const zest_coding coding = *shared;
  square_lanes lanes[MOST_VECTORS];
  EACH_VECTOR(v, MOST_VECTORS) {
    lanes[v].bit = lesser(load_lanes(starts + v * LANES), splat(limit));
    window next = peek_lanes(bytes, lanes[v].bit);
    lanes[v].next[0] = next.low;
    lanes[v].next[1] = next.high;
  }
  EACH_VECTOR(v, MOST_VECTORS) { open_squares(&coding, &lanes[v]); }
  pass_to_last_searches(bytes, lanes);
  EACH_VECTOR(v, MOST_VECTORS) { store_lanes(ends + v * LANES, end_of_squares(&lanes[v])); }
}

#endif
