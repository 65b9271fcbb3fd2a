/* The plane coder with one 3D block in each 64-bit lane. Each lane writes its block to a row of its
 * own, 16 bytes at a time from the byte that it has reached, and the rows are then joined. */
#ifndef ZEST_SERIAL_PLANES_SIMD_ENCODE_CUBES_H
#define ZEST_SERIAL_PLANES_SIMD_ENCODE_CUBES_H

#include "serial/planes_simd/encode_headers.h"
#include "serial/transform/plane_strings.h"

enum {
  CUBE_VALUES = 64,
  /* A header and every plane, and what storing and joining reach beyond them. */
  ROW_BYTES = 3 + 8 * CUBE_VALUES + 8 + 53
};

typedef struct cube_rows {
  _Alignas(ZEST_VECTOR_ALIGNMENT) uint8_t bytes[ZEST_ENCODED_CUBES][ROW_BYTES];
  uint32_t bits[ZEST_ENCODED_CUBES];
  uint32_t verbatim_plane[ZEST_ENCODED_CUBES]; /* the rest of a block is its string from here on */
} cube_rows;

typedef struct row_writer {
  vector row; /* its address */
  vector bit;
  vector pending; /* the byte that `bit` is in */
} row_writer;

/* Writes `head`, which has no more than `head_bits`, and `tail` after it: `count` bits in all. */
ZEST_INLINE void put_lanes(row_writer *out, vector head, vector head_bits, vector tail,
                           vector count) {
  vector seven = splat(7), width = splat(WIDTH);
  vector shift = out->bit & seven, tail_shift = shift + head_bits;
  vector words[2] = {out->pending | shift_up(head, shift) | shift_up(tail, tail_shift),
                     shift_down(head, width - shift) | shift_down(tail, width - tail_shift) |
                         shift_up(tail, tail_shift - width)};
  lane_words places;
  ZEST_ASSERT(!any_bit(is_less(splat(ROW_BYTES - PART_BYTES), out->bit / 8)));
  scatter_words(spill_lanes(out->row + out->bit / 8, &places), 0, words);
  vector passed = (shift + count) & ~seven;
  out->bit += count;
  out->pending = keep_low(shift_down(words[0], passed) | shift_down(words[1], passed - width),
                          out->bit & seven);
}

/* The known bits, a test, and then the rest with its ones doubled, 32 bits at a time. The last 1's
 * double is a 0, and neither is written for the last coefficient. Returns the new `known`. */
ZEST_INLINE vector put_plane(row_writer *out, vector plane, vector present, vector known) {
  vector rest = shift_down(plane, known), span = WIDTH - leading_zeros(rest), ones;
  vector unwritten = plane >> (CUBE_VALUES - 1) << 1, is_long = is_less(splat(WIDTH / 2), span);
  vector head = keep_low(plane, known) | shift_up(lesser(span, splat(1)), known);
  vector doubled = double_lane_ones(rest, &ones), length = span + ones;
  doubled = keep_low(doubled, length - 1);
  if (LIKELY(!any_bit(is_long))) {
    put_lanes(out, head, known + 1, doubled, (known + 1 + length - unwritten) & present);
  } else {
    length = select_bits(is_long, WIDTH / 2 + ones, length - unwritten);
    put_lanes(out, head, known + 1, doubled, (known + 1 + length) & present);
    doubled = double_lane_ones(rest >> WIDTH / 2, &ones);
    length = span - WIDTH / 2 + ones;
    put_lanes(out, splat(0), splat(0), keep_low(doubled, length - 1),
              (length - unwritten) & is_long);
  }
  return lesser(known + span, splat(CUBE_VALUES - 1));
}

/* Codes a vector's blocks until each is spent or verbatim. False if that needs planes below the
 * bundle's depth. */
ZEST_INLINE bool fill_rows(const zest_coding *coding, const zest_bundle *bundle, unsigned first,
                           unsigned blocks, cube_rows *rows) {
  size_t pitch = zest_block_bytes(3, coding->width);
  const uint8_t *strings = bundle->strings + first * pitch;
  unsigned plane = empty_in_all(bundle, first, (unsigned)zest_min(first + LANES, blocks));
  vector planes = load_lanes(bundle->planes + first), known = {0}, header_bits, pair[PART_WORDS];
  vector header = lane_headers(coding, bundle, first, &header_bits),
         budget = splat(coding->maxbits);
  row_writer out = {.row = (uintptr_t)rows->bytes[first] +
                           multiply_pairs(lane_numbers(), splat(ROW_BYTES))};
  put_lanes(&out, header, header_bits, splat(0), header_bits + lesser(planes, splat(plane)));
  load_strings(strings + (plane - plane % 2) * sizeof(word), PART_WORDS, pitch, pair);
  for (; plane < bundle->depth; plane++) {
    vector present = is_less(splat(plane), planes);
    if (!any_bit(present & is_less(out.bit, budget) & (CUBE_VALUES - 1 - known))) {
      break;
    }
    known = put_plane(&out, pair[plane % 2] & present, present, known);
    if (plane % 2) {
      load_strings(strings + (plane + 1) * sizeof(word), PART_WORDS, pitch, pair);
    }
  }
  store_lanes(rows->bits + first, lesser(out.bit, budget));
  store_lanes(rows->verbatim_plane + first, lesser(planes, splat(plane)));
  vector ready = out.bit + at_least_zero(splat(bundle->depth) - plane) * CUBE_VALUES;
  return !any_bit(is_less(splat(bundle->depth), planes) & is_less(ready, budget));
}

ZEST_INLINE bool encode_cubes(const zest_coding *shared, zest_bundle *bundle, unsigned blocks,
                              zest_output *output) {
  const zest_coding coding = *shared;
  cube_rows rows;
  ZEST_ASSERT(blocks <= ZEST_ENCODED_CUBES);
  clear_spare_lanes(bundle, blocks);
  for (unsigned first = 0; first < blocks; first += LANES) {
    if (!fill_rows(&coding, bundle, first, blocks, &rows)) {
      return false;
    }
  }
  size_t pitch = zest_block_bytes(3, coding.width);
  bit_writer out = resume(output);
  for (size_t block = 0; block < blocks; block++) {
    make_room(&out, output, 3);
    uint64_t start = out.bit, plane = rows.verbatim_plane[block];
    uint64_t bits = rows.bits[block] + (bundle->planes[block] - plane) * CUBE_VALUES;
    uint64_t end = start + zest_min(bits, coding.maxbits);
    put_verbatim(&out, rows.bytes[block], start + rows.bits[block]);
    if (out.bit < end) {
      put_verbatim(&out, bundle->strings + block * pitch + plane * sizeof(word), end);
    }
    bundle->bits[block] = pad(&out, output, start, coding.minbits);
  }
  suspend(&out, output);
  return true;
}

#endif
