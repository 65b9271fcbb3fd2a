/* The planes of a single 1D block. They stay in registers, a word at a time, since the way through
 * memory takes longer than all the rest. */
#ifndef ZEST_SERIAL_SINGLE_LINE_H
#define ZEST_SERIAL_SINGLE_LINE_H

#include "serial/single/read.h"

/* A word has a part of 16 bits for each coefficient, with the top plane highest. Only the code of
 * 14 planes is sure to fit one window. */
enum { PART_BITS = 16, PLANES_AT_ONCE = PEEK_BITS / 4 };

#define EACH_PART 0x0001000100010001ULL

/* The top two planes as nibbles. Here and below, no two terms of a product share a bit. */
ZEST_INLINE uint64_t top_two_planes(uint64_t parts) {
  uint64_t bits = (parts >> 15 & EACH_PART) | (parts >> 10 & EACH_PART << 4);
  return bits * 0x0001000200040008ULL >> 48 & 0xff;
}

/* Four nibbles as the top planes. */
ZEST_INLINE uint64_t parts_of_planes(uint64_t nibbles) {
  nibbles |= nibbles << 15;
  return ((nibbles | nibbles << 30) & 0x1111 * EACH_PART) * 0x8421 & 0xf000 * EACH_PART;
}

/* Writes the planes from `plane` on. The tables take two at a time, so an odd one has an empty
 * partner, whose code is then dropped. */
ZEST_INLINE void put_line(bit_writer *out, const word digits[4], unsigned plane, unsigned planes,
                          uint64_t budget) {
  uint64_t known = 0;
  do {
    uint64_t count = zest_min(planes - plane, PLANES_AT_ONCE), room = budget - out->bit;
    uint64_t parts = 0, code = 0, length = 0, done = 0;
    UNROLLED for (unsigned i = 0; i < 4; i++) {
      parts |= (uint64_t)((word)(digits[i] << plane) >> (WIDTH - PART_BITS)) << PART_BITS * i;
    }
    parts &= (uint16_t)(0xffff0000 >> count) * EACH_PART;
    for (; known < ZEST_1D_STATES && done < count && length < room; done += 2, parts <<= 2) {
      const zest_1d_code *pair = &zest_coder_tables.encode_1d[known][top_two_planes(parts)];
      code |= (uint64_t)pair->bits << length;
      length += pair->length;
      known = pair->known;
    }
    for (; done < count && length < room; done += 2, parts <<= 2, length += 8) {
      code |= top_two_planes(parts) << length;
    }
    length = zest_min(done > count ? length - zest_min(known + 1, 4) : length, room);
    put(out, low_bits(code, length), length);
    plane += PLANES_AT_ONCE;
  } while (plane < planes && out->bit < budget);
}

/* Reads up to four of the `left` planes, and returns their number. Unseen bits pass for zeros: if
 * the planes then need any of them, the block has them. */
ZEST_INLINE uint64_t read_line_step(single_reader *in, uint64_t left, uint64_t *known,
                                    uint64_t *nibbles) {
  uint64_t room = zest_min(in->budget - position(in), ZEST_1D_WINDOW);
  for (;;) {
    const zest_1d_step *step =
        &zest_coder_tables.decode_1d[*known][low_bits(in->window, room) | 1U << room];
    uint64_t length = step->length[zest_min(left, ZEST_1D_STEP_PLANES) - 1];
    if (!lacks(in, length)) {
      uint64_t count = zest_min(step->count, left);
      take(in, length);
      *known = step->known;
      *nibbles = low_bits(step->planes, 4 * count);
      return count;
    }
    refill(in, zest_max(in->held + 1, left * (*known + 1)));
  }
}

/* Reads the planes from `plane` on. */
ZEST_INLINE void read_line(single_reader *in, uint64_t plane, uint64_t planes, word digits[4]) {
  uint64_t known = 0;
  UNROLLED for (unsigned i = 0; i < 4; i++) { digits[i] = 0; }
  do {
    uint64_t parts = 0, count = 0, left = planes - plane;
    bool more = true;
    while (more && known < ZEST_1D_STATES && count <= PART_BITS - ZEST_1D_STEP_PLANES) {
      uint64_t found = 0, done = count;
      count += read_line_step(in, left - count, &known, &found);
      parts |= parts_of_planes(found) >> done;
      more = count < left && has_budget(in);
    }
    if (more && known >= ZEST_1D_STATES && count < PLANES_AT_ONCE) {
      uint64_t verbatim = zest_min(left, PLANES_AT_ONCE) - count;
      need(in, 4 * verbatim, 4 * (left - count));
      uint64_t nibbles = take(in, 4 * verbatim);
      for (uint64_t done = 0; done < verbatim; done += 4, nibbles >>= 16) {
        parts |= parts_of_planes(nibbles & 0xffff) >> (count + done);
      }
      count += verbatim;
    }
    UNROLLED for (unsigned i = 0; i < 4; i++) {
      digits[i] |= (word)((word)(parts >> PART_BITS * i) << (WIDTH - PART_BITS)) >> plane;
    }
    plane += count;
  } while (plane < planes && has_budget(in));
}

#endif
