/* Vectors of 16-bit lanes. Every operation gives the same lanes on every instruction set. */
#ifndef ZEST_SERIAL_THOROUGH_SHORTS_H
#define ZEST_SERIAL_THOROUGH_SHORTS_H

#include "serial/simd/vector.h"

typedef uint16_t shorts __attribute__((vector_size(VECTOR_BYTES)));
typedef int16_t signed_shorts __attribute__((vector_size(VECTOR_BYTES)));

enum { SHORTS = VECTOR_BYTES / 2 };

ZEST_INLINE shorts all_shorts(unsigned value) { return (shorts){0} + (uint16_t)value; }

ZEST_INLINE shorts load_shorts(const uint16_t *numbers) {
  shorts loaded;
  memcpy(&loaded, numbers, sizeof loaded);
  return loaded;
}

/* Each lane's position, if the vector is number `v` of a row. */
ZEST_INLINE shorts lane_ranks(unsigned v) {
  static const uint16_t ranks[32] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                     11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                     22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
  return load_shorts(ranks) + all_shorts(v * SHORTS);
}

ZEST_INLINE shorts choose_shorts(shorts mask, shorts set, shorts clear) {
  return (shorts)select_bits((vector)mask, (vector)set, (vector)clear);
}

ZEST_INLINE shorts shift_signed(shorts a, unsigned bits) {
  return (shorts)((signed_shorts)a >> bits);
}

/* -a in the lanes where `mask` is all ones. */
ZEST_INLINE shorts negate_shorts(shorts a, shorts mask) { return (a ^ mask) - mask; }

/* a - b, or 0 if that is negative. */
ZEST_INLINE shorts excess(shorts a, shorts b) {
#if defined(X86)
  return (shorts)X86(subs_epu16)((native)a, (native)b);
#elif defined(ZEST_USE_NEON)
  return (shorts)vqsubq_u16((uint16x8_t)a, (uint16x8_t)b);
#else
  return (a - b) & (shorts)(a > b);
#endif
}

ZEST_INLINE shorts saturated_sum(shorts a, shorts b) {
#if defined(X86)
  return (shorts)X86(adds_epu16)((native)a, (native)b);
#elif defined(ZEST_USE_NEON)
  return (shorts)vqaddq_u16((uint16x8_t)a, (uint16x8_t)b);
#else
  return ~excess(~a, b);
#endif
}

ZEST_INLINE shorts least_shorts(shorts a, shorts b) {
#if defined(X86)
  return (shorts)X86(min_epu16)((native)a, (native)b);
#elif defined(ZEST_USE_NEON)
  return (shorts)vminq_u16((uint16x8_t)a, (uint16x8_t)b);
#else
  return a - excess(a, b);
#endif
}

ZEST_INLINE shorts greatest_shorts(shorts a, shorts b) {
#if defined(X86)
  return (shorts)X86(max_epu16)((native)a, (native)b);
#elif defined(ZEST_USE_NEON)
  return (shorts)vmaxq_u16((uint16x8_t)a, (uint16x8_t)b);
#else
  return b + excess(a, b);
#endif
}

ZEST_INLINE shorts magnitudes(shorts a) {
#if defined(X86)
  return (shorts)X86(abs_epi16)((native)a);
#else
  return negate_shorts(a, shift_signed(a, 15));
#endif
}

/* The upper 16 bits of each product. */
ZEST_INLINE shorts upper_products(shorts a, shorts b) {
#if defined(X86)
  return (shorts)X86(mulhi_epu16)((native)a, (native)b);
#elif defined(ZEST_USE_NEON)
  uint16x8_t x = (uint16x8_t)a, y = (uint16x8_t)b;
  return (shorts)vuzp2q_u16((uint16x8_t)vmull_u16(vget_low_u16(x), vget_low_u16(y)),
                            (uint16x8_t)vmull_high_u16(x, y));
#else
  /* GCC finds the processor's instruction for this loop, but not for widened vectors. */
  uint16_t x[SHORTS], y[SHORTS];
  memcpy(x, &a, sizeof x);
  memcpy(y, &b, sizeof y);
  ROLLED for (unsigned lane = 0; lane < SHORTS; lane++) {
    x[lane] = (uint16_t)((uint32_t)x[lane] * y[lane] >> 16);
  }
  return load_shorts(x);
#endif
}

ZEST_INLINE shorts upper_squares(shorts a) { return upper_products(a, a); }

ZEST_INLINE shorts count_ones(shorts a) {
#if defined(ZEST_USE_NEON)
  return (shorts)vpaddlq_u8(vcntq_u8((uint8x16_t)a));
#else
  a -= a >> 1 & 0x5555;
  a = (a & 0x3333) + (a >> 2 & 0x3333);
  return ((a + (a >> 4)) & 0x0f0f) * 0x0101 >> 8;
#endif
}

