/* The plane decoder with one block in each lane, for when every block's start is known: at fixed
 * rate, or from what an index or a walk claims. All lanes go through the planes in step, with no
 * branch on a block's own bits. A word of the string is the planes that fit a lane: 8 in 1D and 2
 * in 2D with 32 bits, 1 in 3D with 64. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_ACROSS_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_ACROSS_H

#include "serial/common/stages.h"
#include "serial/planes/decode_planes.h"
#include "serial/planes_simd/decode_lines.h"
#include "serial/planes_simd/decode_plane.h"
#include "serial/transform/plane_strings.h"

enum { MOST_VECTORS = ZEST_BUNDLE_BLOCKS / LANES, MOST_STRING_WORDS = 64 };

/* The lanes jump about too much for the processor to see that the stream is read in order. */
typedef struct bundle_input {
  const uint8_t *bytes;
  uintptr_t ahead; /* goes over the next bundle's bytes, a step for each refill */
  uintptr_t ahead_end;
  bool claimed;
} bundle_input;

ZEST_INLINE void refill(bundle_input *input, decoding_lanes *in) {
  __builtin_prefetch((const void *)input->ahead);
  input->ahead = zest_min(input->ahead + 64, input->ahead_end);
  in->next = peek_lanes(input->bytes, in->end - in->left);
}

/* A claimed block's budget is one bit more than its room, so that it shows if the room is passed.
 */
ZEST_INLINE void end_plane(const bundle_input *input, decoding_lanes *in, unsigned planes_done) {
  if (input->claimed) {
    vector last = is_less(in->planes, splat(planes_done + 1));
    in->unused |= in->left & last;
    in->left &= ~last;
  }
}

/* Spare lanes get the first block's start, and no room. */
ZEST_INLINE void place_lanes(const zest_coding *coding, const zest_claims *claims, unsigned first,
                             unsigned blocks, vector *start, vector *room) {
  vector number = lane_numbers() + first, present = is_less(number, splat(blocks));
  *room = (claims ? load_lanes(claims->room + first) : splat(coding->maxbits)) & present;
  *start = claims ? load_lanes(claims->start + first) & present
                  : (vector)X86(mullo_epi32)((native)number, (native)*room);
}

/* Reads a vector's headers, and returns the bits that follow them. This is the lossy case of
 * zest_parse_block_header, whose branches keep a loop over the lanes from becoming vector code. */
ZEST_INLINE vector start_lanes(const zest_coding *coding, unsigned dims, const bundle_input *input,
                               vector start, vector room, uint32_t *exponents, decoding_lanes *in) {
  unsigned header = zest_block_header_bits(coding);
  vector biased = {0}, budget = room + (word)input->claimed;
  vector bits = peek_lanes(input->bytes, start).low, coded = (vector)(room != 0);
  vector planes = splat(zest_min(coding->maxprec, coding->width));
  if (coding->floating) {
    coded &= -(bits & 1);
    biased = (bits & ((1U << header) - 1)) >> 1 & coded;
    planes = lossy_planes(coding, dims, biased);
  }
  in->end = start + budget;
  in->left = at_least_zero(budget - header) & coded;
  in->known = splat(0);
  in->planes = planes & coded;
  in->unused = room & ~coded;
  in->coded = coded;
  store_lanes(exponents, biased);
  /* A block's last plane is never skipped as empty. */
  return (bits >> header | shift_up(splat(1), lesser(planes - 1, splat(20)))) & coded;
}

typedef vector lane_string[MOST_STRING_WORDS + 1]; /* an odd pitch spreads them over the cache */

/* Decodes from `plane` until every lane is verbatim or spent, and returns the next word. */
ZEST_INLINE unsigned decode_searches(bundle_input *input, decoding_lanes *lanes, unsigned vectors,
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
        lanes[v].rest = drop_lane_followers(lanes[v].rest);
      }
      for (unsigned v = 0; v < vectors; v++) {
        strings[v][place] |= close_plane(input->bytes, &lanes[v], values) << shift;
        end_plane(input, &lanes[v], plane);
        left |= lanes[v].left;
        unknown |= lesser(lanes[v].left, constant(values - 1) - lanes[v].known);
      }
    } while (plane % word_planes && any_bit(left));
    coded = any_bit(unknown);
  }
  return place;
}

/* The same for 1D, a word at a time from `place`. */
ZEST_INLINE unsigned decode_lines(bundle_input *input, decoding_lanes *lanes, unsigned vectors,
                                  unsigned place, unsigned words, lane_string *strings) {
  enum { WORD_PLANES = WIDTH / 4 };
  for (bool coded = true; coded && place < words; place++) {
    vector unknown = {0};
    for (unsigned v = 0; v < vectors; v++) {
      refill(input, &lanes[v]);
    }
    for (unsigned v = 0; v < vectors; v++) {
      decoding_lanes *in = &lanes[v];
      vector planes = constant(WORD_PLANES), used;
      if (input->claimed) {
        planes = lesser(planes, at_least_zero(in->planes - place * WORD_PLANES));
      }
      strings[v][place] = decode_word_1d(in->next, in->left, planes, &in->known, &used);
      in->left = at_least_zero(in->left - used);
      end_plane(input, in, (place + 1) * WORD_PLANES);
      unknown |= lesser(in->left, 3 - in->known);
    }
    coded = any_bit(unknown);
  }
  return place;
}

