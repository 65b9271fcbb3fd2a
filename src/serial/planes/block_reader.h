/* Reads the bits of one block, either with no regard for the end of the input or carefully. */
#ifndef ZEST_SERIAL_PLANES_BLOCK_READER_H
#define ZEST_SERIAL_PLANES_BLOCK_READER_H

#include "serial/planes/bits.h"

/* The flags are constants wherever a reader is made, so each use is compiled for one kind. */
typedef struct block_reader {
  const uint8_t *bytes;
  uint64_t bit;
  uint64_t budget;
  /* A careful reader sees zeros after the first `sure` bytes. It raises that, up to `size`, as it
   * learns how long the block must at least be. */
  uint64_t sure;
  uint64_t size;
  bool careful;
  bool stores; /* or only finds the block's length */
} block_reader;

/* Declares that the block has `count` more bits, or else ends at its budget. */
ZEST_INLINE void expect_bits(block_reader *in, uint64_t count) {
  if (in->careful) {
    uint64_t end = zest_min(in->bit + count, in->budget);
    in->sure = zest_max(in->sure, zest_min((end + 7) / 8, in->size));
  }
}

/* The bit up to which what the reader sees is the input. */
ZEST_INLINE uint64_t sight(const block_reader *in) {
  return in->careful && in->sure < in->size ? 8 * in->sure : UINT64_MAX;
}

ZEST_INLINE uint64_t peek_at(const block_reader *in, uint64_t bit) {
  if (!in->careful) {
    return peek(in->bytes, bit);
  }
  uint64_t first = 0, seen = 0;
  if (LIKELY(in->sure >= 8)) {
    first = zest_min(bit / 8, in->sure - 8);
    seen = load_word(in->bytes + first);
  } else {
    for (uint64_t byte = in->sure; byte--;) {
      seen = seen << 8 | in->bytes[byte];
    }
  }
  return (seen >> (bit - 8 * first) % 64) & -(uint64_t)(bit - 8 * first < 64);
}

ZEST_INLINE uint64_t peek_word_at(const block_reader *in, uint64_t bit) {
  return in->careful ? peek_at(in, bit) | peek_at(in, bit + 32) << 32 : peek_word(in->bytes, bit);
}

/* Adds at most PEEK_BITS bits to a string that is zero from `place` on. */
ZEST_INLINE void deposit(const block_reader *in, uint8_t *string, uint64_t place, uint64_t bits) {
  if (in->stores) {
    store_word(string + place / 8, string[place / 8] | bits << place % 8);
  }
}

/* Copies bits from the stream to the end of a string, up to the budget, and returns their count. */
ZEST_INLINE uint64_t get_verbatim(block_reader *in, uint8_t *string, uint64_t place, uint64_t count,
                                  bool at_whole_byte) {
  enum { STEP = PEEK_BITS / 8 * 8 };
  count = zest_min(count, in->budget - in->bit);
  expect_bits(in, count);
  uint64_t bit = in->bit, end = bit + count;
  in->bit = end;
  if (in->stores && at_whole_byte) {
    for (string += place / 8; bit + 64 <= end; bit += 64, string += 8) {
      store_word(string, peek_word_at(in, bit));
    }
    store_word(string, low_bits(peek_word_at(in, bit), end - bit));
  } else if (in->stores) {
    do {
      deposit(in, string, place, low_bits(peek_at(in, bit), zest_min(STEP, end - bit)));
      place += STEP;
      bit += STEP;
    } while (bit < end);
  }
  return count;
}

#endif