/* Modulo 2^16. */
ZEST_INLINE uint16_t sum_of_lanes(shorts a) {
  uint16_t lanes[SHORTS], sum = 0;
  memcpy(lanes, &a, sizeof lanes);
  for (unsigned lane = 0; lane < SHORTS; lane++) {
    sum += lanes[lane];
  }
  return sum;
}

/* One bit for each lane in which a is above b. */
ZEST_INLINE uint32_t lanes_above(shorts a, shorts b) {
#if defined(ZEST_USE_AVX512)
  return _mm512_cmpgt_epu16_mask((native)a, (native)b);
#elif defined(ZEST_USE_AVX2)
  native not_above = (native)(excess(a, b) == 0);
  return 0xffff ^ _mm_movemask_epi8(_mm_packs_epi16(_mm256_castsi256_si128(not_above),
                                                    _mm256_extracti128_si256(not_above, 1)));
#else
  shorts bits = (shorts)(a > b) & (shorts){1, 2, 4, 8, 16, 32, 64, 128};
  uint64_t halves[2];
  memcpy(halves, &bits, sizeof halves);
  return (uint32_t)((halves[0] | halves[1]) * 0x0001000100010001 >> 48);
#endif
}

ZEST_INLINE unsigned least_lane(shorts a) {
#if defined(X86)
#if defined(ZEST_USE_AVX512)
  __m256i folded =
      _mm256_min_epu16(_mm512_castsi512_si256((native)a), _mm512_extracti64x4_epi64((native)a, 1));
#else
  __m256i folded = (native)a;
#endif
  return (uint16_t)_mm_cvtsi128_si32(_mm_minpos_epu16(
      _mm_min_epu16(_mm256_castsi256_si128(folded), _mm256_extracti128_si256(folded, 1))));
#elif defined(ZEST_USE_NEON)
  return vminvq_u16((uint16x8_t)a);
#else
  uint16_t least = a[0];
  for (unsigned lane = 1; lane < SHORTS; lane++) {
    least = a[lane] < least ? a[lane] : least;
  }
  return least;
#endif
}

/* Move every lane by a literal number of lanes, and bring in zeros. */
#if defined(ZEST_USE_AVX512)
#define LANES_DOWN(a, n)                                                                           \
  (shorts) _mm512_maskz_permutexvar_epi16(~0U >> (n), (native)(lane_ranks(0) + (n)), (native)(a))
#define LANES_UP(a, n)                                                                             \
  (shorts) _mm512_maskz_permutexvar_epi16(~0U << (n), (native)(lane_ranks(0) - (n)), (native)(a))
#elif defined(ZEST_USE_AVX2)
#define LANES_DOWN(a, n)                                                                           \
  (shorts) _mm256_alignr_epi8(_mm256_permute2x128_si256((native)(a), (native)(a), 0x81),           \
                              (native)(a), 2 * (n))
#define LANES_UP(a, n)                                                                             \
  (shorts) _mm256_alignr_epi8(                                                                     \
      (native)(a), _mm256_permute2x128_si256((native)(a), (native)(a), 0x08), 16 - 2 * (n))
#else
#define EIGHT_FROM(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
#if defined(__clang__)
#define LANES_FROM(a, b, n) __builtin_shufflevector(a, b, EIGHT_FROM(n))
#else
#define LANES_FROM(a, b, n) __builtin_shuffle(a, b, (shorts){EIGHT_FROM(n)})
#endif
#define LANES_DOWN(a, n) LANES_FROM(a, all_shorts(0), n)
#define LANES_UP(a, n) LANES_FROM(all_shorts(0), a, 8 - (n))
#endif

/* The union of the lanes after each, of which the first `count` matter. */
ZEST_INLINE shorts union_of_later(shorts a, unsigned count) {
  a = LANES_DOWN(a, 1);
  a |= LANES_DOWN(a, 1);
  a |= LANES_DOWN(a, 2);
  a |= count > 4 ? LANES_DOWN(a, 4) : a;
#if VECTOR_BYTES > 16
  a |= count > 8 ? LANES_DOWN(a, 8) : a;
#endif
#if VECTOR_BYTES > 32
  a |= count > 16 ? LANES_DOWN(a, 16) : a;
#endif
  return a;
}

/* The greatest of the lanes before each. */
ZEST_INLINE shorts greatest_of_earlier(shorts a, unsigned count) {
  a = LANES_UP(a, 1);
  a = greatest_shorts(a, LANES_UP(a, 1));
  a = greatest_shorts(a, LANES_UP(a, 2));
  a = count > 4 ? greatest_shorts(a, LANES_UP(a, 4)) : a;
#if VECTOR_BYTES > 16
  a = count > 8 ? greatest_shorts(a, LANES_UP(a, 8)) : a;
#endif
#if VECTOR_BYTES > 32
  a = count > 16 ? greatest_shorts(a, LANES_UP(a, 16)) : a;
#endif
  return a;
}

#endif
