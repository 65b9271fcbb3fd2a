/* The plane decoder with one 2D block in each 32-bit lane, for when every block's start is known.
 * As in decode_cubes.h, the searches are laid end to end, and their doubling is undone once. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_SQUARES_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_SQUARES_H

#include "serial/planes_simd/decode_tails.h"
#include "serial/planes_simd/pass_squares.h"
#include "serial/transform/plane_strings.h"

enum { PART_PLANES = 8 * PART_BYTES / PLANE_VALUES };

typedef struct decoded_squares {
  square_lanes at;
  lane_headers_read header;
  opening opened;
  vector searches; /* from bit 1 */
  vector searched; /* their bits */
  plane_start planes[MOST_PLANES + 1];
} decoded_squares;

ZEST_INLINE unsigned least_lane(vector numbers) {
  word least = numbers[0];
  for (unsigned lane = 1; lane < LANES; lane++) {
    least = numbers[lane] < least ? numbers[lane] : least;
  }
  return least;
}

/* Passes the planes that are in the opening of every block that has any. */
ZEST_INLINE void pass_openings(decoded_squares *in, size_t planes) {
  const lane_headers_read *header = &in->header;
  enter_planes(&in->at, &in->opened, header->end - header->left, header->planes,
               lesser(header->planes, splat(planes)));
  in->searches = in->searched = 2 * in->at.known;
  vector pairs = in->opened.pairs, until_known = in->opened.empty;
  for (size_t plane = 0; plane < planes; plane++, pairs >>= 2, until_known -= 1) {
    in->planes[plane] = (plane_start){pairs, until_known >> (WIDTH - 1)};
  }
}

ZEST_INLINE void note_search(decoded_squares *in, size_t plane) {
  in->planes[plane] = (plane_start){in->at.next[0], in->at.known};
  measure_search(&in->at);
  in->searches |= shift_up(in->at.ones, in->searched);
}

/* False once every lane is at its last search. Those that stay note the same search again, which
 * does no harm. */
ZEST_INLINE bool note_planes(decoded_squares *lanes, size_t vectors, size_t plane) {
  vector going = {0};
  ZEST_ASSERT(plane < MOST_PLANES);
  EACH_VECTOR(v, vectors) { note_search(&lanes[v], plane); }
  EACH_VECTOR(v, vectors) {
    decoded_squares *in = &lanes[v];
    in->searched += (in->at.length - 1) & pass_plane(&in->at, &in->header.end, &going);
  }
  return any_bit(going);
}

/* Returns a plane that no lane is beyond. */
ZEST_INLINE size_t note_searches(bundle_input *input, decoded_squares *lanes, size_t vectors,
                                 size_t plane) {
  for (size_t turn = 0, going = true;; going = note_planes(lanes, vectors, plane++), turn++) {
    if (turn % WINDOW_PLANES == 0) {
      EACH_VECTOR(v, vectors) {
        prefetch_step(input);
        load_window(input->bytes, &lanes[v].at);
      }
    }
    if (!going) {
      return plane;
    }
  }
}

/* Reads the plane at which each lane has stopped. */
ZEST_INLINE void end_squares(const decoded_squares *in, size_t first, zest_bundle *bundle,
                             block_tails *tails) {
  const square_lanes *at = &in->at;
  vector planes = in->header.planes, plane = planes - at->later - 1;
  vector left = (in->header.end - at->bit) & is_less(plane, planes);
  read_plane last = decode_plane(at->next[0], at->known, left);
  vector used = lesser(last.used, left);
  vector verbatim = lesser(left - used, at_least_zero(at->later) * PLANE_VALUES);
  note_tails(tails, first, last.bits, plane, at->bit + used, verbatim);
  store_lanes(bundle->planes + first,
              lesser(planes, plane + 1 + (verbatim + PLANE_VALUES - 1) / PLANE_VALUES));
  store_lanes(
      bundle->bits + first,
      select_bits(in->header.coded, at->bit + used + verbatim - in->header.start, splat(1)));
}

/* Right for the planes that each lane has passed, of the first `count`. */
ZEST_INLINE void store_passed(decoded_squares *in, size_t count, size_t pitch, uint8_t *strings) {
  vector firsts = drop_lane_followers(in->searches >> 1), unknown = splat(-1);
  in->planes[count].known = in->at.known;
  for (size_t plane = 0; plane < count; plane += PART_PLANES) {
    vector words[PART_WORDS];
    UNROLLED for (size_t i = 0; i < PART_PLANES; i++) {
      vector still_unknown = shift_up(splat(-1), in->planes[plane + i + 1].known);
      vector bits = select_bits(unknown, firsts & ~still_unknown, in->planes[plane + i].bits);
      words[i / 2] = i % 2 ? words[i / 2] | bits << PLANE_VALUES : bits;
      unknown = still_unknown;
    }
    store_strings(words, PART_WORDS, pitch, strings + plane * PLANE_VALUES / 8);
  }
}

ZEST_INLINE void decode_squares(const zest_coding *shared, const zest_input *input,
                                const zest_claims *claims, zest_bundle *bundle, unsigned blocks) {
  const zest_coding coding = *shared;
  size_t vectors = (blocks + LANES - 1) / LANES, pitch = zest_block_bytes(2, coding.width);
  bundle_input from = open_bundle(&coding, input, claims, blocks);
  decoded_squares lanes[MOST_VECTORS];
  vector shortest = splat(MOST_EMPTY);
  EACH_VECTOR(v, vectors) {
    decoded_squares *in = &lanes[v];
    in->header = read_headers(&coding, 2, &from, claims, v * LANES, blocks, bundle);
    /* Ones after the budget end an opening. */
    in->opened =
        read_opening(in->header.bits | shift_up(splat(-1), in->header.left), in->header.planes);
    shortest = lesser(shortest, in->opened.planes | ((vector)(in->header.planes == 0) & WIDTH));
  }
  size_t opened = least_lane(shortest);
  EACH_VECTOR(v, vectors) { pass_openings(&lanes[v], opened); }
  size_t passed = note_searches(&from, lanes, vectors, opened);
  block_tails tails;
  tails.verbatim = 0;
  EACH_VECTOR(v, vectors) { end_squares(&lanes[v], v * LANES, bundle, &tails); }
  EACH_VECTOR(v, vectors) {
    store_passed(&lanes[v], passed, pitch, bundle->strings + v * LANES * pitch);
  }
  copy_tails(from.bytes, &tails, vectors * LANES, PLANE_VALUES, pitch, !claims, bundle);
}

#endif
