/* Reads one block whose end is not known, and after which there may be no memory. The reader of
 * planes/ takes as long over a plane with no search as over any other, and a smooth block consists
 * of such planes. */
#ifndef ZEST_SERIAL_SINGLE_READ_H
#define ZEST_SERIAL_SINGLE_READ_H

#include "serial/single/transpose.h"

typedef struct single_reader {
  const uint8_t *bytes;
  uint64_t input_end;
  uint64_t
      budget; /* at most a bit beyond the input, which is enough to tell that the block is cut */
  uint64_t least_end; /* of the block with its padding */
  uint64_t seen;      /* the bit after the window's last */
  uint64_t held;      /* bits of the window that count */
  uint64_t window;
  bool sees_all; /* a constant: the window holds the whole block, and is never refilled */
} single_reader;

ZEST_INLINE single_reader open_reader(const zest_coding *coding, const uint8_t *bytes,
                                      uint64_t size, uint64_t bit) {
  return (single_reader){
      bytes, 8 * size, zest_min(bit + coding->maxbits, 8 * size + 1), bit + coding->minbits, bit, 0,
      0,     false};
}

ZEST_INLINE uint64_t position(const single_reader *in) { return in->seen - in->held; }

ZEST_INLINE bool has_budget(const single_reader *in) { return position(in) < in->budget; }

/* At least PEEK_BITS bits from `bit` on, with zeros from `end` on, which is later. */
ZEST_INLINE uint64_t peek_before(const uint8_t *bytes, uint64_t bit, uint64_t end) {
  uint64_t size = (end + 7) / 8, first = 0, loaded = 0;
  if (LIKELY(size >= 8)) {
    first = zest_min(bit / 8, size - 8);
    loaded = load_word(bytes + first);
  } else {
    ROLLED while (size--) { loaded = loaded << 8 | bytes[size]; }
  }
  return low_bits(loaded >> (bit - 8 * first), zest_min(end - bit, PEEK_BITS));
}

/* The block has at least `expected` more bits, unless its budget ends first. The window then holds
 * that many, or PEEK_BITS, with zeros for those beyond the budget or the input. */
ZEST_INLINE void refill(single_reader *in, uint64_t expected) {
  uint64_t bit = position(in), sure = (zest_max(bit + expected, in->least_end) + 7) / 8 * 8;
  uint64_t end = zest_min(sure, zest_min(in->budget, in->input_end));
  in->window = LIKELY(bit < end) ? peek_before(in->bytes, bit, end) : 0;
  in->held = zest_min(sure - bit, PEEK_BITS);
  in->seen = bit + in->held;
}

ZEST_INLINE bool lacks(const single_reader *in, uint64_t count) {
  return !in->sees_all && UNLIKELY(in->held < count);
}

ZEST_INLINE void need(single_reader *in, uint64_t count, uint64_t expected) {
  if (lacks(in, count)) {
    refill(in, expected);
  }
}

ZEST_INLINE uint64_t take(single_reader *in, uint64_t count) {
  uint64_t bits = low_bits(in->window, count);
  in->window >>= count % 64;
  in->held -= count;
  return bits;
}

/* For a block within the input whose budget is at most PEEK_BITS. Bits count from its start. */
ZEST_INLINE single_reader open_short_reader(const zest_coding *coding, const uint8_t *bytes,
                                            uint64_t bit) {
  return (single_reader){.budget = coding->maxbits,
                         .seen = 63,
                         .held = 63,
                         .window = peek_before(bytes, bit, bit + coding->maxbits),
                         .sees_all = true};
}

ZEST_INLINE zest_block_header read_header(single_reader *in, const zest_coding *coding,
                                          bool reversible) {
  if (!in->sees_all) {
    /* Given the first bit, the shortest header is that of bit patterns, if there can be any. */
    uint64_t bit = position(in);
    uint32_t first =
        coding->floating && bit < in->input_end ? in->bytes[bit / 8] >> bit % 8 & 1 : 0;
    zest_block_header least = zest_parse_block_header(
        coding, WIDTH, coding->dims, reversible, first | (reversible && coding->floating ? 2 : 0));
    refill(in, least.length + least.planes);
  }
  zest_block_header header =
      zest_parse_block_header(coding, WIDTH, coding->dims, reversible, (uint32_t)in->window);
  if (reversible && lacks(in, header.length)) {
    refill(in, header.length);
    header = zest_parse_block_header(coding, WIDTH, coding->dims, reversible, (uint32_t)in->window);
  }
  take(in, header.length);
  return header;
}

