/* Any one plane of a 2D block in each lane. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_PLANE_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_PLANE_H

#include "serial/simd/bitwise.h"

enum { PLANE_VALUES = 16, LONGEST_SEARCH = 2 * PLANE_VALUES - 2 };

typedef struct read_plane {
  vector bits;
  vector used; /* of the stream; beyond the budget if that has cut it */
} read_plane;

/* A 1 is put where the budget or the longest search ends. If the decoder is searching there, that
 * is the 1 which the format implies; otherwise it is second in a pair and has no effect. */
ZEST_INLINE read_plane decode_plane(vector next, vector known, vector left) {
  vector bits = keep_low(next, left), room = lesser(left - known - 1, constant(LONGEST_SEARCH));
  vector rest = shift_down(bits, known + 1) | shift_up(constant(1), room), marks = mark_pairs(rest);
  vector wanted = -(shift_down(bits, known) & constant(1)), stops = marks & ~rest;
  vector found = drop_lane_followers(marks & rest & (stops - 1) & wanted);
  vector last = shift_down(constant(1 << (PLANE_VALUES - 1)), known);
  vector complete = is_less(last - 1, found), before_last = found & (last - 1);
  vector reach =
      select_bits(complete, constant(PLANE_VALUES - 1), known + lane_bit_length(before_last));
  return (read_plane){keep_low(bits, known) | shift_up(before_last | (last & complete), known),
                      reach + count_lane_ones(before_last, PLANE_VALUES) + 1};
}

#endif
