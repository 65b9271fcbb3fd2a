/* The plane decoder with one block in each lane, for fixed rate, where every block's start is
 * known. All lanes go through the planes in step, with no branch on a block's own bits. A word of
 * the string is the planes that fit a lane: 8 in 1D and 2 in 2D with 32 bits, 1 in 3D with 64. */
#ifndef ZEST_SERIAL_LANES_DECODE_ACROSS_H
#define ZEST_SERIAL_LANES_DECODE_ACROSS_H

#include "serial/coder/decode_planes.h"
#include "serial/engine.h"
#include "serial/lanes/bitwise.h"
#include "serial/lanes/planes.h"

enum { MOST_VECTORS = ZEST_BATCH_BLOCKS / LANES, MOST_STRING_WORDS = 64 };

typedef struct decoding_lanes {
  vector end;   /* of the block */
  vector left;  /* bits of its budget */
  vector known; /* one short of all stands for all, since such planes are verbatim too */
  window next;
  vector rest;   /* the group, after its first bit, and then its ones */
  vector length; /* of the group after its first bit; only in 3D */
} decoding_lanes;

/* The bits of a group that a step looks at. In 1D and 2D that is all of it. */
ZEST_INLINE unsigned group_reach(unsigned values) { return values < 64 ? 2 * values - 2 : 55; }

/* A 1 is put where the budget or the reach ends. If the decoder is searching there, that is the 1
 * which the format implies; otherwise it is second in a pair and has no effect. */
ZEST_INLINE vector open_plane(decoding_lanes *in, unsigned values) {
  vector bits = keep_low(in->next.low, in->left), skipped = in->known + 1;
  vector room = lesser(in->left - skipped, constant(group_reach(values)));
  vector rest = values < 64 ? shift_down(bits, skipped) : shift_window(in->next, skipped).low;
  vector end = shift_up(constant(1), room), odd = constant((word)ODD_BITS);
  rest = values == 16 ? rest | end : (rest & (end - 1)) | end;
  vector marks = (((rest + rest) | odd) - rest) ^ odd;
  vector wanted = -(shift_down(bits, in->known) & constant(1)), stops = marks & ~rest;
  in->rest = marks & rest & (stops - 1) & wanted;
  if (values == 64) {
    in->length = count_lane_ones((stops ^ (stops - 1)) & wanted, 64);
  }
  return keep_low(bits, in->known);
}

