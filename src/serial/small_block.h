/* Between values and a plane string for one small lossy block: 1D both ways, and 2D for decoding.
 * Filling a vector of blocks would cost more than the block itself, so this is scalar. */
#ifndef ZEST_SERIAL_SMALL_BLOCK_H
#define ZEST_SERIAL_SMALL_BLOCK_H

#include <string.h>

#include "codec/plain_block.h"
#include "serial/common/bundle.h"
#include "serial/planes/bits.h"

#define LOW_NIBBLES 0x0f0f0f0f0f0f0f0fULL

enum { PLANES_IN_WORD = 16 };

ZEST_INLINE uint64_t swap_bits(uint64_t word, unsigned distance, uint64_t lower) {
  uint64_t differing = (word ^ word >> distance) & lower;
  return word ^ differing ^ differing << distance;
}

ZEST_INLINE uint64_t reverse_nibbles(uint64_t word) {
  return swap_bits(__builtin_bswap64(word), 4, LOW_NIBBLES);
}

/* Bit k of 16-bit part i becomes bit i of nibble k, and back. */
ZEST_INLINE uint64_t interleave_parts(uint64_t word) {
  word = swap_bits(swap_bits(word, 24, 0x00000000ff00ff00ULL), 6, 0x00cc00cc00cc00ccULL);
  return swap_bits(swap_bits(word, 12, 0x0000f0f00000f0f0ULL), 3, 0x0a0a0a0a0a0a0a0aULL);
}

ZEST_INLINE uint64_t separate_parts(uint64_t word) {
  word = swap_bits(swap_bits(word, 3, 0x0a0a0a0a0a0a0a0aULL), 12, 0x0000f0f00000f0f0ULL);
  return swap_bits(swap_bits(word, 6, 0x00cc00cc00cc00ccULL), 24, 0x00000000ff00ff00ULL);
}

/* The same lossy coding, with all that the compiler can use spelt out. */
ZEST_INLINE zest_coding small_coding(const zest_coding *coding, unsigned width, unsigned dims) {
  return (zest_coding){.width = width,
                       .dims = dims,
                       .maxprec = coding->maxprec,
                       .minexp =
                           coding->minexp > ZEST_MIN_EXPONENT ? coding->minexp : ZEST_MIN_EXPONENT,
                       .floating = coding->floating};
}

ZEST_INLINE void analyze_line(const zest_coding *general, unsigned width, const void *line,
                              zest_bundle *bundle) {
  const zest_coding coding = small_coding(general, width, 1);
  uint64_t values[4] = {0}, integers[4] = {0}, digits[4];
  for (size_t i = 0; i < 4; i++) {
    memcpy(&values[i], (const char *)line + i * width / 8, width / 8);
  }
  int exponent = coding.floating ? zest_plain_exponent(&coding, values) : 0;
  unsigned biased = exponent + zest_exponent_bias(width);
  zest_plain_integers(&coding, values, exponent, integers);
  zest_plain_analyze(&coding, integers, digits);
  bundle->exponent[0] = biased;
  bundle->planes[0] = biased ? zest_plain_lossy_planes(&coding, exponent) : 0;
  bundle->empty[0] =
      __builtin_clzll((digits[0] | digits[1] | digits[2] | digits[3] | 1) << (64 - width));
  /* A plane takes at least a bit, so a small budget never reaches the lower ones. */
  unsigned reached =
      zest_min(bundle->planes[0], general->maxbits - zest_block_header_bits(&coding));
  memset(bundle->strings, 0, width / 2);
  for (size_t word = 0; word * PLANES_IN_WORD < reached; word++) {
    uint64_t numbers = 0;
    for (unsigned i = 0; i < 4; i++) {
      numbers |= (digits[i] >> (width - PLANES_IN_WORD * (word + 1)) & 0xffff) << 16 * i;
    }
    store_word(bundle->strings + 8 * word, reverse_nibbles(interleave_parts(numbers)));
  }
}

ZEST_INLINE void add_digits_1d(const uint8_t *string, unsigned planes, unsigned width,
                               uint64_t digits[4]) {
  for (size_t done = 0; done < planes; done += PLANES_IN_WORD) {
    uint64_t numbers = separate_parts(reverse_nibbles(load_word(string + done / 2)));
    for (unsigned i = 0; i < 4; i++) {
      digits[i] |= (numbers >> 16 * i & 0xffff) << (width - PLANES_IN_WORD - done);
    }
  }
}

/* Eight planes a step. Swapping a word's bytes puts its top plane last, as a number needs it, and
 * also exchanges the block's halves. */
ZEST_INLINE void add_digits_2d(const uint8_t *string, unsigned planes, unsigned width,
                               uint64_t digits[16]) {
  for (size_t done = 0; done < planes; done += 8) {
    uint64_t upper = interleave_parts(__builtin_bswap64(load_word(string + 2 * done)));
    uint64_t lower = interleave_parts(__builtin_bswap64(load_word(string + 2 * done + 8)));
    const uint64_t bytes[2] = {(upper & LOW_NIBBLES) << 4 | (lower & LOW_NIBBLES),
                               (upper & ~LOW_NIBBLES) | (lower >> 4 & LOW_NIBBLES)};
    for (unsigned i = 0; i < 16; i++) {
      digits[i ^ 8] |= (bytes[i % 2] >> i / 2 * 8 & 0xff) << (width - 8 - done);
    }
  }
}

ZEST_INLINE void synthesize_small(const zest_coding *general, unsigned width, unsigned dims,
                                  const zest_bundle *bundle, void *values) {
  uint64_t digits[16] = {0}, block[16];
  size_t count = zest_block_values(dims);
  if (dims == 1) {
    add_digits_1d(bundle->strings, bundle->planes[0], width, digits);
  } else {
    add_digits_2d(bundle->strings, bundle->planes[0], width, digits);
  }
  const zest_coding coding = small_coding(general, width, dims);
  for (unsigned i = 0; i < count; i++) {
    block[zest_order(dims, i)] = ZEST_FROM_NEGABINARY(digits[i], ZEST_NEGABINARY_MASK);
  }
  for (size_t x = 0; x < (dims == 2 ? 4 : 0); x++) {
    zest_plain_unlift(&coding, block + x, 4);
  }
  int exponent = (int)bundle->exponent[0] - zest_exponent_bias(width);
  for (size_t line = 0; line < count; line += 4) {
    zest_plain_unlift(&coding, block + line, 1);
    for (size_t i = line; i < line + 4; i++) {
      uint64_t value =
          coding.floating ? zest_plain_dequantize(block[i], exponent, width) : block[i];
      memcpy((char *)values + i * width / 8, &value, width / 8);
    }
  }
}

#endif
