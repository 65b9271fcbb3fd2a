/* Between values and a plane string for one lossy 1D block. With four values, filling a vector of
 * blocks costs more than the block itself, so this stays in scalar registers. */
#ifndef ZEST_SERIAL_SINGLE_LINE_H
#define ZEST_SERIAL_SINGLE_LINE_H

#include <string.h>

#include "codec/plain_block.h"
#include "serial/batch.h"

enum { PLANES_IN_WORD = 16 };

ZEST_INLINE uint64_t swap_bits(uint64_t word, unsigned distance, uint64_t lower) {
  uint64_t differing = (word ^ word >> distance) & lower;
  return word ^ differing ^ differing << distance;
}

ZEST_INLINE uint64_t reverse_nibbles(uint64_t word) {
  return swap_bits(__builtin_bswap64(word), 4, 0x0f0f0f0f0f0f0f0fULL);
}

/* Four 16-bit numbers become sixteen planes of four bits, top plane first, and back. */
ZEST_INLINE uint64_t planes_of_numbers(uint64_t word) {
  word = swap_bits(swap_bits(word, 24, 0x00000000ff00ff00ULL), 6, 0x00cc00cc00cc00ccULL);
  word = swap_bits(swap_bits(word, 12, 0x0000f0f00000f0f0ULL), 3, 0x0a0a0a0a0a0a0a0aULL);
  return reverse_nibbles(word);
}

ZEST_INLINE uint64_t numbers_of_planes(uint64_t word) {
  word = reverse_nibbles(word);
  word = swap_bits(swap_bits(word, 3, 0x0a0a0a0a0a0a0a0aULL), 12, 0x0000f0f00000f0f0ULL);
  return swap_bits(swap_bits(word, 6, 0x00cc00cc00cc00ccULL), 24, 0x00000000ff00ff00ULL);
}

/* The same coding, with all that the compiler can use spelt out. */
ZEST_INLINE zest_coding line_coding(const zest_coding *coding, unsigned width) {
  return (zest_coding){.width = width,
                       .dims = 1,
                       .maxprec = coding->maxprec,
                       .minexp = coding->minexp,
                       .floating = coding->floating};
}

ZEST_INLINE void analyze_line(const zest_coding *general, unsigned width, const void *line,
                              zest_batch *batch) {
  const zest_coding coding = line_coding(general, width);
  uint64_t values[4] = {0}, integers[4] = {0}, digits[4];
  for (size_t i = 0; i < 4; i++) {
    memcpy(&values[i], (const char *)line + i * width / 8, width / 8);
  }
  int exponent = coding.floating ? zest_plain_exponent(&coding, values) : 0;
  unsigned biased = exponent + zest_exponent_bias(width);
  zest_plain_integers(&coding, values, exponent, integers);
  zest_plain_analyze(&coding, integers, digits);
  batch->exponent[0] = biased;
  batch->planes[0] = biased ? zest_plain_lossy_planes(&coding, exponent) : 0;
  batch->empty[0] =
      __builtin_clzll((digits[0] | digits[1] | digits[2] | digits[3] | 1) << (64 - width));
  /* A plane takes at least a bit, so a small budget never reaches the lower ones. */
  unsigned reached = zest_min(batch->planes[0], general->maxbits - zest_block_header_bits(&coding));
  memset(batch->strings, 0, width / 2);
  for (size_t word = 0; word * PLANES_IN_WORD < reached; word++) {
    uint64_t numbers = 0;
    for (unsigned i = 0; i < 4; i++) {
      numbers |= (digits[i] >> (width - PLANES_IN_WORD * (word + 1)) & 0xffff) << 16 * i;
    }
    uint64_t planes = planes_of_numbers(numbers);
    memcpy(batch->strings + 8 * word, &planes, sizeof planes);
  }
}

ZEST_INLINE void synthesize_line(const zest_coding *general, unsigned width,
                                 const zest_batch *batch, void *line) {
  const zest_coding coding = line_coding(general, width);
  uint64_t digits[4] = {0}, integers[4];
  for (size_t word = 0; word * PLANES_IN_WORD < batch->planes[0]; word++) {
    uint64_t planes;
    memcpy(&planes, batch->strings + 8 * word, sizeof planes);
    uint64_t numbers = numbers_of_planes(planes);
    for (unsigned i = 0; i < 4; i++) {
      digits[i] |= (numbers >> 16 * i & 0xffff) << (width - PLANES_IN_WORD * (word + 1));
    }
  }
  zest_plain_synthesize(&coding, digits, integers);
  int exponent = (int)batch->exponent[0] - zest_exponent_bias(width);
  for (size_t i = 0; i < 4; i++) {
    uint64_t value =
        coding.floating ? zest_plain_dequantize(integers[i], exponent, width) : integers[i];
    memcpy((char *)line + i * width / 8, &value, width / 8);
  }
}

#endif
