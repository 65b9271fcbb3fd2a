/* Moves one line of four values between each block of a vector and its lane. */
#ifndef ZEST_SERIAL_TRANSFORM_LINES_H
#define ZEST_SERIAL_TRANSFORM_LINES_H

#include "serial/common/bundle.h"
#include "serial/simd/parts.h"

typedef struct lane_corners {
  uintptr_t of_lane[LANES];
  /* The blocks follow each other, so a line is four whole vectors. Only AVX-512 gains from that. */
  bool adjacent;
} lane_corners;

ZEST_INLINE lane_corners corners_of(const zest_lines *lines, size_t first) {
  lane_corners corners = {.adjacent = false};
  UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
    corners.of_lane[lane] = lines->corner[first + lane];
  }
#if defined(ZEST_USE_AVX512)
  native steps = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), differences = {0};
  UNROLLED for (size_t lane = 0; lane < LANES; lane += 8) {
    native expected = (steps + (long long)lane) * (WIDTH / 2) + (long long)lines->corner[first];
    differences |= _mm512_loadu_si512(lines->corner + first + lane) ^ expected;
  }
  corners.adjacent = !any_bit((vector)differences);
#endif
  return corners;
}

#if defined(ZEST_USE_AVX512)

ZEST_INLINE vector pick_words(vector a, vector b, vector places) {
  return (vector)X86_LANES(permutex2var)((native)a, (native)places, (native)b);
}

/* Of four vectors as one list, puts the even words first. Twice over, that sorts them by x. */
ZEST_INLINE void deal_words(vector along_x[4]) {
  vector even = 2 * lane_numbers(), a = along_x[0], b = along_x[1], c = along_x[2], d = along_x[3];
  along_x[0] = pick_words(a, b, even);
  along_x[1] = pick_words(c, d, even);
  along_x[2] = pick_words(a, b, even + 1);
  along_x[3] = pick_words(c, d, even + 1);
}

ZEST_INLINE void undeal_words(vector along_x[4]) {
  vector low = lane_numbers() / 2 + lane_numbers() % 2 * LANES;
  vector a = along_x[0], b = along_x[1], c = along_x[2], d = along_x[3];
  along_x[0] = pick_words(a, c, low);
  along_x[1] = pick_words(a, c, low + LANES / 2);
  along_x[2] = pick_words(b, d, low);
  along_x[3] = pick_words(b, d, low + LANES / 2);
}

#endif

ZEST_INLINE void load_line(const lane_corners *corners, uintptr_t offset, vector along_x[4]) {
#if defined(ZEST_USE_AVX512)
  if (corners->adjacent) {
    UNROLLED for (size_t i = 0; i < 4; i++) {
      along_x[i] = (vector)_mm512_loadu_si512(
          (const void *)(corners->of_lane[0] + offset + i * sizeof(vector)));
    }
    deal_words(along_x);
    deal_words(along_x);
    return;
  }
#endif
  UNROLLED for (unsigned x = 0; x < 4; x += PART_WORDS) {
    gather_words(corners->of_lane, offset + x * sizeof(word), along_x + x);
  }
}

ZEST_INLINE void store_line(const lane_corners *corners, uintptr_t offset, vector along_x[4]) {
#if defined(ZEST_USE_AVX512)
  if (corners->adjacent) {
    undeal_words(along_x);
    undeal_words(along_x);
    UNROLLED for (size_t i = 0; i < 4; i++) {
      _mm512_storeu_si512((void *)(corners->of_lane[0] + offset + i * sizeof(vector)),
                          (native)along_x[i]);
    }
    return;
  }
#endif
#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64 /* a line is a vector, and one store is faster */
  transpose_parts(along_x);
  transpose_parts(along_x + 2);
  UNROLLED for (size_t lane = 0; lane < 2; lane++) {
    native left = (native)along_x[lane], right = (native)along_x[2 + lane];
    _mm256_storeu_si256((void *)(corners->of_lane[lane] + offset),
                        _mm256_permute2x128_si256(left, right, 0x20));
    _mm256_storeu_si256((void *)(corners->of_lane[lane + 2] + offset),
                        _mm256_permute2x128_si256(left, right, 0x31));
  }
#else
  UNROLLED for (unsigned x = 0; x < 4; x += PART_WORDS) {
    scatter_words(corners->of_lane, offset + x * sizeof(word), along_x + x);
  }
#endif
}

#endif
