/* Moves words between lanes and the places of their blocks in memory, 16 bytes at a time. */
#ifndef ZEST_SERIAL_SIMD_PARTS_H
#define ZEST_SERIAL_SIMD_PARTS_H

#include "serial/simd/vector.h"

/* Transposes the square of words that PART_WORDS vectors hold in each part. */
ZEST_INLINE void transpose_parts(vector *v) {
#if defined(X86)
#if ZEST_WIDTH == 32
  native a = X86(unpacklo_epi32)((native)v[0], (native)v[1]);
  native b = X86(unpacklo_epi32)((native)v[2], (native)v[3]);
  native c = X86(unpackhi_epi32)((native)v[0], (native)v[1]);
  native d = X86(unpackhi_epi32)((native)v[2], (native)v[3]);
  v[2] = (vector)X86(unpacklo_epi64)(c, d);
  v[3] = (vector)X86(unpackhi_epi64)(c, d);
#else
  native a = (native)v[0], b = (native)v[1];
#endif
  v[0] = (vector)X86(unpacklo_epi64)(a, b);
  v[1] = (vector)X86(unpackhi_epi64)(a, b);
#else
#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (vector){__VA_ARGS__})
#endif
#if ZEST_WIDTH == 32
  vector a = SHUFFLE(v[0], v[1], 0, 4, 1, 5), b = SHUFFLE(v[2], v[3], 0, 4, 1, 5);
  vector c = SHUFFLE(v[0], v[1], 2, 6, 3, 7), d = SHUFFLE(v[2], v[3], 2, 6, 3, 7);
  v[0] = SHUFFLE(a, b, 0, 1, 4, 5);
  v[1] = SHUFFLE(a, b, 2, 3, 6, 7);
  v[2] = SHUFFLE(c, d, 0, 1, 4, 5);
  v[3] = SHUFFLE(c, d, 2, 3, 6, 7);
#else
  vector a = v[0], b = v[1];
  v[0] = SHUFFLE(a, b, 0, 2);
  v[1] = SHUFFLE(a, b, 1, 3);
#endif
#endif
}

/* Part p of the vector is at `offset` from places[p * PART_WORDS]. */
ZEST_INLINE void *part_at(const uintptr_t *places, size_t part, uintptr_t offset) {
  return (void *)(places[part * PART_WORDS] + offset);
}

ZEST_INLINE vector load_parts(const uintptr_t *places, uintptr_t offset) {
#if defined(ZEST_USE_AVX512)
  native all = _mm512_castsi128_si512(_mm_loadu_si128(part_at(places, 0, offset)));
  all = _mm512_inserti32x4(all, _mm_loadu_si128(part_at(places, 1, offset)), 1);
  all = _mm512_inserti32x4(all, _mm_loadu_si128(part_at(places, 2, offset)), 2);
  return (vector)_mm512_inserti32x4(all, _mm_loadu_si128(part_at(places, 3, offset)), 3);
#elif defined(ZEST_USE_AVX2)
  native low = _mm256_castsi128_si256(_mm_loadu_si128(part_at(places, 0, offset)));
  return (vector)_mm256_inserti128_si256(low, _mm_loadu_si128(part_at(places, 1, offset)), 1);
#else
  vector all;
  memcpy(&all, part_at(places, 0, offset), sizeof all);
  return all;
#endif
}

ZEST_INLINE void store_parts(const uintptr_t *places, uintptr_t offset, vector all) {
#if defined(ZEST_USE_AVX512)
  _mm_storeu_si128(part_at(places, 0, offset), _mm512_castsi512_si128((native)all));
  _mm_storeu_si128(part_at(places, 1, offset), _mm512_extracti32x4_epi32((native)all, 1));
  _mm_storeu_si128(part_at(places, 2, offset), _mm512_extracti32x4_epi32((native)all, 2));
  _mm_storeu_si128(part_at(places, 3, offset), _mm512_extracti32x4_epi32((native)all, 3));
#elif defined(ZEST_USE_AVX2)
  _mm_storeu_si128(part_at(places, 0, offset), _mm256_castsi256_si128((native)all));
  _mm_storeu_si128(part_at(places, 1, offset), _mm256_extracti128_si256((native)all, 1));
#else
  memcpy(part_at(places, 0, offset), &all, sizeof all);
#endif
}

/* Word i of the part at `offset` from places[lane] becomes that lane of words[i]. */
ZEST_INLINE void gather_words(const uintptr_t *places, uintptr_t offset, vector *words) {
  vector square[PART_WORDS];
  UNROLLED for (unsigned i = 0; i < PART_WORDS; i++) { square[i] = load_parts(places + i, offset); }
  transpose_parts(square);
  UNROLLED for (unsigned i = 0; i < PART_WORDS; i++) { words[i] = square[i]; }
}

ZEST_INLINE void scatter_words(const uintptr_t *places, uintptr_t offset, const vector *words) {
  vector square[PART_WORDS];
  UNROLLED for (unsigned i = 0; i < PART_WORDS; i++) { square[i] = words[i]; }
  transpose_parts(square);
  UNROLLED for (unsigned i = 0; i < PART_WORDS; i++) { store_parts(places + i, offset, square[i]); }
}

#endif
