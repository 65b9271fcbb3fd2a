/* The fastest way between a vector of 3D or 4D blocks and their strings, down to a depth. */
#ifndef ZEST_SERIAL_TRANSFORM_LARGE_STRINGS_H
#define ZEST_SERIAL_TRANSFORM_LARGE_STRINGS_H

#include "serial/transform/shuffled_strings.h"

/* Leaves the rest to store_to_depth, and returns the union of the digits. */
ZEST_INLINE vector slice_to_depth(const vector *block, unsigned dims, unsigned depth,
                                  vector *string) {
#if defined(SHUFFLES_STRINGS)
  return depth <= 16   ? slice_shuffled(block, dims, 16, string)
         : depth == 24 ? slice_shuffled(block, dims, 24, string)
                       : slice_shuffled(block, dims, WIDTH, string);
#else
  return WIDTH == 64 && depth <= 32 ? slice_large(block, dims, 32, string)
                                    : slice_large(block, dims, WIDTH, string);
#endif
}

/* transpose_bits and store_strings in one pass, for when a plane is one word. */
ZEST_INLINE void store_word_planes(const vector *string, unsigned depth, uint8_t *strings) {
  uintptr_t places[LANES];
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) {
    places[lane] = lane * zest_block_bytes(3, WIDTH);
  }
  ROLLED for (size_t first = 0; first < depth; first += 8) {
    vector planes[8], words[8];
    UNROLLED for (size_t i = 0; i < 8; i++) { words[i] = string[first + 7 - i]; }
    transpose_fields(words, 8, 1, false);
    UNROLLED for (size_t i = 0; i < 8; i++) { planes[i] = words[7 - i]; }
    UNROLLED for (size_t i = 0; i < 8; i += PART_WORDS) {
      scatter_words(places, (uintptr_t)(strings + (first + i) * WORD_BYTES), planes + i);
    }
  }
}

ZEST_INLINE void store_to_depth(vector *string, unsigned dims, unsigned depth, uint8_t *strings) {
  size_t words = depth * zest_block_values(dims) / WIDTH, pitch = zest_block_bytes(dims, WIDTH);
  if (zest_block_values(dims) == WIDTH) {
    store_word_planes(string, depth, strings);
    return;
  }
  transpose_bits(string, dims, depth);
#if defined(SHUFFLES_STRINGS)
  store_shuffled(string, words, pitch, strings);
#else
  store_strings(string, words, pitch, strings);
#endif
}

/* The reverse of store_word_planes. */
ZEST_INLINE void load_word_planes(const uint8_t *strings, unsigned depth, vector *string) {
  uintptr_t places[LANES];
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) {
    places[lane] = lane * zest_block_bytes(3, WIDTH);
  }
  ROLLED for (size_t first = 0; first < depth; first += 8) {
    vector planes[8], words[8];
    UNROLLED for (size_t i = 0; i < 8; i += PART_WORDS) {
      gather_words(places, (uintptr_t)(strings + (first + i) * WORD_BYTES), planes + i);
    }
    UNROLLED for (size_t i = 0; i < 8; i++) { words[i] = planes[7 - i]; }
    transpose_fields(words, 8, 1, false);
    UNROLLED for (size_t i = 0; i < 8; i++) { string[first + i] = words[7 - i]; }
  }
}

ZEST_INLINE void join_to_depth(const uint8_t *strings, unsigned dims, unsigned depth, vector planes,
                               vector *string, vector *block) {
  size_t words = depth * zest_block_values(dims) / WIDTH, pitch = zest_block_bytes(dims, WIDTH);
#if defined(SHUFFLES_STRINGS)
  load_shuffled(strings, words, pitch, string);
  transpose_bits(string, dims, depth);
  if (depth <= 16) {
    join_shuffled(string, dims, planes, 16, block);
  } else if (depth == 24) {
    join_shuffled(string, dims, planes, 24, block);
  } else {
    join_shuffled(string, dims, planes, WIDTH, block);
  }
#else
  if (zest_block_values(dims) == WIDTH) {
    load_word_planes(strings, depth, string);
  } else {
    load_strings(strings, words, pitch, string);
    transpose_bits(string, dims, depth);
  }
  if (WIDTH == 64 && depth <= 32) {
    join_upper_halves(string, dims, planes, block);
  } else {
    join_large(string, dims, planes, block);
  }
#endif
}

#endif
