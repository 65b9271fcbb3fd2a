/* One block's values to its coefficients and back. Vectors run along x, so a block costs what its
 * own values do, and not what a vector of blocks does. */
#ifndef ZEST_SERIAL_SINGLE_BLOCK_VECTORS_H
#define ZEST_SERIAL_SINGLE_BLOCK_VECTORS_H

#include "codec/plain_transform.h"
#include "serial/simd/parts.h"
#include "serial/transform/numbers.h"

_Static_assert(LANES == 2 || LANES == 4, "a vector holds a line or half of one");

typedef union block {
  vector vectors[MAX_VALUES / LANES];
  word words[MAX_VALUES];
} block;

ZEST_INLINE size_t vectors_in(unsigned dims) { return zest_block_values(dims) / LANES; }

ZEST_INLINE vector vector_at(const void *values, size_t at) {
  vector loaded;
  memcpy(&loaded, (const char *)values + at * sizeof loaded, sizeof loaded);
  return loaded;
}

ZEST_INLINE void set_vector_at(void *values, size_t at, vector stored) {
  memcpy((char *)values + at * sizeof stored, &stored, sizeof stored);
}

ZEST_INLINE void clear_vectors(void *values, size_t count) {
  UNROLLED for (size_t at = 0; at < count; at++) { set_vector_at(values, at, splat(0)); }
}

ZEST_INLINE word any_lane(vector bits) {
  word any = 0;
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) { any |= bits[lane]; }
  return any;
}

/* Transposes the square that LANES vectors hold. */
ZEST_INLINE void transpose_square(vector *v) {
  transpose_parts(v);
#if defined(ZEST_USE_AVX2)
  transpose_parts(v + 2);
  UNROLLED for (unsigned i = 0; i < 2; i++) {
    native low = (native)v[i], high = (native)v[i + 2];
    v[i] = (vector)_mm256_permute2x128_si256(low, high, 0x20);
    v[i + 2] = (vector)_mm256_permute2x128_si256(low, high, 0x31);
  }
#endif
}

/* Lifts along x the LANES lines that four vectors hold. */
ZEST_INLINE void lift_lines(vector *lines, lifting kind) {
  enum { SQUARES = 4 / LANES };
  vector places[4];
  UNROLLED for (unsigned i = 0; i < 4; i++) { places[i] = lines[i % LANES * SQUARES + i / LANES]; }
  UNROLLED for (unsigned i = 0; i < 4; i += LANES) { transpose_square(places + i); }
  lift_line(places, 1, kind);
  UNROLLED for (unsigned i = 0; i < 4; i += LANES) { transpose_square(places + i); }
  UNROLLED for (unsigned i = 0; i < 4; i++) { lines[i % LANES * SQUARES + i / LANES] = places[i]; }
}

ZEST_INLINE word half_word(word value) { return (word)((signed_word)value >> 1); }

ZEST_INLINE void lift_words(word p[4], lifting kind) {
  if (kind == LIFT_LOSSY) {
    ZEST_LIFT_LOSSY(half_word, p[0], p[1], p[2], p[3]);
  } else if (kind == LIFT_REVERSIBLE) {
    ZEST_LIFT_REVERSIBLE(p[0], p[1], p[2], p[3]);
  } else if (kind == UNLIFT_LOSSY) {
    ZEST_UNLIFT_LOSSY(half_word, p[0], p[1], p[2], p[3]);
  } else {
    ZEST_UNLIFT_REVERSIBLE(p[0], p[1], p[2], p[3]);
  }
}

/* For two dimensions or more. */
ZEST_INLINE void lift_block(vector *vectors, unsigned dims, lifting kind) {
  UNROLLED for (unsigned turn = 0; turn < dims; turn++) {
    unsigned axis = kind < UNLIFT_LOSSY ? turn : dims - 1 - turn;
    size_t step = axis ? vectors_in(axis) : 1;
    for (size_t line = 0; line < vectors_in(dims) / 4; line++) {
      vector *first = vectors + line / step * 4 * step + line % step;
      if (axis) {
        lift_line(first, step, kind);
      } else {
        lift_lines(first, kind);
      }
    }
  }
}

/* From integers to coefficients in negabinary. Returns the union of their bits. */
ZEST_INLINE word to_digits(block *numbers, unsigned dims, lifting kind) {
  if (dims == 1) {
    word any = 0;
    lift_words(numbers->words, kind);
    UNROLLED for (unsigned i = 0; i < 4; i++) {
      any |= numbers->words[i] = ZEST_TO_NEGABINARY(numbers->words[i], NEGABINARY_MASK);
    }
    return any;
  }
  vector any = {0};
  lift_block(numbers->vectors, dims, kind);
  UNROLLED for (size_t at = 0; at < vectors_in(dims); at++) {
    any |= numbers->vectors[at] = ZEST_TO_NEGABINARY(numbers->vectors[at], NEGABINARY_MASK);
  }
  return any_lane(any);
}

