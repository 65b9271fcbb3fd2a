/* Coefficients to plane strings and back: a transpose of bits within each lane, then one of words
 * across lanes. Every step of the first is its own inverse. */
#ifndef ZEST_SERIAL_TRANSFORM_PLANE_STRINGS_H
#define ZEST_SERIAL_TRANSFORM_PLANE_STRINGS_H

#include "codec/order.h"
#include "serial/common/bundle.h"
#include "serial/simd/parts.h"
#include "serial/transform/numbers.h"

enum { WORD_BYTES = WIDTH / 8, WIDTH_LOG = WIDTH == 32 ? 5 : 6 };

ZEST_INLINE vector load_digits(const vector *block, unsigned dims, unsigned rank) {
  return ZEST_TO_NEGABINARY(block[zest_order(dims, rank)], NEGABINARY_MASK);
}

ZEST_INLINE vector from_digits(vector digits) {
  return ZEST_FROM_NEGABINARY(digits, NEGABINARY_MASK);
}

ZEST_INLINE void store_digits(vector *block, unsigned dims, unsigned rank, vector digits) {
  block[zest_order(dims, rank)] = from_digits(digits);
}

/* For loops that store to the stack by the order. With the table itself, a few in a hundred of the
 * addresses at which the library can be loaded make Zen 3 decode a quarter more slowly. */
ZEST_INLINE void copy_order(unsigned dims, uint8_t (*order)[MAX_VALUES]) {
  for (unsigned rank = 0; rank < zest_block_values(dims); rank++) {
    (*order)[rank] = (uint8_t)zest_order(dims, rank);
  }
  __asm__("" : "+m"(*order));
}

/* In 1D and 2D a word holds several planes. Stage s trades bit s of the position in a word for a
 * bit of the word's number, first moving the coefficient's number in and then the plane's. Trading
 * in the opposite sense complements both bits, which puts the top plane first. */
ZEST_INLINE bool stage_complements(unsigned stage, unsigned dims) { return stage / (2 * dims) % 2; }

ZEST_INLINE void pack_stage(vector *words, unsigned dims, unsigned stage) {
  unsigned partner = 1U << stage % (2 * dims), flip = stage_complements(stage, dims) ? partner : 0;
  UNROLLED for (unsigned i = 0; i < zest_block_values(dims); i++) {
    if ((i & partner) == flip) {
      trade_fields(&words[i], &words[i ^ partner], 1U << stage);
    }
  }
}

/* Where the stages leave word `place` of the string. */
ZEST_INLINE unsigned packed_word(unsigned place, unsigned dims) {
  unsigned number = 0;
  UNROLLED for (unsigned bit = 0; bit < 2 * dims; bit++) {
    unsigned stage = WIDTH_LOG - 2 * dims + bit;
    number |= ((place >> bit & 1) ^ !stage_complements(stage, dims)) << stage % (2 * dims);
  }
  return number;
}

/* Returns the union of the digits, as slice_large does. */
ZEST_INLINE vector slice_small(const vector *block, unsigned dims, vector *string) {
  vector words[16], any = {0};
  UNROLLED for (unsigned i = 0; i < zest_block_values(dims); i++) {
    words[i] = load_digits(block, dims, i);
    any |= words[i];
  }
  UNROLLED for (unsigned stage = 0; stage < WIDTH_LOG; stage++) { pack_stage(words, dims, stage); }
  UNROLLED for (unsigned i = 0; i < zest_block_values(dims); i++) {
    string[i] = words[packed_word(i, dims)];
  }
  return any;
}

/* The string may go on with other bits after its planes. */
ZEST_INLINE void join_small(const vector *string, unsigned dims, vector planes, vector *block) {
  vector words[16], kept = top_bits(planes);
  UNROLLED for (unsigned i = 0; i < zest_block_values(dims); i++) {
    words[packed_word(i, dims)] = string[i];
  }
  UNROLLED for (unsigned stage = 0; stage < WIDTH_LOG; stage++) {
    pack_stage(words, dims, WIDTH_LOG - 1 - stage);
  }
  UNROLLED for (unsigned i = 0; i < zest_block_values(dims); i++) {
    store_digits(block, dims, i, words[i] & kept);
  }
}