/* Takes over for lanes whose group is longer than the reach. */
static __attribute__((noinline)) void finish_long_groups(const uint8_t *bytes, vector lanes,
                                                         const decoding_lanes *in, vector *plane,
                                                         vector *used, vector *reach) {
  for (unsigned lane = 0; lane < LANES; lane++) {
    if (lanes[lane]) {
      uint64_t start = in->end[lane] - in->left[lane];
      block_reader reader = {bytes, start + in->known[lane], in->end[lane], .stores = true};
      uint8_t found[16] = {0};
      (*reach)[lane] = (word)get_group(&reader, found, 0, in->known[lane], 64);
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
    reach = in->known + lane_bit_length(before_last, values);
  } else {

    reach = in->known + length - ones;
  }
  reach = select_bits(complete, constant(values - 1), reach);
  vector used = reach + ones + 1;
  if (values == 64) {
    vector unfinished = is_less(constant(group_reach(values)), length) & ~complete &
                        is_less(in->known + constant(1 + group_reach(values)), in->left);
    if (UNLIKELY(any_bit(unfinished))) {
      vector changed[3] = {plane, used, reach};
      finish_long_groups(bytes, unfinished, in, &changed[0], &changed[1], &changed[2]);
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

/* The lanes jump about too much for the processor to see that the stream is read in order. */
typedef struct batch_input {
  const uint8_t *bytes;
  uintptr_t ahead; /* goes over the next batch's bytes, a step for each refill */
  uintptr_t ahead_end;
} batch_input;

ZEST_INLINE void refill(batch_input *input, decoding_lanes *in) {
  __builtin_prefetch((const void *)input->ahead);
  input->ahead = zest_min(input->ahead + 64, input->ahead_end);
  in->next = peek_lanes(input->bytes, in->end - in->left);
}

/* Reads the headers and returns the number of planes that are empty in every block, or more than
 * any block has if one of them stops above the last plane. */
ZEST_INLINE unsigned start_lanes(const zest_coding *coding, unsigned dims, const zest_input *input,
                                 zest_batch *batch, unsigned blocks, decoding_lanes *lanes) {
  unsigned header = zest_block_header_bits(coding), width = coding->width;
  int shallow = zest_planes_wanted(-zest_exponent_bias(width), coding->minexp, dims);
  vector numbers, any = splat((word)1 << 20), limited = {0};
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) { numbers[lane] = lane; }
  for (unsigned first = 0; first < blocks; first += LANES, numbers += LANES, lanes++) {
    vector coded = is_less(numbers, splat(blocks)), biased = {0};
    vector start = (numbers & coded) * coding->maxbits + (word)(input->bit % 8);
    vector bits = peek_lanes(input->bytes + input->bit / 8, start).low;
    if (coding->floating) {
      coded &= -(bits & 1);
      biased = (bits & ((1U << header) - 1)) >> 1 & coded;
      limited |= is_less(biased + (word)shallow, splat(width)) & coded;
    }
    any |= bits >> header & coded;
    lanes->end = start + coding->maxbits;
    lanes->left = (coding->maxbits - header) & coded;
    lanes->known = splat(0);
    for (unsigned lane = 0; lane < LANES; lane++) {
      batch->exponent[first + lane] = (uint32_t)biased[lane];
    }
  }
  word all = 0;
  for (unsigned lane = 0; lane < LANES; lane++) {
    all |= any[lane];
  }
  return any_bit(limited) ? UINT8_MAX : (unsigned)__builtin_ctzll(all);
}

typedef vector lane_string[MOST_STRING_WORDS + 1]; /* an odd pitch spreads them over the cache */

/* Decodes from `plane` until every lane is verbatim or spent, and returns the next word. */
ZEST_INLINE unsigned decode_groups(batch_input *input, decoding_lanes *lanes, unsigned vectors,
                                   unsigned plane, unsigned planes, unsigned values,
                                   lane_string *strings) {
  unsigned word_planes = WIDTH / values, place = plane / word_planes;
  for (bool coded = true; coded && plane < planes; place++) {
    for (unsigned v = 0; v < vectors; v++) {
      refill(input, &lanes[v]);
      strings[v][place] = splat(0);
    }
    vector left, unknown;
    do {
      unsigned shift = plane++ % word_planes * values;
      left = unknown = splat(0);
      for (unsigned v = 0; v < vectors; v++) {
        strings[v][place] |= open_plane(&lanes[v], values) << shift;
      }
      for (unsigned v = 0; v < vectors; v++) {
        lanes[v].rest = drop_lane_followers(lanes[v].rest, values < 64 ? 2 * values : 64);
      }
      for (unsigned v = 0; v < vectors; v++) {
        strings[v][place] |= close_plane(input->bytes, &lanes[v], values) << shift;
        left |= lanes[v].left;
        unknown |= lesser(lanes[v].left, constant(values - 1) - lanes[v].known);
      }
    } while (plane % word_planes && any_bit(left));
    coded = any_bit(unknown);
  }
  return place;
}

/* Returns the word after the last that any lane reaches. */
ZEST_INLINE unsigned decode_verbatim(batch_input *input, decoding_lanes *lanes, unsigned vectors,
                                     unsigned place, unsigned words, lane_string *strings) {
  vector left = {0};
  for (unsigned v = 0; v < vectors; v++) {
    left |= lanes[v].left;
  }
  for (; place < words && any_bit(left); place++) {
    left = splat(0);
    for (unsigned v = 0; v < vectors; v++) {
      refill(input, &lanes[v]);
      strings[v][place] = keep_low(lanes[v].next.low, lanes[v].left);
      lanes[v].left = at_least_zero(lanes[v].left - WIDTH);
      left |= lanes[v].left;
    }
  }
  return place;
}

/* The coding is lossy with no limit on precision, and the blocks are clear of the input's end. */
ZEST_INLINE bool decode_lanes(const zest_coding *coding, unsigned dims, const zest_input *input,
                              zest_batch *batch, unsigned blocks) {
  unsigned values = zest_block_values(dims), vectors = (blocks + LANES - 1) / LANES;
  unsigned words = coding->width * values / WIDTH;
  const uint8_t *bytes = input->bytes + input->bit / 8;
  uintptr_t span = (uintptr_t)blocks * coding->maxbits / 8 + 64;
  batch_input from = {bytes, (uintptr_t)bytes + span, (uintptr_t)bytes + 2 * span};
  decoding_lanes lanes[MOST_VECTORS];
  lane_string strings[MOST_VECTORS];
  unsigned empty = start_lanes(coding, dims, input, batch, blocks, lanes);
  if (empty > coding->width) {
    return false;
  }
  for (unsigned v = 0; v < vectors; v++) {
    lanes[v].left = at_least_zero(lanes[v].left - empty);
  }
  unsigned first = empty * values / WIDTH;
  unsigned end = decode_groups(&from, lanes, vectors, empty, coding->width, values, strings);
  end = decode_verbatim(&from, lanes, vectors, end, words, strings);

  unsigned stored = dims < 3 ? words : (end + 7) / 8 * 8;
  size_t pitch = zest_block_bytes(dims, coding->width);
  for (unsigned v = 0; v < vectors; v++) {
    for (unsigned place = 0; place < first; place++) {
      strings[v][place] = constant(0);
    }
    for (unsigned place = end; place < stored; place++) {
      strings[v][place] = constant(0);
    }
    store_strings(strings[v], stored, pitch, batch->strings + v * LANES * pitch);
  }
  for (unsigned block = 0; block < ZEST_BATCH_BLOCKS; block++) {
    batch->planes[block] = stored * WIDTH / values;
  }
  return true;
}

#endif
