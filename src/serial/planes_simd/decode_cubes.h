/* The plane decoder with one 3D block in each 64-bit lane, for when every block's start is known.
 *
 * A block's searches, laid end to end, are one word with its ones doubled: each coefficient's bit
 * in the plane where it becomes known. So the lanes only measure each search and append it, and
 * undo the doubling once. A lane stops before its last search, which the last coefficient or the
 * budget cuts short; after that a block is verbatim, and is copied on its own. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_CUBES_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_CUBES_H

#include "serial/planes/decode.h"
#include "serial/planes_simd/decode_tails.h"
#include "serial/transform/plane_strings.h"

enum {
  LAST_COEFFICIENT = 63,
  LINES_AHEAD = 4,  /* of the cache, asked for with each plane */
  SEARCH_REACH = 62 /* the bits that a word shows after a search's first */
};

#define ONE_PLANE ((word)1 << 32)

typedef struct cube_lanes {
  vector place; /* the plane times ONE_PLANE, plus its first bit */
  vector limit; /* of both halves of that */
  vector search;
  vector stop;
  window searches; /* each without its last 0 */
  vector searched; /* their bits */
  vector block_start;
  vector firsts; /* the bit with which each coefficient but the last becomes known */
  plane_start planes[MOST_PLANES + 3];
} cube_lanes;

ZEST_INLINE vector low_half(vector place) { return place & (ONE_PLANE - 1); }

ZEST_INLINE vector load_search(const uint8_t *bytes, cube_lanes *in, size_t plane) {
  uintptr_t places[LANES];
  UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
    uint32_t bit;
    memcpy(&bit, (const word *)&in->place + lane, sizeof bit);
    places[lane] = bit / 8;
  }
  vector words[PART_WORDS];
  gather_words(places, (uintptr_t)bytes, words);
  window next = shift_window((window){words[0], words[1]}, in->place & constant(7));
  in->planes[plane].bits = next.low;
  return shift_window(next, in->planes[plane].known).low;
}

/* A search with no end in sight gets a length that passes the last coefficient. */
ZEST_INLINE void append_search(cube_lanes *in, vector search) {
  vector stops = mark_search(search) & ~search;
  in->stop = stops & -stops;
  in->search = search & (in->stop - 1);
  window raised = raise_word(in->search, in->searched);
  in->searches = (window){in->searches.low | raised.low, in->searches.high | raised.high};
}

/* Returns the lanes that move on. The others append the same search again, which does no harm. */
ZEST_INLINE lane_choice pass_search(cube_lanes *in, size_t plane) {
  vector known = in->planes[plane].known, length = place_of_bit(in->stop);
  vector found = length - (count_lane_ones(in->search, WIDTH) >> 1);
  vector step = known + length + constant(ONE_PLANE + 1);
  lane_choice moves =
      halves_are_within(in->place + step, in->limit, known + found, constant(LAST_COEFFICIENT));
  in->searched = add_in_chosen(moves, in->searched, length);
  in->planes[plane + 1].known = add_in_chosen(moves, known, found);
  in->place = add_in_chosen(moves, in->place, step);
  return moves;
}

/* Returns the plane after the last that any lane has looked at. The vectors take each half in turn,
 * since a whole step is too long a chain for the processor to overlap it with the next. */
ZEST_INLINE size_t pass_searches(bundle_input *input, cube_lanes *lanes, size_t vectors,
                                 size_t plane) {
  for (bool going = true; going; plane++) {
    ZEST_ASSERT(plane <= MOST_PLANES);
    UNROLLED for (unsigned line = 0; line < LINES_AHEAD; line++) { prefetch_step(input); }
    for (cube_lanes *in = lanes; in < lanes + vectors; in++) {
      append_search(in, load_search(input->bytes, in, plane));
    }
    lane_choice moved = {0};
    for (cube_lanes *in = lanes; in < lanes + vectors; in++) {
      moved |= pass_search(in, plane);
    }
    going = any_chosen(moved);
  }
  return plane;
}

/* What the budget leaves for the plane at which each lane has stopped. */
ZEST_INLINE vector left_in_plane(const cube_lanes *in) {
  return (low_half(in->limit) - low_half(in->place)) & is_less(in->place >> 32, in->limit >> 32);
}

/* Keeps the first of each pair of ones, with a 1 in place of all that lies beyond the budget. If
 * the decoder is searching there, that is the 1 which the format implies; otherwise it is second in
 * a pair. */
ZEST_INLINE void unpair_searches(cube_lanes *in, vector known) {
  vector end = in->searched + 1 + at_least_zero(left_in_plane(in) - known);
  window searches = in->searches;
  /* The first test follows a coefficient before the first. */
  searches = (window){searches.low + searches.low + 1,
                      searches.high + searches.high + (searches.low >> (WIDTH - 1))};
  vector high_end = end - WIDTH;
  vector low = keep_low(searches.low, end) | shift_up(splat(1), end);
  vector high = keep_low(searches.high, at_least_zero(high_end)) | shift_up(splat(1), high_end);
  low &= mark_pairs(low);
  high &= ~(low >> (WIDTH - 1));
  high &= mark_pairs(high);
  in->searches = (window){low, high};
}

/* Finds each coefficient's first bit. As in pass_searches, the vectors take each part in turn. */
ZEST_INLINE void undo_doubling(cube_lanes *lanes, size_t vectors, size_t last_plane) {
  EACH_VECTOR(v, vectors) { unpair_searches(&lanes[v], lanes[v].planes[last_plane].known); }
  EACH_VECTOR(v, vectors) { lanes[v].firsts = drop_lane_followers(lanes[v].searches.low) >> 1; }
  EACH_VECTOR(v, vectors) {
    window ones = lanes[v].searches;
    lanes[v].firsts |=
        shift_up(drop_lane_followers(ones.high), WIDTH - count_lane_ones(ones.low, WIDTH)) >> 1;
  }
}

