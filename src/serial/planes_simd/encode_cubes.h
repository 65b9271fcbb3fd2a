/* The plane coder with one 3D block in each 64-bit lane. A block's searches, laid end to end, are
 * one word with its ones doubled: each coefficient's bit in the plane where it becomes known. So a
 * first pass finds that word, and a second cuts each plane's search out of it. Each lane writes its
 * block to a row of its own, 16 bytes at a time from the byte that it has reached, and the rows are
 * then joined. */
#ifndef ZEST_SERIAL_PLANES_SIMD_ENCODE_CUBES_H
#define ZEST_SERIAL_PLANES_SIMD_ENCODE_CUBES_H

#include "serial/planes_simd/encode_headers.h"
#include "serial/transform/plane_strings.h"

enum {
  CUBE_VALUES = 64,
  VERBATIM_STEP = 64, /* bytes */
  /* A header and every plane, and what storing and joining reach beyond them. */
  ROW_BYTES = 3 + 8 * (CUBE_VALUES + 1) + 8 + 77
};

typedef struct cube_rows {
  _Alignas(ZEST_VECTOR_ALIGNMENT) uint8_t bytes[ZEST_ENCODED_CUBES][ROW_BYTES];
  uint32_t bits[ZEST_ENCODED_CUBES];
  uint32_t verbatim_plane[ZEST_ENCODED_CUBES]; /* the rest of a block is its string from here on */
  uint32_t verbatim_bits[ZEST_ENCODED_CUBES];
  uint32_t unfilled; /* a bit for each block that leaves some of its budget */
} cube_rows;

typedef struct plane_reach {
  vector bits;
  vector known; /* coefficients before the plane */
} plane_reach;

/* The planes of a vector's blocks from `first` to `end`, after which each is spent or verbatim. */
typedef struct searched_planes {
  size_t first;
  size_t end;
  vector header;
  vector header_bits; /* with the empty planes before the first */
  vector firsts;      /* the bit with which each coefficient but the last becomes known */
  plane_reach planes[CUBE_VALUES + PART_WORDS];
} searched_planes;

/* Planes that a block lacks count as empty. The budget is watched by a lower bound on the bits. */
ZEST_INLINE void find_searches(const zest_coding *coding, const zest_bundle *bundle, unsigned first,
                               unsigned blocks, searched_planes *found) {
  size_t pitch = zest_block_bytes(3, coding->width);
  size_t plane = empty_in_all(bundle, first, (unsigned)zest_min(first + LANES, blocks));
  vector planes = lesser(load_lanes(bundle->planes + first), splat(bundle->depth));
  vector skipped = lesser(load_lanes(bundle->planes + first), splat(plane));
  found->header = lane_headers(coding, bundle, first, &found->header_bits);
  found->header_bits += skipped;
  found->first = plane;
  vector left = coding->maxbits - found->header_bits, seen = {0}, known = {0}, firsts = {0};
  planes -= plane;
  plane_reach *next = found->planes;
  for (; any_bit(is_less(splat(0), lesser(planes, left - known)) & (vector)(seen >> 62 == 0));
       plane += PART_WORDS) {
    vector pair[PART_WORDS];
    load_strings(bundle->strings + first * pitch + plane * sizeof(word), PART_WORDS, pitch, pair);
    UNROLLED for (size_t i = 0; i < PART_WORDS; i++, planes -= 1) {
      vector bits = pair[i] & is_less(splat(0), planes);
      *next++ = (plane_reach){bits, known};
      firsts |= bits & shift_up(splat(-1), known);
      left -= known + 1;
      seen |= bits;
      known = lane_bit_length(seen);
    }
  }
  next->known = known;
  found->end = plane;
  found->firsts = firsts & ~SIGN_BIT;
}

typedef struct row_writer {
  vector bit;     /* from the start of the first row */
  vector pending; /* the byte that `bit` is in */
} row_writer;

/* Writes `count` bits, which `code` has no more of. Only `long_code` may fill 16 bytes and go on.
 */
