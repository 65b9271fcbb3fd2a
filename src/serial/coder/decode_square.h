/* Reads the planes of a 2D block that no budget cuts. Once the loop over planes ends, no branch
 * depends on its bits. */
#ifndef ZEST_SERIAL_CODER_DECODE_SQUARE_H
#define ZEST_SERIAL_CODER_DECODE_SQUARE_H

#include "serial/coder/decode_planes.h"

/* A window still holds a whole group after this many empty planes. */
enum { SQUARE_FEW_EMPTY = 16, SQUARE_VALUES = 16 };

/* The string's planes stop at `end`, and `left` of them follow this one. */
ZEST_INLINE void store_square_plane(const block_reader *in, uint8_t *end, uint64_t left,
                                    uint64_t bits) {
  if (in->stores) {
    memcpy(end - 2 * (left + 1), &bits, 2);
  }
}

/* Planes past the block's last are left as they come, and may reach into the next string. */
ZEST_INLINE void get_verbatim_squares(block_reader *in, uint8_t *end, uint64_t left) {
  uint64_t bit = in->bit;
  in->bit += left * SQUARE_VALUES;
  if (in->stores) {
    uint8_t *string = end - 2 * left;
    do {
      copy_four_words(string, in->bytes, bit);
      string += sizeof(four_words);
      bit += 8 * sizeof(four_words);
    } while (bit < in->bit);
  }
}

/* False if the block has more empty planes than a window shows. */
ZEST_INLINE bool get_square(block_reader *in, uint8_t *string, uint64_t planes, unsigned width) {
  uint64_t loaded = peek(in->bytes, in->bit);
  uint64_t plane = zest_min(trailing_zeros(loaded), planes - 1), window = loaded >> plane;
  if (in->stores) {
    memset(string, 0, 2 * SQUARE_FEW_EMPTY);
  }
  if (UNLIKELY(plane > SQUARE_FEW_EMPTY)) {
    if (plane >= PEEK_BITS) {
      return false;
    }
    if (in->stores) {
      memset(string, 0, zest_block_bytes(2, width));
    }
    window = peek(in->bytes, in->bit + plane);
  }
  /* Two groups and the known bits between them fit a window, so no step waits for a load. */
  uint64_t group_bit = in->bit + plane, known = 0, known_bits = 0, reach, found;
  uint8_t *end = in->stores ? string + 2 * planes : NULL;
  uint64_t left = planes - plane;
  for (;;) {
    loaded = peek(in->bytes, group_bit);
    group_window group = parse_window(2 * window + 1, 0);
    uint64_t length = trailing_zeros(group.stops), ones = count_ones(group.ones);
    uint64_t next = known + 2 * length;
    __asm__("" : "+r"(next)); /* `ones` comes last, and must be subtracted last */
    reach = known + length - ones;
    found = drop_followers(group.ones) >> 1;
    if (!--left || reach >= SQUARE_VALUES - 1) {
      break;
    }
    store_square_plane(in, end, left, known_bits | found << known);
    window = loaded >> (next - ones) % 64;
    group_bit += next - ones;
    known_bits = low_bits(loaded >> length % 64, reach);
    known = reach;
  }
  /* The last coefficient's 1 is not written, and what was taken for it belongs to the next plane.
   */
  uint64_t span = zest_min(reach, SQUARE_VALUES - 1) - known;
  uint64_t last = (uint64_t)(reach >= SQUARE_VALUES) << (SQUARE_VALUES - 1);
  found = low_bits(found, span);
  store_square_plane(in, end, left, known_bits | found << known | last);
  in->bit = group_bit + 1 + span + count_ones(found);
  get_verbatim_squares(in, end, left);
  return true;
}

#endif
