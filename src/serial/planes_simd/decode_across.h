/* The plane decoder with one 1D block in each 32-bit lane, for when every block's start is known:
 * at fixed rate, or from what an index or a walk claims. All lanes go through the planes in step,
 * with no branch on a block's own bits. A word of the string is eight planes. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_ACROSS_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_ACROSS_H

#include "serial/planes_simd/decode_headers.h"
#include "serial/planes_simd/decode_lines.h"
#include "serial/transform/plane_strings.h"

enum { LINE_VALUES = 4, WORD_PLANES = WIDTH / LINE_VALUES, MOST_STRING_WORDS = 8 };

typedef struct decoding_lanes {
  vector end;  /* the bit at which the budget ends */
  vector left; /* of the budget */
  vector known;
  vector coded; /* lanes whose block is more than a single 0 */
  vector planes;
  vector unused; /* of the budget, once the last plane has been read */
  window next;
} decoding_lanes;

ZEST_INLINE void refill(bundle_input *input, decoding_lanes *in) {
  prefetch_step(input);
  in->next = peek_lanes(input->bytes, in->end - in->left);
}

ZEST_INLINE void end_plane(const bundle_input *input, decoding_lanes *in, unsigned planes_done) {
  if (input->claimed) {
    vector last = is_less(in->planes, splat(planes_done + 1));
    in->unused |= in->left & last;
    in->left &= ~last;
  }
}

typedef vector lane_string[MOST_STRING_WORDS + 1]; /* an odd pitch spreads them over the cache */

/* Decodes from word `place` until every lane is verbatim or spent, and returns the next word. */
ZEST_INLINE unsigned decode_lines(bundle_input *input, decoding_lanes *lanes, unsigned vectors,
                                  unsigned place, unsigned words, lane_string *strings) {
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
      vector taken = splat(WIDTH);
      if (input->claimed) {
        taken = lesser(taken, at_least_zero(lanes[v].planes * LINE_VALUES - place * WIDTH));
      }
      lanes[v].left = at_least_zero(lanes[v].left - taken);
      end_plane(input, &lanes[v], (place + 1) * WORD_PLANES);
      left |= lanes[v].left;
    }
  }
  return place;
}

/* Hands over words [first, end) of the strings, with zeros for the others. */
ZEST_INLINE void store_decoded(const zest_coding *coding, const decoding_lanes *lanes,
                               lane_string *strings, unsigned blocks, unsigned first, unsigned end,
                               zest_bundle *bundle) {
  size_t pitch = zest_block_bytes(1, coding->width);
  unsigned stored = pitch / sizeof(word);
  for (unsigned v = 0; v * LANES < blocks; v++) {
    for (unsigned place = 0; place < first; place++) {
      strings[v][place] = constant(0);
    }
    for (unsigned place = end; place < stored; place++) {
      strings[v][place] = constant(0);
    }
    store_strings(strings[v], stored, pitch, bundle->strings + v * LANES * pitch);
    store_lanes(bundle->planes + v * LANES, lanes[v].planes);
  }
}

ZEST_INLINE bool decode_lanes(const zest_coding *shared, const zest_input *input,
                              const zest_claims *claims, zest_bundle *bundle, unsigned blocks) {
  const zest_coding coding = *shared;
  unsigned vectors = (blocks + LANES - 1) / LANES;
  decoding_lanes lanes[MOST_VECTORS];
  lane_string strings[MOST_VECTORS];
  bundle_input from = open_bundle(&coding, input, claims, blocks);

  vector next = {0}, shallow = {0};
  for (unsigned v = 0; v < vectors; v++) {
    lane_headers_read read = read_headers(&coding, 1, &from, claims, v * LANES, blocks, bundle);
    lanes[v].end = read.end;
    lanes[v].left = read.left;
    lanes[v].known = splat(0);
    lanes[v].coded = read.coded;
    lanes[v].planes = read.planes;
    lanes[v].unused = read.room & ~read.coded;
    next |= ends_of_empty(&read);
    shallow |= (lanes[v].planes ^ coding.width) & lanes[v].coded;
  }
  if (!claims && any_bit(shallow)) {
    return false;
  }
  unsigned empty = empty_in_all_lanes(next) & -WORD_PLANES;
  for (unsigned v = 0; v < vectors; v++) {
    lanes[v].left = at_least_zero(lanes[v].left - empty);
  }
  unsigned first = empty / WORD_PLANES, words = coding.width / WORD_PLANES;
  unsigned end = decode_lines(&from, lanes, vectors, first, words, strings);
  end = decode_verbatim(&from, lanes, vectors, end, words, strings);
  store_decoded(&coding, lanes, strings, blocks, first, end, bundle);
  for (size_t v = 0; claims && v < vectors; v++) {
    /* No encoder writes an exponent with no planes after it. */
    vector unused = lanes[v].unused & ~(lanes[v].coded & (vector)(lanes[v].planes == 0));
    store_lanes(bundle->bits + v * LANES, load_lanes(claims->room + v * LANES) + 1 - unused);
  }
  return true;
}

#endif