ZEST_INLINE void put_lanes(cube_rows *rows, row_writer *out, window code, vector count,
                           bool long_code) {
  vector seven = constant(7), width = constant(WIDTH), shift = out->bit & seven;
  vector words[2] = {out->pending | shift_up(code.low, shift), raised_high(code, shift)};
  lane_words places;
  ZEST_ASSERT(!any_bit(is_less(splat(sizeof rows->bytes - PART_BYTES), out->bit / 8)));
  scatter_words(spill_lanes(out->bit / 8, &places), (uintptr_t)rows->bytes, words);
  vector passed = (shift + count) & ~seven;
  out->bit += count;
  out->pending = shift_down(words[0], passed) | shift_down(words[1], passed - width);
  if (long_code) {
    out->pending |= shift_down(code.high, passed - width - shift);
  }
}

/* A 1 for the first test, then the first bits with their ones doubled. */
ZEST_INLINE window join_searches(vector firsts, vector *ones) {
  vector low_ones, low = double_lane_ones(firsts, &low_ones);
  window high = raise_word(double_lane_ones(firsts >> WIDTH / 2, ones), low_ones + WIDTH / 2 + 1);
  *ones += low_ones;
  return (window){high.low | (low + low + 1), high.high | low >> (WIDTH - 1)};
}

/* Shifted down by the ones of earlier planes, the searches lie where this plane needs its own. The
 * last bit of that becomes a 0, except where it is the last coefficient's. */
ZEST_INLINE void put_searches(const searched_planes *found, window searches, cube_rows *rows,
                              row_writer *out, bool long_code) {
  vector ones = {0}, unknown = splat(-1), firsts = found->firsts;
  const plane_reach *plane = found->planes, *end = plane + (found->end - found->first);
  for (; plane < end; plane++) {
    window code = shift_window(searches, ones);
    code.low = select_bits(unknown, code.low, plane->bits);
    vector known = plane[1].known, earlier = ones;
    unknown = shift_up(splat(-1), known);
    ones = count_lane_ones(firsts & ~unknown, WIDTH);
    vector kept = known + ones - earlier;
    code = (window){keep_low(code.low, kept),
                    code.high & shift_down(splat(-1), constant(2 * WIDTH) - kept)};
    put_lanes(rows, out, code, kept + (unknown >> (WIDTH - 1)), long_code);
  }
}

/* False if the blocks need planes below the bundle's depth. */
ZEST_INLINE bool fill_rows(const zest_coding *coding, const zest_bundle *bundle, unsigned first,
                           const searched_planes *found, cube_rows *rows) {
  enum { MOST_SHORT_ONES = 2 * WIDTH - 8 - CUBE_VALUES };
  vector ones, start = multiply_pairs(lane_numbers() + first, splat(ROW_BYTES)) * 8;
  window searches = join_searches(found->firsts, &ones);
  row_writer out = {start, {0}};
  put_lanes(rows, &out, (window){found->header, {0}}, found->header_bits, false);
  if (LIKELY(!any_bit(is_less(splat(MOST_SHORT_ONES), ones)))) {
    put_searches(found, searches, rows, &out, false);
  } else {
    put_searches(found, searches, rows, &out, true);
    put_lanes(rows, &out, (window){{0}, {0}}, splat(0), false);
  }
  vector planes = load_lanes(bundle->planes + first), ready = lesser(planes, splat(bundle->depth));
  vector plane = lesser(splat(found->end), most_of(ready, lesser(planes, splat(found->first))));
  vector lacking = lesser(found->end - plane, splat(found->end - found->first));
  vector plane_bits =
      lesser(found->planes[found->end - found->first].known + 1, splat(CUBE_VALUES));
  vector bits = out.bit - start - multiply_pairs(lacking, plane_bits),
         budget = splat(coding->maxbits);
  vector searched = lesser(bits, budget);
  bits = lesser(bits + at_least_zero(ready - plane) * CUBE_VALUES, budget);
  store_lanes(rows->bits + first, searched);
  store_lanes(rows->verbatim_plane + first, plane);
  store_lanes(rows->verbatim_bits + first, bits - searched);
  rows->unfilled |= lane_flags(is_less(bits, budget)) << first;
  return !any_bit(is_less(ready, planes) & is_less(bits, budget));
}