/* Returns the word after the last that any lane reaches. */
ZEST_INLINE unsigned decode_verbatim(bundle_input *input, decoding_lanes *lanes, unsigned vectors,
                                     unsigned place, unsigned words, unsigned values,
                                     lane_string *strings) {
  vector left = {0};
  for (unsigned v = 0; v < vectors; v++) {
    left |= lanes[v].left;
  }
  for (; place < words && any_bit(left); place++) {
    left = splat(0);
    for (unsigned v = 0; v < vectors; v++) {
      refill(input, &lanes[v]);
      strings[v][place] = keep_low(lanes[v].next.low, lanes[v].left);
      vector taken = splat(WIDTH);
      if (input->claimed && values < WIDTH) {
        taken = lesser(taken, at_least_zero(lanes[v].planes * values - place * WIDTH));
      }
      lanes[v].left = at_least_zero(lanes[v].left - taken);
      end_plane(input, &lanes[v], (place + 1) * WIDTH / values);
      left |= lanes[v].left;
    }
  }
  return place;
}

/* Hands over words [first, end) of the strings, with zeros for the others that may be read. That is
 * all of them if deeper blocks may yet join the bundle. */
ZEST_INLINE void store_decoded(const zest_coding *coding, unsigned dims,
                               const decoding_lanes *lanes, lane_string *strings, unsigned blocks,
                               unsigned first, unsigned end, zest_bundle *bundle) {
  size_t pitch = zest_block_bytes(dims, coding->width);
  unsigned reached = dims < 3 ? pitch / sizeof(word) : (end + 7) / 8 * 8;
  unsigned stored = blocks < zest_bundle_capacity(coding) ? pitch / sizeof(word) : reached;
  for (unsigned v = 0; v * LANES < blocks; v++) {
    for (unsigned place = 0; place < first; place++) {
      strings[v][place] = constant(0);
    }
    for (unsigned place = end; place < stored; place++) {
      strings[v][place] = constant(0);
    }
    store_strings(strings[v], stored, pitch, bundle->strings + v * LANES * pitch);
    store_lanes(bundle->planes + v * LANES,
                lesser(lanes[v].planes, splat(reached * WIDTH / zest_block_values(dims))));
  }
}

ZEST_INLINE bool decode_lanes(const zest_coding *shared, unsigned dims, const zest_input *input,
                              const zest_claims *claims, zest_bundle *bundle, unsigned blocks) {
  const zest_coding coding = *shared;
  unsigned values = zest_block_values(dims), vectors = (blocks + LANES - 1) / LANES;
  decoding_lanes lanes[MOST_VECTORS];
  lane_string strings[MOST_VECTORS];
  const uint8_t *bytes = input->bytes + input->bit / 8;
  uintptr_t span = (claims ? claims->end : blocks * coding.maxbits) / 8 + 64;
  bundle_input from = {bytes, (uintptr_t)bytes + span, (uintptr_t)bytes + 2 * span, claims != NULL};

  vector any = {0}, shallow = {0};
  for (unsigned v = 0; v < vectors; v++) {
    vector start, room;
    place_lanes(&coding, claims, v * LANES, blocks, &start, &room);
    any |= start_lanes(&coding, dims, &from, start + (word)(input->bit % 8), room,
                       bundle->exponent + v * LANES, &lanes[v]);
    shallow |= (lanes[v].planes ^ coding.width) & lanes[v].coded;
  }
  if (!claims && any_bit(shallow)) {
    return false;
  }
  word all = (word)1 << 20;
  for (unsigned lane = 0; lane < LANES; lane++) {
    all |= any[lane];
  }
  unsigned empty = __builtin_ctzll(all) & (dims == 1 ? -(WIDTH / values) : ~0U);
  for (unsigned v = 0; v < vectors; v++) {
    lanes[v].left = at_least_zero(lanes[v].left - empty);
  }
  unsigned first = empty * values / WIDTH, words = coding.width * values / WIDTH;
  unsigned end = dims == 1
                     ? decode_lines(&from, lanes, vectors, first, words, strings)
                     : decode_searches(&from, lanes, vectors, empty, coding.width, values, strings);
  end = decode_verbatim(&from, lanes, vectors, end, words, values, strings);
  store_decoded(&coding, dims, lanes, strings, blocks, first, end, bundle);
  for (size_t v = 0; claims && v < vectors; v++) {
    /* No encoder writes an exponent with no planes after it. */
    vector unused = lanes[v].unused & ~(lanes[v].coded & (vector)(lanes[v].planes == 0));
    store_lanes(bundle->bits + v * LANES, load_lanes(claims->room + v * LANES) + 1 - unused);
  }
  return true;
}

#endif