/* Settles the plane at which each lane has stopped. `too_long` gets a bit for each block with a
 * search beyond the reach. */
ZEST_INLINE void end_searches(const cube_lanes *in, const plane_start *last, size_t first,
                              zest_bundle *bundle, block_tails *tails, uint32_t *too_long) {
  vector plane = in->place >> 32, planes = in->limit >> 32, bit = low_half(in->place);
  vector left = left_in_plane(in), room = left - last->known - 1;
  vector found = in->firsts & shift_up(splat(-1), last->known);
  vector length = LAST_COEFFICIENT - last->known + count_lane_ones(found, WIDTH);
  vector complete = ~is_less(room, length), used = lesser(left, last->known + 1 + length);
  vector bits =
      keep_low(last->bits, lesser(last->known, left)) | found | complete << LAST_COEFFICIENT;
  vector verbatim = lesser(left - used, (planes - plane - 1) * WIDTH) & complete;
  note_tails(tails, first, bits, plane, bit + used, verbatim);
  *too_long |= lane_flags(is_less(splat(SEARCH_REACH), lesser(room, length))) << first;
  store_lanes(bundle->planes + first, lesser(planes, plane + 1 + (verbatim + WIDTH - 1) / WIDTH));
  store_lanes(bundle->bits + first, bit + used + verbatim - in->block_start);
}

/* Right for the planes that each lane has passed. */
ZEST_INLINE void store_searched(const plane_start *planes, size_t count, vector firsts,
                                size_t pitch, uint8_t *strings) {
  vector unknown = splat(-1);
  for (size_t plane = 0; plane < count; plane += PART_WORDS) {
    vector words[PART_WORDS];
    UNROLLED for (size_t i = 0; i < PART_WORDS; i++) {
      vector still_unknown = shift_up(splat(-1), planes[plane + i + 1].known);
      words[i] = select_bits(unknown, firsts & ~still_unknown, planes[plane + i].bits);
      unknown = still_unknown;
    }
    store_strings(words, PART_WORDS, pitch, strings + plane * sizeof(word));
  }
}

static __attribute__((noinline)) void decode_alone(const zest_coding *shared, const uint8_t *bytes,
                                                   uint64_t start, uint64_t end, size_t block,
                                                   zest_bundle *bundle) {
  zest_coding coding = *shared;
  uint8_t string[MOST_PLANES * sizeof(word) + sizeof(word)] = {0};
  size_t pitch = zest_block_bytes(3, coding.width);
  coding.maxbits = (uint32_t)(end - start);
  block_summary summary =
      get_block((block_reader){.bytes = bytes, .bit = start, .stores = true}, &coding, 3, string);
  memcpy(bundle->strings + block * pitch, string, pitch);
  bundle->planes[block] = summary.planes;
  bundle->bits[block] = summary.bits;
}

ZEST_INLINE void decode_cubes(const zest_coding *shared, const zest_input *input,
                              const zest_claims *claims, zest_bundle *bundle, unsigned blocks) {
  const zest_coding coding = *shared;
  size_t vectors = (blocks + LANES - 1) / LANES, pitch = zest_block_bytes(3, coding.width);
  bundle_input from = open_bundle(&coding, input, claims, blocks);
  cube_lanes lanes[MOST_VECTORS];
  lane_headers_read headers[MOST_VECTORS];
  vector next = {0};
  for (size_t v = 0; v < vectors; v++) {
    headers[v] = read_headers(&coding, 3, &from, claims, v * LANES, blocks, bundle);
    next |= ends_of_empty(&headers[v]);
  }
  size_t empty = empty_in_all_lanes(next);
  for (size_t v = 0; v < vectors; v++) {
    cube_lanes *in = &lanes[v];
    vector end = headers[v].end, planes = headers[v].planes;
    in->block_start = headers[v].start;
    /* No encoder writes an exponent with no planes after it, so that takes the whole budget. */
    vector left = at_least_zero(headers[v].left - empty) & (vector)(planes != 0);
    vector bit = select_bits(headers[v].coded, end - left, in->block_start + 1);
    in->place = lesser(planes, splat(empty)) << 32 | bit;
    in->limit = planes << 32 | end;
    in->searches = (window){{0}, {0}};
    in->searched = in->planes[empty].known = splat(0);
    for (size_t plane = 0; plane < empty; plane++) {
      in->planes[plane].known = in->planes[plane].bits = constant(0);
    }
  }
  size_t end = pass_searches(&from, lanes, vectors, empty);
  block_tails tails;
  tails.verbatim = 0;
  uint32_t too_long = 0;
  undo_doubling(lanes, vectors, end - 1);
  for (size_t v = 0; v < vectors; v++) {
    end_searches(&lanes[v], &lanes[v].planes[end - 1], v * LANES, bundle, &tails, &too_long);
  }
  for (size_t v = 0; v < vectors; v++) {
    store_searched(lanes[v].planes, end - 1, lanes[v].firsts, pitch,
                   bundle->strings + v * LANES * pitch);
  }
  copy_tails(from.bytes, &tails, vectors * LANES, WIDTH, pitch, !claims, bundle);
  for (uint32_t alone = too_long; alone; alone &= alone - 1) {
    size_t block = __builtin_ctz(alone), v = block / LANES;
    decode_alone(shared, from.bytes, lanes[v].block_start[block % LANES],
                 headers[v].end[block % LANES], block, bundle);
  }
}

#endif
