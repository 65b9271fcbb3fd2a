/* The plane coder with one block in each 32-bit lane, for 1D and 2D. The lanes turn each word of
 * the strings into a piece of code, cut to the budget; all that is left for each block on its own
 * is to join its pieces. */
#ifndef ZEST_SERIAL_LANES_ENCODE_ACROSS_H
#define ZEST_SERIAL_LANES_ENCODE_ACROSS_H

#include "serial/coder/encode.h"
#include "serial/lanes/bitwise.h"
#include "serial/lanes/planes.h"

/* Empty planes share a piece with a header of up to 19 bits. */
enum { MOST_WORDS = 32, MOST_PIECES = 1 + MOST_WORDS, MOST_SKIPPED = 40 };

typedef struct piece {
  uint64_t bits[ZEST_BATCH_BLOCKS];
  uint32_t length[ZEST_BATCH_BLOCKS];
} piece;

typedef struct encoding_lanes {
  vector left;   /* bits of the budget */
  vector planes; /* still to be coded */
  vector known;  /* one short of all stands for all */
  vector string[MOST_WORDS];
} encoding_lanes;

ZEST_INLINE vector load_lanes(const uint32_t *values) {
  vector loaded;
  memcpy(&loaded, values, sizeof loaded);
  return loaded;
}

ZEST_INLINE void store_piece(piece *to, unsigned first, window bits, vector length) {
  for (unsigned lane = 0; lane < LANES; lane++) {
    uint32_t halves[2] = {bits.low[lane], bits.high[lane]};
    memcpy(&to->bits[first + lane], halves, sizeof halves);
  }
  memcpy(to->length + first, &length, sizeof length);
}

/* The header, followed by the planes that are empty in every block. */
ZEST_INLINE void start_encoding(const zest_coding *coding, const zest_batch *batch, unsigned first,
                                unsigned empty, encoding_lanes *lanes, piece *header) {
  uint32_t bits[LANES], lengths[LANES];
  for (unsigned lane = 0; lane < LANES; lane++) {
    block_header made =
        header_of(coding, batch->exponent[first + lane], batch->planes[first + lane]);
    bits[lane] = made.bits;
    lengths[lane] = made.length;
  }
  vector planes = load_lanes(batch->planes + first), skipped = lesser(planes, splat(empty));
  vector length = lesser(load_lanes(lengths) + skipped, splat(coding->maxbits));
  store_piece(header, first, (window){load_lanes(bits), {0}}, length);
  lanes->left = coding->maxbits - length;
  lanes->planes = planes - skipped;
  lanes->known = splat(0);
}

ZEST_INLINE vector encode_plane(vector plane, unsigned values, vector *known, vector *length) {
  vector rest = shift_down(plane, *known), ones, last = plane >> (values - 1);
  vector doubled = double_lane_ones(rest, values, &ones);
  vector code = keep_low(plane, *known) | shift_up(doubled + doubled + 1, *known);
  *known += lane_bit_length(rest, values) - last;
  *length = *known + ones + 1 - last;
  return keep_low(code, *known + ones);
}

/* Codes planes [from, to) of a word. Those that a block lacks are coded as empty and taken back. */
ZEST_INLINE void encode_word(encoding_lanes *lanes, unsigned values, unsigned place, unsigned from,
                             unsigned to, piece *out, unsigned first) {
  vector planes = lesser(lanes->planes, splat(to - from)), known = lanes->known, total = {0};
  vector bits = keep_low(lanes->string[place] >> from * values, planes * values);
  window code = {{0}, {0}};
  ROLLED for (unsigned plane = from; plane < to; plane++, bits >>= values) {
    vector length, part = encode_plane(bits & ((1U << values) - 1), values, &known, &length);
    code.low |= shift_up(part, total);
    code.high = shift_down(part, WIDTH - total); /* only a word's last plane reaches this far */
    total += length;
  }
  total = lesser(total - multiply_pairs(to - from - planes, known + 1), lanes->left);
  code = (window){keep_low(code.low, total), keep_low(code.high, at_least_zero(total - WIDTH))};
  store_piece(out, first, code, total);
  lanes->left -= total;
  lanes->planes -= planes;
  lanes->known = known;
}

ZEST_INLINE void join_pieces(const zest_coding *coding, zest_batch *batch, unsigned blocks,
                             const piece *pieces, unsigned count, const uint8_t *verbatim,
                             const uint32_t *verbatim_bits, zest_output *output) {
  size_t pitch = zest_block_bytes(coding->dims, coding->width);
  uint64_t minbits = coding->minbits;
  bit_writer out = resume(output);
  for (size_t block = 0; block < blocks; block++) {
    make_room(&out, output, 2);
    uint64_t start = out.bit;
    for (const piece *next = pieces; next < pieces + count; next++) {
      put(&out, next->bits[block], next->length[block]);
    }
    if (verbatim) {
      put_verbatim(&out, verbatim + block * pitch, out.bit + verbatim_bits[block]);
    }
    batch->bits[block] = pad(&out, output, start, minbits);
  }
  suspend(&out, output);
}

ZEST_INLINE void encode_lanes(const zest_coding *shared, unsigned dims, zest_batch *batch,
                              unsigned blocks, zest_output *output) {
  const zest_coding coding = *shared;
  unsigned values = zest_block_values(dims), word_planes = WIDTH / values, plane = MOST_SKIPPED,
           count = 1;
  unsigned vectors = (blocks + LANES - 1) / LANES, words = coding.width / word_planes;
  size_t pitch = zest_block_bytes(dims, coding.width);
  encoding_lanes lanes[ZEST_BATCH_BLOCKS / LANES];
  piece pieces[MOST_PIECES];
  for (unsigned block = 0; block < blocks; block++) {
    plane = plane < batch->empty[block] ? plane : batch->empty[block];
  }
  clear_spare_lanes(batch, blocks);
  for (unsigned v = 0; v < vectors; v++) {
    start_encoding(&coding, batch, v * LANES, plane, &lanes[v], pieces);
  }
  unsigned place = plane / word_planes, loaded = place / GRANULE_WORDS * GRANULE_WORDS;
  vector unknown = splat(1), unfinished = {0};
  for (; place < words && any_bit(unknown); place++, count++, plane = 0) {
    unknown = unfinished = splat(0);
    for (unsigned v = 0; v < vectors; v++) {
      encoding_lanes *these = &lanes[v];
      if (place >= loaded) {
        load_strings(batch->strings + v * LANES * pitch + loaded * sizeof(word), GRANULE_WORDS,
                     pitch, these->string + loaded);
      }
      encode_word(these, values, place, plane % word_planes, word_planes, &pieces[count],
                  v * LANES);
      unfinished |= lesser(these->left, these->planes);
      unknown |= lesser(lesser(these->left, these->planes), values - 1 - these->known);
    }
    loaded += place >= loaded ? GRANULE_WORDS : 0;
  }
  uint32_t verbatim_bits[ZEST_BATCH_BLOCKS];
  for (unsigned v = 0; v < vectors; v++) {
    vector bits = lesser(lanes[v].left, lanes[v].planes * values);
    memcpy(verbatim_bits + v * LANES, &bits, sizeof bits);
  }
  join_pieces(&coding, batch, blocks, pieces, count,
              any_bit(unfinished) ? batch->strings + place * sizeof(word) : NULL, verbatim_bits,
              output);
}

#endif