ZEST_INLINE void from_digits(block *numbers, unsigned dims, lifting kind) {
  if (dims == 1) {
    UNROLLED for (unsigned i = 0; i < 4; i++) {
      numbers->words[i] = ZEST_FROM_NEGABINARY(numbers->words[i], NEGABINARY_MASK);
    }
    lift_words(numbers->words, kind);
    return;
  }
  UNROLLED for (size_t at = 0; at < vectors_in(dims); at++) {
    numbers->vectors[at] = ZEST_FROM_NEGABINARY(numbers->vectors[at], NEGABINARY_MASK);
  }
  lift_block(numbers->vectors, dims, kind);
}

/* The functions below take a 1D block a value at a time: moving four between registers and a vector
 * takes longer than the arithmetic. */
ZEST_INLINE size_t as_words(unsigned dims) { return dims == 1 ? 4 : 0; }
ZEST_INLINE size_t as_vectors(unsigned dims) { return dims == 1 ? 0 : vectors_in(dims); }

ZEST_INLINE word word_at(const void *values, size_t at) {
  word loaded;
  memcpy(&loaded, (const char *)values + at * sizeof loaded, sizeof loaded);
  return loaded;
}

ZEST_INLINE void set_word_at(void *values, size_t at, word stored) {
  memcpy((char *)values + at * sizeof stored, &stored, sizeof stored);
}

ZEST_INLINE int exponent_of(uint32_t biased) { return (int)biased - zest_exponent_bias(WIDTH); }

/* Copies the values with zeros for those that are not finite, and returns their biased exponent. */
ZEST_INLINE uint32_t take_finite(const void *values, unsigned dims, block *finite) {
  word top = 0;
  UNROLLED for (size_t i = 0; i < as_words(dims); i++) {
    word bits = word_at(values, i);
    finite->words[i] = (word)(bits & ~SIGN_BIT) < INFINITY_BITS ? bits : 0;
    top = zest_max(top, finite->words[i] & ~SIGN_BIT);
  }
  vector largest = {0};
  UNROLLED for (size_t at = 0; at < as_vectors(dims); at++) {
    vector bits = vector_at(values, at);
    finite->vectors[at] = bits & ~is_nonfinite(bits);
    largest = larger_magnitude(largest, finite->vectors[at] & ~SIGN_BIT);
  }
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) { top = zest_max(top, largest[lane]); }
  return zest_biased_exponent(top, WIDTH);
}

ZEST_INLINE void quantize_block(block *numbers, unsigned dims, uint32_t biased) {
  UNROLLED for (size_t i = 0; i < as_words(dims); i++) {
    numbers->words[i] = zest_plain_quantize(numbers->words[i], exponent_of(biased), WIDTH);
  }
  scale by = scale_for(splat(biased), 1);
  UNROLLED for (size_t at = 0; at < as_vectors(dims); at++) {
    numbers->vectors[at] = quantize(numbers->vectors[at], by);
  }
}

ZEST_INLINE void dequantize_block(const block *numbers, unsigned dims, uint32_t biased,
                                  void *values) {
  UNROLLED for (size_t i = 0; i < as_words(dims); i++) {
    set_word_at(values, i, zest_plain_dequantize(numbers->words[i], exponent_of(biased), WIDTH));
  }
  scale by = scale_for(splat(biased), -1);
  UNROLLED for (size_t at = 0; at < as_vectors(dims); at++) {
    set_vector_at(values, at, dequantize(numbers->vectors[at], by));
  }
}

ZEST_INLINE bool gives_back(const block *numbers, unsigned dims, uint32_t biased,
                            const void *values) {
  word difference = 0;
  UNROLLED for (size_t i = 0; i < as_words(dims); i++) {
    difference |=
        zest_plain_dequantize(numbers->words[i], exponent_of(biased), WIDTH) ^ word_at(values, i);
  }
  scale by = scale_for(splat(biased), -1);
  vector differences = {0};
  UNROLLED for (size_t at = 0; at < as_vectors(dims); at++) {
    differences |= dequantize(numbers->vectors[at], by) ^ vector_at(values, at);
  }
  return !(difference | any_lane(differences));
}

/* Copies bit patterns as the integers that sort like them, or back. False if all are zero. */
ZEST_INLINE bool copy_ordered(void *to, const void *from, unsigned dims) {
  word bits = 0;
  UNROLLED for (size_t i = 0; i < as_words(dims); i++) {
    bits |= word_at(from, i);
    set_word_at(to, i, zest_ordered_bits(word_at(from, i), WIDTH));
  }
  vector any = {0};
  UNROLLED for (size_t at = 0; at < as_vectors(dims); at++) {
    any |= vector_at(from, at);
    set_vector_at(to, at, ordered_bits(vector_at(from, at)));
  }
  return bits | any_lane(any);
}

ZEST_INLINE void copy_values(void *to, const void *from, unsigned dims) {
  UNROLLED for (size_t i = 0; i < as_words(dims); i++) { set_word_at(to, i, word_at(from, i)); }
  UNROLLED for (size_t at = 0; at < as_vectors(dims); at++) {
    set_vector_at(to, at, vector_at(from, at));
  }
}

#endif