/* Copying too much is cheaper than a loop of the right length. */
ZEST_INLINE void append_verbatim(const uint8_t *string, size_t block, cube_rows *rows) {
  const uint8_t *from = string + rows->verbatim_plane[block] * sizeof(word);
  size_t bit = rows->bits[block], bytes = (bit % 8 + rows->verbatim_bits[block]) / 8, done = 0;
  uint8_t *to = rows->bytes[block] + bit / 8;
  *to = (uint8_t)(low_bits(*to, bit % 8) | *from << bit % 8);
  do {
    UNROLLED for (size_t i = 0; i < VERBATIM_STEP / sizeof(vector); i++, done += sizeof(vector)) {
      store_vector(to + 1 + done, load_from_bit(from + done, splat(8 - bit % 8)));
    }
  } while (done < bytes);
}

/* Blocks that fill the same whole bytes need no shifting, nor the stage. False if these do not. */
ZEST_INLINE bool copy_whole_rows(const zest_coding *coding, const cube_rows *rows, unsigned blocks,
                                 zest_bundle *bundle, zest_output *output) {
  size_t bytes = coding->maxbits / 8;
  bool suit = !low_bits(rows->unfilled, blocks) && coding->maxbits % 8 == 0 && bytes >= PART_BYTES;
  uint8_t *to = suit ? zest_output_reserve(output, blocks * bytes) : NULL;
  for (size_t block = 0; to && block < blocks; block++, to += bytes) {
    const uint8_t *row = rows->bytes[block];
    __builtin_prefetch((const void *)((uintptr_t)to + ZEST_ENCODED_CUBES * bytes));
    for (size_t done = 0; done + PART_BYTES < bytes; done += PART_BYTES) {
      memcpy(to + done, row + done, PART_BYTES);
      __asm__(""); /* or the loop becomes a call */
    }
    memcpy(to + bytes - PART_BYTES, row + bytes - PART_BYTES, PART_BYTES);
    bundle->bits[block] = coding->maxbits;
  }
  return to;
}

ZEST_INLINE void join_rows(const zest_coding *coding, const cube_rows *rows, unsigned blocks,
                           zest_bundle *bundle, zest_output *output) {
  bit_writer out = resume(output);
  for (size_t block = 0; block < blocks; block++) {
    make_room(&out, output, 3);
    uint64_t start = out.bit;
    put_verbatim(&out, rows->bytes[block], start + rows->bits[block] + rows->verbatim_bits[block]);
    bundle->bits[block] = pad(&out, output, start, coding->minbits);
  }
  suspend(&out, output);
}

ZEST_INLINE bool encode_cubes(const zest_coding *shared, zest_bundle *bundle, unsigned blocks,
                              zest_output *output) {
  const zest_coding coding = *shared;
  cube_rows rows;
  rows.unfilled = 0;
  ZEST_ASSERT(blocks <= ZEST_ENCODED_CUBES);
  clear_spare_lanes(bundle, blocks);
  searched_planes found[ZEST_ENCODED_CUBES / LANES];
  for (unsigned first = 0; first < blocks; first += LANES) {
    find_searches(&coding, bundle, first, blocks, &found[first / LANES]);
  }
  for (unsigned first = 0; first < blocks; first += LANES) {
    if (!fill_rows(&coding, bundle, first, &found[first / LANES], &rows)) {
      return false;
    }
  }
  for (size_t block = 0; block < blocks; block++) {
    append_verbatim(bundle->strings + block * zest_block_bytes(3, coding.width), block, &rows);
  }
  if (!copy_whole_rows(&coding, &rows, blocks, bundle, output)) {
    join_rows(&coding, &rows, blocks, bundle, output);
  }
  return true;
}

#endif