/* Transposes `count` words as a square of fields of `unit` bits. The order of the stages matters
 * only to how much of the work falls away when half of the words are unwanted or zero. */
ZEST_INLINE void transpose_fields(vector *words, unsigned count, unsigned unit, bool rising) {
  UNROLLED for (unsigned stage = 0; stage < 3; stage++) {
    unsigned partner = rising ? 1U << stage : 4U >> stage;
    UNROLLED for (unsigned i = 0; i < count; i++) {
      if (partner < count && !(i & partner)) {
        trade_fields(&words[i], &words[i + partner], partner * unit);
      }
    }
  }
}

/* 2D blocks of 32-bit values with no more planes than this take half of the work, since two
 * coefficients share a word. */
enum { SHALLOW_PLANES = 16 };

ZEST_INLINE bool is_shallow_square(unsigned dims, vector planes) {
  return dims == 2 && WIDTH == 32 && !any_bit(is_less(splat(SHALLOW_PLANES), planes));
}

ZEST_INLINE vector slice_shallow_square(const vector *block, vector *string) {
  vector words[8], any = {0};
  UNROLLED for (unsigned i = 0; i < 8; i++) {
    vector early = load_digits(block, 2, i), late = load_digits(block, 2, 8 + i);
    any |= early | late;
    trade_fields(&early, &late, 16);
    words[i] = late;
  }
  transpose_fields(words, 8, 1, false);
  UNROLLED for (unsigned i = 0; i < 4; i++) {
    vector *even_planes = &words[7 - 2 * i], *odd_planes = &words[6 - 2 * i];
    trade_fields(even_planes, odd_planes, 16);
    trade_fields(even_planes, odd_planes, 8);
    string[4 + i] = *even_planes;
    string[i] = *odd_planes;
  }
  return any;
}

ZEST_INLINE void join_shallow_square(const vector *string, vector planes, vector *block) {
  vector words[8], kept = top_bits(planes);
  UNROLLED for (unsigned i = 0; i < 4; i++) {
    vector *even_planes = &words[7 - 2 * i], *odd_planes = &words[6 - 2 * i];
    *even_planes = string[4 + i];
    *odd_planes = string[i];
    trade_fields(even_planes, odd_planes, 8);
    trade_fields(even_planes, odd_planes, 16);
  }
  transpose_fields(words, 8, 1, false);
  UNROLLED for (unsigned i = 0; i < 8; i++) {
    store_digits(block, 2, i, words[i] << 16 & kept);
    store_digits(block, 2, 8 + i, words[i] & kept);
  }
}

/* In 3D and 4D a plane is one or more words, each from a square of WIDTH coefficients. Bytes are
 * transposed first, so that the bits can be done eight planes at a time, and only where needed.
 * Between the two, this is where a square keeps its word `i`. */
ZEST_INLINE vector *square_word(vector *string, unsigned dims, size_t square, size_t i) {
  return string + (WIDTH - 1 - i) * (zest_block_values(dims) / WIDTH) + square;
}

ZEST_INLINE void transpose_bits(vector *string, unsigned dims, unsigned depth) {
  ROLLED for (size_t first = WIDTH - depth; first < WIDTH; first += 8) {
    ROLLED for (size_t square = 0; square < zest_block_values(dims) / WIDTH; square++) {
      vector words[8];
      UNROLLED for (unsigned i = 0; i < 8; i++) {
        words[i] = *square_word(string, dims, square, first + i);
      }
      transpose_fields(words, 8, 1, false);
      UNROLLED for (unsigned i = 0; i < 8; i++) {
        *square_word(string, dims, square, first + i) = words[i];
      }
    }
  }
}

/* Leaves the bits for transpose_bits, and returns the union of the digits. `depth` is a constant,
 * so that the work on planes below it is compiled away. */
