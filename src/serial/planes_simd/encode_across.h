/* The plane coder with one block in each 32-bit lane, for 1D and 2D. The lanes turn each word of
 * the strings into code, cut to the budget, and gather that in pieces of up to 63 bits; all that is
 * left for each block on its own is to join its pieces. */
#ifndef ZEST_SERIAL_PLANES_SIMD_ENCODE_ACROSS_H
#define ZEST_SERIAL_PLANES_SIMD_ENCODE_ACROSS_H

#include "serial/planes_simd/encode_headers.h"
#include "serial/transform/plane_strings.h"

enum {
  MOST_WORDS = 32,
  MOST_PIECES = 1 + MOST_WORDS,
  MOST_PIECE_BITS = 63,
  MOST_VERBATIM_WORDS = 2, /* more are copied faster for each block on its own */
  STEP_BITS = 16           /* of a string: one plane in 2D, and four in 1D */
};

typedef struct piece {
  uint64_t bits[ZEST_BUNDLE_BLOCKS];
  uint32_t length[ZEST_BUNDLE_BLOCKS];
} piece;

typedef struct lane_code {
  window bits;
  vector length;
} lane_code;

typedef struct encoding_lanes {
  vector left;     /* bits of the budget */
  vector uncoded;  /* bits of the string */
  vector known;    /* one short of all stands for all */
  lane_code open;  /* the piece that is being gathered */
  lane_code fresh; /* from the latest word */
  vector words[PART_WORDS];
} encoding_lanes;

/* The header, followed by the planes that are empty in every block. */
ZEST_INLINE void start_encoding(const zest_coding *coding, unsigned values,
                                const zest_bundle *bundle, unsigned first, unsigned empty,
                                encoding_lanes *lanes) {
  vector length, header = lane_headers(coding, bundle, first, &length);
  vector planes = load_lanes(bundle->planes + first), skipped = lesser(planes, splat(empty));
  length = lesser(length + skipped, splat(coding->maxbits));
  lanes->open = (lane_code){{header, {0}}, length};
  lanes->left = coding->maxbits - length;
  lanes->uncoded = (planes - skipped) * values;
  lanes->known = splat(0);
}

ZEST_INLINE vector encode_plane_2d(vector plane, vector *known, vector *length) {
  vector rest = shift_down(plane, *known), ones, last = plane >> 15;
  vector doubled = double_lane_ones(rest, &ones);
  vector code = keep_low(plane, *known) | shift_up(doubled + doubled + 1, *known);
  *known += lane_bit_length(rest) - last;
  *length = *known + ones + 1 - last;
  return keep_low(code, *known + ones);
}

/* Four planes, each in a byte. What is known before each is a running maximum, so they need not
 * wait for each other. An index with its top bit set looks up 0. */
ZEST_INLINE vector encode_planes_1d(vector nibbles, vector *known, vector *length) {
  static const uint8_t reaches[16] = {0, 1, 2, 2, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3};
  static const uint8_t known_masks[16] = {0, 0x81, 0x83, 0x87}, last_known[16] = {0x80, 1, 2, 4};
  static const uint8_t powers[16] = {1, 2, 4, 8, 16, 32, 64, 128};
  const zest_1d_searches *first = &zest_coder_tables.first_searches_1d;
  const zest_1d_searches *later = &zest_coder_tables.later_searches_1d;
  vector pairs = spread_bytes(nibbles);
  vector planes = (pairs | pairs << 4) & in_every_byte(0xf), reach = look_up(reaches, planes);
  vector before = reach << 8 | *known;
  before = larger_bytes(before, before << 8);
  before = larger_bytes(before, before << 16);
  *known = larger_bytes(before, reach) >> 24;

  vector mask = look_up(known_masks, before);
  vector if_first = planes | mask, if_later = (planes & ~mask) | look_up(last_known, before);
  vector codes = (planes & mask) | look_up(first->bits, if_first) | look_up(later->bits, if_later);
  vector lengths = look_up(first->length, if_first) | look_up(later->length, if_later);
  vector halves = weigh_byte_pairs(look_up(powers, lengths << 8 & in_every_pair(0xff00)), codes);
  lengths = add_byte_pairs(lengths);
  *length = add_halves(lengths);
  return (halves & constant(0xffff)) | shift_up(halves >> 16, lengths & constant(0xffff));
}

