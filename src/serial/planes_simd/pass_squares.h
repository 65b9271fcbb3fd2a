/* Finds the way through a 2D block in each 32-bit lane, for the decoder and the walk. A lane only
 * measures each search, and stops before its last plane with one: that which the last coefficient
 * or the budget may cut short, and which decode_plane.h reads. */
#ifndef ZEST_SERIAL_PLANES_SIMD_PASS_SQUARES_H
#define ZEST_SERIAL_PLANES_SIMD_PASS_SQUARES_H

#include "serial/planes_simd/decode_headers.h"
#include "serial/planes_simd/decode_plane.h"

ZEST_INLINE vector place_of_lowest(vector bits) { return lane_bit_length(bits & -bits) - 1; }

/* In smooth data a block opens with empty planes, then one that finds only the first coefficient,
 * and then many that are its bit and a 0. These need no search. */
typedef struct opening {
  vector empty;  /* planes */
  vector planes; /* with those */
  vector pairs;  /* bit 2p is that of plane p, after the one that found the coefficient */
} opening;

/* `bits` follow the header. A block's last plane is never part of its opening. */
ZEST_INLINE opening read_opening(vector bits, vector planes) {
  enum { FINDS_THE_FIRST = 3, MOST_PAIRED = 14 };
  vector empty = place_of_lowest(bits | constant(1 << MOST_EMPTY)), rest = shift_down(bits, empty);
  vector pairs = shift_up(rest >> 3, 2 * empty + 2);
  vector paired = place_of_lowest((pairs & (word)ODD_BITS) | 2 << 2 * MOST_PAIRED) >> 1;
  paired &= (vector)((rest & 7) == FINDS_THE_FIRST);
  return (opening){empty, lesser(most_of(empty, paired), at_least_zero(planes - 1)), pairs};
}

/* Loading is a long wait, so each load serves several planes. Any n planes take at most 16 (n + 1)
 * bits, less one. */
enum { WINDOW_PLANES = 4, WINDOW_WORDS = 3 };

typedef struct square_lanes {
  vector bit;
  vector known;
  vector later;              /* planes after this one */
  vector next[WINDOW_WORDS]; /* the stream from `bit` on */
  vector ones;               /* of this plane's search, each followed by a 0 */
  vector length;
} square_lanes;

/* Passes `skipped` planes of the opening of blocks whose planes start at `bit`. */
ZEST_INLINE void enter_planes(square_lanes *in, const opening *opened, vector bit, vector planes,
                              vector skipped) {
  vector found = is_less(opened->empty, skipped);
  in->bit = bit + skipped + ((skipped - opened->empty + 1) & found);
  in->known = -found;
  in->later = planes - skipped - 1;
}

ZEST_INLINE void shift_next(square_lanes *in, vector count) {
  window upper = shift_window((window){in->next[1], in->next[2]}, count);
  in->next[0] = shift_window((window){in->next[0], in->next[1]}, count).low;
  in->next[1] = upper.low;
  in->next[2] = upper.high;
}

ZEST_INLINE void load_window(const uint8_t *bytes, square_lanes *in) {
  lane_words spilled;
  const word *bytes_in = spill_lanes(in->bit / 8, &spilled);
  uintptr_t places[LANES];
  UNROLLED for (size_t lane = 0; lane < LANES; lane++) { places[lane] = bytes_in[lane]; }
  vector words[PART_WORDS];
  gather_words(places, (uintptr_t)bytes, words);
  UNROLLED for (size_t i = 0; i < WINDOW_WORDS; i++) { in->next[i] = words[i]; }
  shift_next(in, in->bit & constant(7));
}

/* A search with no end in sight gets a length that passes the last coefficient. */
ZEST_INLINE void measure_search(square_lanes *in) {
  vector search = shift_down(in->next[0], in->known);
  vector marks = mark_search(search);
  vector stops = (marks & ~search) | constant(1 << LONGEST_SEARCH), stop = stops & -stops;
  in->ones = marks & (stop - 1);
  in->length = lane_bit_length(stop);
}

/* Returns the lanes that move on, which none does beyond `end`, if there is one. `going` gains the
 * lanes that may move again. */
ZEST_INLINE vector pass_plane(square_lanes *in, const vector *end, vector *going) {
  vector used = in->known + in->length;
  vector known = used - count_lane_ones(in->ones, WIDTH) - 1;
  vector moves = is_less(known, constant(PLANE_VALUES - 1)) & is_less(splat(0), in->later);
  if (end) {
    moves &= ~is_less(*end, in->bit + used);
  }
  used &= moves;
  in->bit += used;
  in->known = most_of(in->known, known & moves);
  in->later += moves;
  *going |= in->later & moves;
  shift_next(in, used);
  return moves;
}

#endif
