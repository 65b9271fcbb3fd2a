/* One plane of a 2D or 3D block in each lane, in steps that several vectors take in turn. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_PLANE_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_PLANE_H

#include "serial/planes/decode_planes.h"
#include "serial/simd/bitwise.h"

typedef struct decoding_lanes {
  vector end;   /* of the block */
  vector left;  /* bits of its budget */
  vector known; /* one short of all stands for all, since such planes are verbatim too */
  vector coded; /* lanes whose block is more than a single 0 */
  vector planes;
  vector unused; /* of the budget, once the last plane has been read */
  window next;
  vector rest;   /* the search, after its first bit, and then its ones */
  vector length; /* of the search after its first bit; only in 3D */
} decoding_lanes;

/* The bits of a search that a step looks at. In 2D that is all of it. */
ZEST_INLINE unsigned search_reach(unsigned values) { return values < 64 ? 2 * values - 2 : 55; }

/* A 1 is put where the budget or the reach ends. If the decoder is searching there, that is the 1
 * which the format implies; otherwise it is second in a pair and has no effect. */
ZEST_INLINE vector open_plane(decoding_lanes *in, unsigned values) {
  vector bits = keep_low(in->next.low, in->left), skipped = in->known + 1;
  vector room = lesser(in->left - skipped, constant(search_reach(values)));
  vector rest = values < 64 ? shift_down(bits, skipped) : shift_window(in->next, skipped).low;
  vector end = shift_up(constant(1), room), odd = constant((word)ODD_BITS);
  rest = values == 16 ? rest | end : (rest & (end - 1)) | end;
  vector marks = (((rest + rest) | odd) - rest) ^ odd;
  vector wanted = -(shift_down(bits, in->known) & constant(1)), stops = marks & ~rest;
  in->rest = marks & rest & (stops - 1) & wanted;
  if (values == 64) {
    in->length = low_mask_length((stops ^ (stops - 1)) & wanted);
  }
  return keep_low(bits, in->known);
}

/* Takes over for lanes whose search is longer than the reach. */
static __attribute__((noinline)) void finish_long_searches(const uint8_t *bytes, vector lanes,
                                                           const decoding_lanes *in, vector *plane,
                                                           vector *used, vector *reach) {
  for (unsigned lane = 0; lane < LANES; lane++) {
    if (lanes[lane]) {
      uint64_t start = in->end[lane] - in->left[lane];
      block_reader reader = {bytes, start + in->known[lane], in->end[lane], .stores = true};
      uint8_t found[16] = {0};
      (*reach)[lane] = (word)get_search(&reader, found, 0, in->known[lane], 64);
      (*used)[lane] = (word)(reader.bit - start);
      (*plane)[lane] = (word)load_word(found);
    }
  }
}

/* Returns the plane's bits from the known coefficients up. */
ZEST_INLINE vector close_plane(const uint8_t *bytes, decoding_lanes *in, unsigned values) {
  vector found = in->rest, last = shift_down(constant((word)1 << (values - 1)), in->known);
  vector complete = is_less(last - 1, found), before_last = found & (last - 1);
  vector ones = count_lane_ones(before_last, values), length = in->length, reach;
  vector plane = shift_up(before_last | (last & complete), in->known);
  if (values < 64) {
    reach = in->known + lane_bit_length(before_last);
  } else {
    reach = in->known + length - ones;
  }
  reach = select_bits(complete, constant(values - 1), reach);
  vector used = reach + ones + 1;
  if (values == 64) {
    vector unfinished = is_less(constant(search_reach(values)), length) & ~complete &
                        is_less(in->known + constant(1 + search_reach(values)), in->left);
    if (UNLIKELY(any_bit(unfinished))) {
      vector changed[3] = {plane, used, reach};
      finish_long_searches(bytes, unfinished, in, &changed[0], &changed[1], &changed[2]);
      plane = changed[0], used = changed[1], reach = changed[2];
    }
    reach = lesser(reach, constant(values - 1));
  } else {
    in->next = shift_window(in->next, used);
  }
  in->known = reach;
  in->left = at_least_zero(in->left - used);
  return plane;
}

#endif