/* Codes a word from bit `from` on. Planes that a block lacks are coded as empty and taken back. */
ZEST_INLINE void encode_word(encoding_lanes *lanes, unsigned dims, vector string, unsigned from) {
  vector taken = lesser(lanes->uncoded, splat(WIDTH - from)), known = lanes->known, total = {0};
  vector bits = keep_low(string >> from, taken);
  window code = {{0}, {0}};
  ROLLED for (unsigned bit = from; bit < WIDTH; bit += STEP_BITS, bits >>= STEP_BITS) {
    vector length, step = bits & constant(0xffff);
    vector part = dims == 1 ? encode_planes_1d(step, &known, &length)
                            : encode_plane_2d(step, &known, &length);
    code.low |= shift_up(part, total);
    code.high = shift_down(part, WIDTH - total); /* only a word's last step reaches this far */
    total += length;
  }
  total =
      lesser(total - multiply_pairs((WIDTH - from - taken) >> 2 * dims, known + 1), lanes->left);
  code = (window){keep_low(code.low, total), keep_low(code.high, at_least_zero(total - WIDTH))};
  lanes->fresh = (lane_code){code, total};
  lanes->left -= total;
  lanes->uncoded -= taken;
  lanes->known = known;
}

/* Whether a word of two 2D planes finds no coefficient in any lane, as early in smooth blocks. */
ZEST_INLINE bool is_without_searches(const encoding_lanes *lanes, size_t vectors, unsigned within) {
  vector found = {0};
  for (size_t v = 0; v < vectors; v++) {
    vector string = lanes[v].words[within];
    found |= shift_down((string | string >> STEP_BITS) & constant(0xffff), lanes[v].known);
  }
  return !any_bit(found);
}

ZEST_INLINE void encode_without_searches(encoding_lanes *lanes, vector string) {
  vector taken = lesser(lanes->uncoded, splat(WIDTH)), plane_bits = lanes->known + 1;
  vector total = lesser(multiply_pairs(taken / STEP_BITS, plane_bits), lanes->left);
  vector code = (string & constant(0xffff)) | shift_up(string >> STEP_BITS, plane_bits);
  lanes->fresh = (lane_code){{keep_low(code, total), {0}}, total};
  lanes->left -= total;
  lanes->uncoded -= taken;
}

ZEST_INLINE void copy_word(encoding_lanes *lanes, vector string) {
  vector taken = lesser(lesser(lanes->uncoded, lanes->left), splat(WIDTH));
  lanes->fresh = (lane_code){{keep_low(string, taken), {0}}, taken};
  lanes->left -= taken;
  lanes->uncoded -= taken;
}

ZEST_INLINE void close_piece(const encoding_lanes *lanes, unsigned blocks, piece *to) {
  for (size_t v = 0; v * LANES < blocks; v++) {
    store_windows(to->bits + v * LANES, lanes[v].open.bits);
    store_lanes(to->length + v * LANES, lanes[v].open.length);
  }
}

/* Adds the fresh code to the open piece, or to a new one unless it fits in every lane. Returns the
 * piece that is then open. */
ZEST_INLINE piece *gather_code(encoding_lanes *lanes, unsigned blocks, piece *open) {
  size_t vectors = (blocks + LANES - 1) / LANES;
  vector lengths = {0};
  for (size_t v = 0; v < vectors; v++) {
    lengths |= lanes[v].open.length + lanes[v].fresh.length;
  }
  if (any_bit(lengths & ~(word)MOST_PIECE_BITS)) {
    close_piece(lanes, blocks, open);
    for (size_t v = 0; v < vectors; v++) {
      lanes[v].open = lanes[v].fresh;
    }
    return open + 1;
  }
  for (size_t v = 0; v < vectors; v++) {
    lane_code *code = &lanes[v].open;
    window raised = raise_window(lanes[v].fresh.bits, code->length);
    *code = (lane_code){{code->bits.low | raised.low, code->bits.high | raised.high},
                        code->length + lanes[v].fresh.length};
  }
  return open;
}

/* For blocks that need no padding, of a constant number of pieces. */
ZEST_INLINE void join_short_blocks(unsigned blocks, const piece *pieces, unsigned count,
                                   uint32_t *restrict lengths, zest_output *output) {
  bit_writer out = resume(output);
  make_room(&out, output, 1);
  for (size_t block = 0; block < blocks; block++) {
    uint64_t start = out.bit;
    UNROLLED for (unsigned next = 0; next < count; next++) {
      put(&out, pieces[next].bits[block], pieces[next].length[block]);
    }
    lengths[block] = (uint32_t)(out.bit - start);
  }
  suspend(&out, output);
}

