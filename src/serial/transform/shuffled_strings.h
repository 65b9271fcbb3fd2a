/* slice_large and join_large with their loads and stores, for 32-bit values on x86. Shuffles move
 * bytes in fewer steps than shifts do, and can leave out those below the depth. They mix the lanes:
 * of the four blocks in a part, two squares no longer hold half of a 64-bit word for each, but the
 * whole word for two. That is also halfway to the blocks' own strings. */
#ifndef ZEST_SERIAL_TRANSFORM_SHUFFLED_STRINGS_H
#define ZEST_SERIAL_TRANSFORM_SHUFFLED_STRINGS_H

#include "serial/transform/plane_strings.h"

#if defined(X86) && ZEST_WIDTH == 32
#define SHUFFLES_STRINGS

#define INTERLEAVE(bits, upper, a, b)                                                              \
  ((upper) ? X86(unpackhi_epi##bits)(a, b) : X86(unpacklo_epi##bits)(a, b))

/* Transposes each part as a square of bytes. */
ZEST_INLINE native transpose_bytes(native words) {
  enum { FIRST = 0x0c080400, STEP = 0x01010101 };
  return X86(shuffle_epi8)(words, (native)(FIRST + lane_numbers() % PART_WORDS * STEP));
}

/* Returns the union of the digits. `depth` is a constant. */
ZEST_INLINE vector slice_shuffled(const vector *block, unsigned dims, unsigned depth,
                                  vector *string) {
  vector any = {0};
  ROLLED for (size_t square = 0; square < zest_block_values(dims) / WIDTH; square += 2) {
    ROLLED for (size_t first = 0; first < 8; first++) {
      native bytes[8], pairs[4];
      UNROLLED for (unsigned i = 0; i < 8; i++) {
        vector digits = load_digits(block, dims, square * WIDTH + first + 8 * i);
        any |= digits;
        bytes[i] = transpose_bytes((native)digits);
      }
      UNROLLED for (unsigned byte = (WIDTH - depth) / 8; byte < WORD_BYTES; byte++) {
        UNROLLED for (size_t i = 0; i < 4; i++) {
          pairs[i] = INTERLEAVE(8, byte / 2, bytes[2 * i], bytes[2 * i + 1]);
        }
        native early = INTERLEAVE(16, byte % 2, pairs[0], pairs[1]);
        native late = INTERLEAVE(16, byte % 2, pairs[2], pairs[3]);
        vector *words = square_word(string, dims, square, first + 8 * byte);
        words[0] = (vector)X86(unpacklo_epi32)(early, late);
        words[1] = (vector)X86(unpackhi_epi32)(early, late);
      }
    }
  }
  return any;
}

/* `depth` is a constant that bounds the planes. */
ZEST_INLINE void join_shuffled(vector *string, unsigned dims, vector planes, unsigned depth,
                               vector *block) {
  vector kept = top_bits(planes);
  uint8_t order[MAX_VALUES];
  copy_order(dims, &order);
  ROLLED for (size_t square = 0; square < zest_block_values(dims) / WIDTH; square += 2) {
    ROLLED for (size_t first = 0; first < 8; first++) {
      native bytes[2][WORD_BYTES] = {0};
      UNROLLED for (unsigned byte = (WIDTH - depth) / 8; byte < WORD_BYTES; byte++) {
        const vector *words = square_word(string, dims, square, first + 8 * byte);
        real_vector a = (real_vector)words[0], b = (real_vector)words[1];
        bytes[0][byte] = transpose_bytes((native)X86(shuffle_ps)(a, b, 0x88));
        bytes[1][byte] = transpose_bytes((native)X86(shuffle_ps)(a, b, 0xdd));
      }
      UNROLLED for (unsigned i = 0; i < 8; i++) {
        native low = INTERLEAVE(8, i / 2 % 2, bytes[i / 4][0], bytes[i / 4][1]);
        native high = INTERLEAVE(8, i / 2 % 2, bytes[i / 4][2], bytes[i / 4][3]);
        block[order[square * WIDTH + first + 8 * i]] =
            from_digits((vector)INTERLEAVE(16, i % 2, low, high) & kept);
      }
    }
  }
}

ZEST_INLINE void store_shuffled(const vector *string, size_t words, size_t pitch,
                                uint8_t *strings) {
  uintptr_t places[LANES];
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) { places[lane] = lane * pitch; }
#if defined(ZEST_USE_AVX2) /* stores are the limit, so each takes a whole vector */
  ROLLED for (size_t i = 0; i < words; i += 2 * PART_WORDS) {
    UNROLLED for (size_t lane = 0; lane < PART_WORDS; lane++) {
      const native *from = (const native *)string + i + lane / 2;
      native early = INTERLEAVE(64, lane % 2, from[0], from[2]);
      native late = INTERLEAVE(64, lane % 2, from[4], from[6]);
      _mm256_storeu_si256((void *)(strings + i * WORD_BYTES + places[lane]),
                          _mm256_permute2x128_si256(early, late, 0x20));
      _mm256_storeu_si256((void *)(strings + i * WORD_BYTES + places[lane + 4]),
                          _mm256_permute2x128_si256(early, late, 0x31));
    }
  }
#else
  ROLLED for (size_t i = 0; i < words; i += PART_WORDS) {
    UNROLLED for (size_t lane = 0; lane < PART_WORDS; lane++) {
      const vector *from = string + i + lane / 2;
      store_parts(places + lane, (uintptr_t)(strings + i * WORD_BYTES),
                  (vector)INTERLEAVE(64, lane % 2, (native)from[0], (native)from[2]));
    }
  }
#endif
}

ZEST_INLINE void load_shuffled(const uint8_t *strings, size_t words, size_t pitch, vector *string) {
  uintptr_t places[LANES];
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) { places[lane] = lane * pitch; }
  ROLLED for (size_t i = 0; i < words; i += PART_WORDS) {
    UNROLLED for (size_t pair = 0; pair < 2; pair++) {
      uintptr_t offset = (uintptr_t)(strings + i * WORD_BYTES);
      native even = (native)load_parts(places + 2 * pair, offset);
      native odd = (native)load_parts(places + 2 * pair + 1, offset);
      string[i + pair] = (vector)X86(unpacklo_epi64)(even, odd);
      string[i + pair + 2] = (vector)X86(unpackhi_epi64)(even, odd);
    }
  }
}

#endif

#endif