/* Passes the zeros before the next coefficient with a 1, and returns its rank. */
ZEST_INLINE uint64_t find_one(single_reader *in, uint64_t rank, uint64_t last,
                              uint64_t later_planes) {
  for (;;) {
    uint64_t zeros = trailing_zeros(in->window);
    if (LIKELY(zeros < in->held && rank + zeros < last)) {
      take(in, zeros + 1);
      return rank + zeros;
    }
    /* The last coefficient's 1 is not written, nor one that the budget has no room for. */
    zeros =
        zest_min(zest_min(in->held, last - rank), in->budget - zest_min(position(in), in->budget));
    take(in, zeros);
    rank += zeros;
    if (rank == last || !has_budget(in)) {
      return rank;
    }
    refill(in, 1 + later_planes * (rank + 1));
  }
}

/* Reads the plane that is `left` from the end, in a 2D block. */
ZEST_INLINE uint64_t read_short_plane(single_reader *in, uint64_t values, uint64_t *known,
                                      uint64_t left) {
  if (*known >= values - 1) { /* the last coefficient's test is its bit */
    need(in, values, left * values);
    return take(in, values);
  }
  need(in, *known + 1, left * (*known + 1));
  uint64_t bits = take(in, *known);
  while (take(in, 1)) {
    *known = find_one(in, *known, values - 1, left - 1);
    bits |= (uint64_t)1 << *known;
    if (++*known == values) {
      break;
    }
    need(in, 1, 1 + (left - 1) * (*known + 1));
  }
  return bits;
}

ZEST_INLINE void put_in_rows(plane_rows *rows, uint64_t rank, uint64_t place, uint64_t bits,
                             unsigned count) {
  UNROLLED for (unsigned row = 0; row < count / 8; row++) {
    rows->bytes[rank / 8 + row][place] = (uint8_t)(bits >> 8 * row);
  }
}

/* The same for larger blocks, to this place of the rows. Returns how many coefficients are then
 * known. */
ZEST_INLINE uint64_t read_long_plane(single_reader *in, uint64_t values, uint64_t known,
                                     uint64_t left, uint64_t place, plane_rows *rows) {
  uint64_t rank = 0;
  for (; rank + 32 <= known; rank += 32) {
    need(in, 32, left * known - rank);
    put_in_rows(rows, rank, place, take(in, 32), 32);
  }
  if (known == values) {
    return known;
  }
  need(in, known - rank + 1, left * (known + 1) - rank);
  if (known < 8) {
    put_in_rows(rows, 0, place, take(in, known), 8);
  } else {
    put_in_rows(rows, rank, place, take(in, known - rank), 32);
  }
  while (take(in, 1)) {
    known = find_one(in, known, values - 1, left - 1);
    rows->bytes[known / 8][place] |= 1U << known % 8;
    if (++known == values) {
      break;
    }
    need(in, 1, 1 + (left - 1) * (known + 1));
  }
  return known;
}

/* Returns the first plane that is not empty, or `planes` if there is none within the budget. */
ZEST_INLINE uint64_t skip_empty_planes(single_reader *in, uint64_t planes) {
  for (uint64_t plane = 0; plane < planes && has_budget(in);) {
    need(in, 1, planes - plane);
    uint64_t empty = zest_min(zest_min(trailing_zeros(in->window), in->held), planes - plane);
    take(in, empty);
    plane += empty;
    if (in->window & 1) {
      return plane;
    }
    if (in->sees_all) {
      break;
    }
  }
  return planes;
}

/* Reads the planes from `plane` on, in 2D to 4D. */
ZEST_INLINE void read_digits(single_reader *in, unsigned dims, uint64_t plane, uint64_t planes,
                             block *digits) {
  uint64_t known = 0, values = zest_block_values(dims);
  plane_rows rows;
  clear_vectors(&rows, vectors_in(dims));
  do {
    uint64_t place = WIDTH - 1 - plane;
    if (dims == 2) {
      put_in_rows(&rows, 0, place, read_short_plane(in, values, &known, planes - plane), 16);
    } else {
      known = read_long_plane(in, values, known, planes - plane, place, &rows);
    }
  } while (++plane < planes && has_budget(in));
  make_digits(&rows, dims, known, plane, digits);
}

#endif