ZEST_INLINE void join_pieces(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                             const piece *pieces, unsigned count, unsigned place,
                             const uint32_t *verbatim_bits, zest_output *output) {
  size_t pitch = zest_block_bytes(coding->dims, coding->width);
  uint64_t minbits = coding->minbits;
  bit_writer out = resume(output);
  for (size_t block = 0; block < blocks; block++) {
    make_room(&out, output, 2);
    uint64_t start = out.bit;
#pragma GCC unroll 4
    for (const piece *next = pieces; next < pieces + count; next++) {
      put(&out, next->bits[block], next->length[block]);
    }
    if (verbatim_bits) {
      put_verbatim(&out, bundle->strings + block * pitch + place * sizeof(word),
                   out.bit + verbatim_bits[block]);
    }
    bundle->bits[block] = pad(&out, output, start, minbits);
  }
  suspend(&out, output);
}

/* Writes the pieces, and the strings from word `place` on as they are. */
ZEST_INLINE void finish_encoding(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                                 const encoding_lanes *lanes, const piece *pieces, unsigned count,
                                 unsigned place, zest_output *output) {
  uint32_t verbatim_bits[ZEST_BUNDLE_BLOCKS];
  vector verbatim = {0}, padded = {0};
  for (size_t v = 0; v * LANES < blocks; v++) {
    vector bits = lesser(lanes[v].left, lanes[v].uncoded);
    store_lanes(verbatim_bits + v * LANES, bits);
    verbatim |= bits;
    padded |= is_less(coding->maxbits - lanes[v].left, splat(coding->minbits));
  }
  switch (any_bit(verbatim | padded) ? 0 : count) {
  case 1:
    join_short_blocks(blocks, pieces, 1, bundle->bits, output);
    break;
  case 2:
    join_short_blocks(blocks, pieces, 2, bundle->bits, output);
    break;
  case 3:
    join_short_blocks(blocks, pieces, 3, bundle->bits, output);
    break;
  case 4:
    join_short_blocks(blocks, pieces, 4, bundle->bits, output);
    break;
  default:
    join_pieces(coding, bundle, blocks, pieces, count, place,
                any_bit(verbatim) ? verbatim_bits : NULL, output);
  }
}

ZEST_INLINE void encode_lanes(const zest_coding *shared, unsigned dims, zest_bundle *bundle,
                              unsigned blocks, zest_output *output) {
  const zest_coding coding = *shared;
  unsigned values = zest_block_values(dims);
  unsigned empty = empty_in_all(bundle, 0, blocks) & -(STEP_BITS / values);
  size_t vectors = (blocks + LANES - 1) / LANES, pitch = zest_block_bytes(dims, coding.width);
  encoding_lanes lanes[ZEST_BUNDLE_BLOCKS / LANES];
  piece pieces[MOST_PIECES], *open = pieces;
  clear_spare_lanes(bundle, blocks);
  for (size_t v = 0; v < vectors; v++) {
    start_encoding(&coding, values, bundle, v * LANES, empty, &lanes[v]);
  }
  unsigned start = empty * values / WIDTH, place = start;
  for (bool quiet = dims == 2;; place++) {
    vector unfinished = {0}, unknown = {0}, long_rest = {0};
    for (size_t v = 0; v < vectors; v++) {
      vector rest = lesser(lanes[v].left, lanes[v].uncoded);
      unfinished |= rest;
      unknown |= lesser(rest, values - 1 - lanes[v].known);
      long_rest |= is_less(splat(MOST_VERBATIM_WORDS * WIDTH), rest);
    }
    bool coded = any_bit(unknown);
    if (!coded && (any_bit(long_rest) || !any_bit(unfinished))) {
      break;
    }
    unsigned within = place % PART_WORDS;
    for (size_t v = 0; (place == start || !within) && v < vectors; v++) {
      load_strings(bundle->strings + v * LANES * pitch + (place - within) * sizeof(word),
                   PART_WORDS, pitch, lanes[v].words);
    }
    quiet = quiet && coded && (place == start || is_without_searches(lanes, vectors, within));
    if (place == start && coded) {
      for (size_t v = 0; v < vectors; v++) {
        encode_word(&lanes[v], dims, lanes[v].words[within], empty * values % WIDTH);
      }
    } else if (quiet) {
      for (size_t v = 0; v < vectors; v++) {
        encode_without_searches(&lanes[v], lanes[v].words[within]);
      }
    } else if (coded) {
      for (size_t v = 0; v < vectors; v++) {
        encode_word(&lanes[v], dims, lanes[v].words[within], 0);
      }
    } else {
      for (size_t v = 0; v < vectors; v++) {
        copy_word(&lanes[v], lanes[v].words[within]);
      }
    }
    open = gather_code(lanes, blocks, open);
  }
  close_piece(lanes, blocks, open);
  finish_encoding(&coding, bundle, blocks, lanes, pieces, (unsigned)(open - pieces) + 1, place,
                  output);
}

#endif
