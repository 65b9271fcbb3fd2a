/* Between one block's coefficients and its planes, in 2D to 4D. Either way the bits are first
 * sorted into bytes, and then one bit is gathered from each byte of a row. */
#ifndef ZEST_SERIAL_SINGLE_TRANSPOSE_H
#define ZEST_SERIAL_SINGLE_TRANSPOSE_H

#include "codec/order.h"
#include "serial/planes/bits.h"
#include "serial/single/block.h"

#if defined(__AVX2__)
#include <immintrin.h>
#endif

/* Bit i of the result is that bit of bytes[i], for 16 or 32 bytes. Those before `first` are zeros.
 */
ZEST_INLINE uint32_t gather_bit(const uint8_t *bytes, unsigned first, unsigned count,
                                unsigned bit) {
#if defined(__AVX2__)
  (void)first;
  return count == 16 ? (uint32_t)_mm_movemask_epi8(
                           _mm_slli_epi64(_mm_loadu_si128((const void *)bytes), 7 - (int)bit))
                     : (uint32_t)_mm256_movemask_epi8(_mm256_slli_epi64(
                           _mm256_loadu_si256((const void *)bytes), 7 - (int)bit));
#else
  uint32_t gathered = 0;
  for (unsigned at = first / 8 * 8; at < count; at += 8) {
    uint64_t ones = load_word(bytes + at) >> bit & 0x0101010101010101ULL;
    gathered |= (uint32_t)(ones * 0x0102040810204080ULL >> 56) << at;
  }
  return gathered;
#endif
}

/* The eight planes that one byte of each coefficient holds. */
ZEST_INLINE void make_eight_planes(const uint32_t *ranked, unsigned dims, unsigned shift,
                                   uint8_t *string) {
  size_t values = zest_block_values(dims), row = zest_min(values, 32);
  _Alignas(32) uint8_t bytes[MAX_VALUES];
  ROLLED for (size_t rank = 0; rank < values; rank++) {
    bytes[rank] = (uint8_t)(ranked[rank] >> shift);
  }
  for (size_t rank = 0; rank < values; rank += row) {
    UNROLLED for (unsigned plane = 0; plane < 8; plane++) {
      uint32_t bits = gather_bit(bytes + rank, 0, row, 7 - plane);
      memcpy(string + (plane * values + rank) / 8, &bits, row / 8);
    }
  }
}

/* The string of common/bundle.h, from its first plane that is not empty. */
ZEST_INLINE void make_string(const block *digits, unsigned dims, unsigned empty, unsigned planes,
                             uint8_t *string) {
  size_t values = zest_block_values(dims);
  for (unsigned plane = empty / 8 * 8; plane < planes;) {
    uint32_t ranked[MAX_VALUES];
    const char *halves = (const char *)digits->words + (WIDTH == 64 && plane < 32 ? 4 : 0);
    UNROLLED for (size_t rank = 0; rank < values; rank++) {
      memcpy(&ranked[rank], halves + zest_order(dims, rank) * sizeof(word), sizeof *ranked);
    }
    do {
      make_eight_planes(ranked, dims, 24 - plane % 32, string + plane * values / 8);
      plane += 8;
    } while (plane < planes && plane % 32);
  }
}

/* A decoded block's planes: a row for each eight coefficients, with a byte for each bit of a word.
 */
typedef struct plane_rows {
  _Alignas(32) uint8_t bytes[MAX_VALUES / 8][WIDTH];
} plane_rows;

/* Only the first `known` coefficients, and the top `planes`, have any ones. */
ZEST_INLINE void make_digits(const plane_rows *rows, unsigned dims, unsigned known, unsigned planes,
                             block *digits) {
  clear_vectors(digits, vectors_in(dims));
  for (unsigned row = 0; row < (known + 7) / 8; row++) {
    UNROLLED for (unsigned bit = 0; bit < 8; bit++) {
      uint64_t digit = 0;
      UNROLLED for (unsigned low = 0; low < WIDTH; low += 32) {
        unsigned first = zest_max(WIDTH - planes, low) - low;
        digit |= (uint64_t)gather_bit(rows->bytes[row] + low, first, 32, bit) << low;
      }
      digits->words[zest_order(dims, 8 * row + bit)] = (word)digit;
    }
  }
}

#endif