ZEST_INLINE vector slice_large(const vector *block, unsigned dims, unsigned depth, vector *string) {
  vector any = {0};
  ROLLED for (size_t square = 0; square < zest_block_values(dims) / WIDTH; square++) {
    ROLLED for (size_t first = 0; first < 8; first++) {
      vector words[WORD_BYTES];
      UNROLLED for (unsigned i = 0; i < WORD_BYTES; i++) {
        words[i] = load_digits(block, dims, square * WIDTH + first + 8 * i);
        any |= words[i];
      }
      transpose_fields(words, WORD_BYTES, 8, false);
      UNROLLED for (unsigned i = (WIDTH - depth) / 8; i < WORD_BYTES; i++) {
        *square_word(string, dims, square, first + 8 * i) = words[i];
      }
    }
  }
  return any;
}

/* Words after a lane's planes may hold anything. */
ZEST_INLINE void join_large(vector *string, unsigned dims, vector planes, vector *block) {
  vector kept = top_bits(planes);
  uint8_t order[MAX_VALUES];
  copy_order(dims, &order);
  ROLLED for (size_t square = 0; square < zest_block_values(dims) / WIDTH; square++) {
    ROLLED for (size_t first = 0; first < 8; first++) {
      vector words[WORD_BYTES];
      UNROLLED for (unsigned i = 0; i < WORD_BYTES; i++) {
        words[i] = *square_word(string, dims, square, first + 8 * i);
      }
      transpose_fields(words, WORD_BYTES, 8, true);
      UNROLLED for (unsigned i = 0; i < WORD_BYTES; i++) {
        block[order[square * WIDTH + first + 8 * i]] = from_digits(words[i] & kept);
      }
    }
  }
}

/* The same for 64-bit values with at most 32 planes. Two coefficients share a word to the end. */
ZEST_INLINE void join_upper_halves(vector *string, unsigned dims, vector planes, vector *block) {
  typedef uint32_t halves __attribute__((vector_size(VECTOR_BYTES)));
  vector kept = top_bits(planes) | top_bits(planes) >> WIDTH / 2;
  uint8_t order[MAX_VALUES];
  copy_order(dims, &order);
  ROLLED for (size_t square = 0; square < zest_block_values(dims) / WIDTH; square++) {
    ROLLED for (size_t first = 0; first < 8; first++) {
      vector words[4];
      UNROLLED for (unsigned i = 0; i < 4; i++) {
        words[i] = *square_word(string, dims, square, WIDTH - 32 + first + 8 * i);
      }
      transpose_fields(words, 4, 8, true);
      UNROLLED for (unsigned i = 0; i < 4; i++) {
        size_t rank = square * WIDTH + first + 8 * i;
        vector both =
            (vector)ZEST_FROM_NEGABINARY((halves)(words[i] & kept), (uint32_t)NEGABINARY_MASK);
        block[order[rank]] = both << WIDTH / 2;
        block[order[rank + WIDTH / 2]] = both >> WIDTH / 2 << WIDTH / 2;
      }
    }
  }
}

ZEST_INLINE void clear_spare_lanes(zest_bundle *bundle, unsigned blocks) {
  for (unsigned spare = blocks; spare % LANES; spare++) {
    bundle->exponent[spare] = bundle->planes[spare] = 0;
  }
}

/* The planes, in whole eights, that the blocks from `first` have between them. */
ZEST_INLINE unsigned deepest(const zest_bundle *bundle, unsigned first, unsigned dims) {
  uint32_t most = 0;
  for (unsigned lane = 0; lane < LANES; lane++) {
    most = most > bundle->planes[first + lane] ? most : bundle->planes[first + lane];
  }
  return dims < 3 ? WIDTH : (most + 7) / 8 * 8;
}

/* Moves `words` words of each lane's string, which are `pitch` bytes apart. */
ZEST_INLINE void store_strings(const vector *string, size_t words, size_t pitch, uint8_t *strings) {
  uintptr_t places[LANES];
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) { places[lane] = lane * pitch; }
  ROLLED for (size_t i = 0; i < words; i += PART_WORDS) {
    scatter_words(places, (uintptr_t)(strings + i * WORD_BYTES), string + i);
  }
}

ZEST_INLINE void load_strings(const uint8_t *strings, size_t words, size_t pitch, vector *string) {
  uintptr_t places[LANES];
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) { places[lane] = lane * pitch; }
  ROLLED for (size_t i = 0; i < words; i += PART_WORDS) {
    gather_words(places, (uintptr_t)(strings + i * WORD_BYTES), string + i);
  }
}

#endif
