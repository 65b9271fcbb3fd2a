/* Moves one row of four values between each block of a vector and its lane. */
#ifndef ZEST_SERIAL_TRANSFORM_LINES_H
#define ZEST_SERIAL_TRANSFORM_LINES_H

#include "serial/common/bundle.h"
#include "serial/simd/parts.h"

typedef struct lane_corners {
  uintptr_t of_lane[LANES];
  /* The blocks follow each other, so a row is four whole vectors. Only AVX-512 gains from that. */
  bool adjacent;
} lane_corners;

ZEST_INLINE lane_corners corners_of(const zest_rows *rows, size_t first) {
  lane_corners corners = {.adjacent = false};
  UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
    corners.of_lane[lane] = rows->corner[first + lane];
  }
#if defined(ZEST_USE_AVX512)
  native steps = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), differences = {0};
  UNROLLED for (size_t lane = 0; lane < LANES; lane += 8) {
    native expected = (steps + (long long)lane) * (WIDTH / 2) + (long long)rows->corner[first];
    differences |= _mm512_loadu_si512(rows->corner + first + lane) ^ expected;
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
ZEST_INLINE void deal_words(vector line[4]) {
  vector even = 2 * lane_numbers(), a = line[0], b = line[1], c = line[2], d = line[3];
  line[0] = pick_words(a, b, even);
  line[1] = pick_words(c, d, even);
  line[2] = pick_words(a, b, even + 1);
  line[3] = pick_words(c, d, even + 1);
}

ZEST_INLINE void undeal_words(vector line[4]) {
  vector low = lane_numbers() / 2 + lane_numbers() % 2 * LANES;
  vector a = line[0], b = line[1], c = line[2], d = line[3];
  line[0] = pick_words(a, c, low);
  line[1] = pick_words(a, c, low + LANES / 2);
  line[2] = pick_words(b, d, low);
  line[3] = pick_words(b, d, low + LANES / 2);
}

#endif

ZEST_INLINE void load_row(const lane_corners *corners, uintptr_t offset, vector line[4]) {
#if defined(ZEST_USE_AVX512)
  if (corners->adjacent) {
    UNROLLED for (size_t i = 0; i < 4; i++) {
      line[i] = (vector)_mm512_loadu_si512(
          (const void *)(corners->of_lane[0] + offset + i * sizeof(vector)));
    }
    deal_words(line);
    deal_words(line);
    return;
  }
#endif
  UNROLLED for (unsigned x = 0; x < 4; x += GRANULE_WORDS) {
    gather_words(corners->of_lane, offset + x * sizeof(word), line + x);
  }
}

ZEST_INLINE void store_row(const lane_corners *corners, uintptr_t offset, vector line[4]) {
#if defined(ZEST_USE_AVX512)
  if (corners->adjacent) {
    undeal_words(line);
    undeal_words(line);
    UNROLLED for (size_t i = 0; i < 4; i++) {
      _mm512_storeu_si512((void *)(corners->of_lane[0] + offset + i * sizeof(vector)),
                          (native)line[i]);
    }
    return;
  }
#endif
  UNROLLED for (unsigned x = 0; x < 4; x += GRANULE_WORDS) {
    scatter_words(corners->of_lane, offset + x * sizeof(word), line + x);
  }
}

#endif
