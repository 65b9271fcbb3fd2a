/* Vectors of ZEST_WIDTH-bit lanes, as wide as the compiler's flags allow, and the arithmetic on
 * them that differs between instruction sets. */
#ifndef ZEST_SERIAL_SIMD_VECTOR_H
#define ZEST_SERIAL_SIMD_VECTOR_H

#include <string.h>

#include "codec/inline.h"

#if defined(ZEST_USE_AVX512)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define X86(name) _mm512_##name
typedef __m512i native;
#elif defined(ZEST_USE_AVX2)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define X86(name) _mm256_##name
typedef __m256i native;
#else
#if defined(ZEST_USE_NEON)
#include <arm_neon.h>
#endif
#define VECTOR_BYTES 16
#endif

#if ZEST_WIDTH == 32
typedef uint32_t word;
typedef int32_t signed_word;
typedef float real;
#define X86_LANES(name) X86(name##_epi32)
#else
typedef uint64_t word;
typedef int64_t signed_word;
typedef double real;
#define X86_LANES(name) X86(name##_epi64)
#endif

typedef word vector __attribute__((vector_size(VECTOR_BYTES)));
typedef signed_word signed_vector __attribute__((vector_size(VECTOR_BYTES)));
typedef real real_vector __attribute__((vector_size(VECTOR_BYTES)));

/* A part is 16 bytes: as much of one block as is loaded or stored at a time. */
enum {
  WIDTH = ZEST_WIDTH,
  LANES = VECTOR_BYTES / sizeof(word),
  PART_BYTES = 16,
  PART_WORDS = PART_BYTES / sizeof(word)
};

#if defined(ZEST_NO_UNROLLING)
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#endif
#define ROLLED _Pragma("GCC unroll 1")

ZEST_INLINE vector splat(word value) { return (vector){0} + value; }

ZEST_INLINE vector select_bits(vector mask, vector set, vector clear) {
#if defined(ZEST_USE_AVX512)
  return (vector)_mm512_ternarylogic_epi32((native)mask, (native)set, (native)clear, 0xca);
#elif defined(ZEST_USE_NEON)
  return (vector)vbslq_u8((uint8x16_t)mask, (uint8x16_t)set, (uint8x16_t)clear);
#else
  return (set & mask) | (clear & ~mask);
#endif
}

ZEST_INLINE bool any_bit(vector bits) {
#if defined(ZEST_USE_AVX512)
  return _mm512_test_epi32_mask((native)bits, (native)bits) != 0;
#elif defined(ZEST_USE_AVX2)
  return !_mm256_testz_si256((native)bits, (native)bits);
#elif defined(ZEST_USE_NEON)
  return vmaxvq_u32((uint32x4_t)bits) != 0;
#else
  uint64_t halves[2];
  memcpy(halves, &bits, sizeof halves);
  return (halves[0] | halves[1]) != 0;
#endif
}

/* Comparisons give lanes of all ones or all zeros. This one is signed. */
ZEST_INLINE vector is_less(vector a, vector b) {
  return (vector)((signed_vector)a < (signed_vector)b);
}

ZEST_INLINE vector half(vector value) {
#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64
  return value >> 1 | (value & (word)1 << 63);
#else
  return (vector)((signed_vector)value >> 1);
#endif
}

/* The larger of each 32 bits apart. For magnitudes that keeps what matters: the largest exponent,
 * and whether all are zero. */
ZEST_INLINE vector larger_magnitude(vector a, vector b) {
#if defined(X86)
  return (vector)X86(max_epu32)((native)a, (native)b);
#elif defined(ZEST_USE_NEON)
  return (vector)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
#else
  typedef uint32_t halves __attribute__((vector_size(VECTOR_BYTES)));
  return select_bits((vector)((halves)a > (halves)b), a, b);
#endif
}

/* The larger of two finite magnitudes, to the last bit. */
ZEST_INLINE vector larger_real(vector a, vector b) {
#if ZEST_WIDTH == 32
  return larger_magnitude(a, b);
#elif defined(X86)
  return (vector)X86(max_pd)((real_vector)a, (real_vector)b);
#else
  return select_bits((vector)((real_vector)a > (real_vector)b), a, b);
#endif
}

/* Of any signed numbers. */
ZEST_INLINE vector least_of(vector a, vector b) {
#if defined(ZEST_USE_AVX512) || (defined(ZEST_USE_AVX2) && ZEST_WIDTH == 32)
  return (vector)X86_LANES(min)((native)a, (native)b);
#else
  return select_bits(is_less(a, b), a, b);
#endif
}

ZEST_INLINE vector most_of(vector a, vector b) {
#if defined(ZEST_USE_AVX512) || (defined(ZEST_USE_AVX2) && ZEST_WIDTH == 32)
  return (vector)X86_LANES(max)((native)a, (native)b);
#else
  return select_bits(is_less(a, b), b, a);
#endif
}

/* For small signed numbers. */
ZEST_INLINE vector lesser(vector a, vector b) {
#if defined(X86)
  return (vector)X86(min_epi32)((native)a, (native)b);
#else
  return select_bits(is_less(a, b), a, b);
#endif
}

ZEST_INLINE vector at_least_zero(vector count) {
#if defined(X86)
  return (vector)X86(max_epi32)((native)count, (native)splat(0));
#else
  return count & ~is_less(count, splat(0));
#endif
}

/* Masks of `count` bits, from 0 to WIDTH. */
ZEST_INLINE vector top_bits(vector count) {
#if defined(X86)
  return ~(vector)X86_LANES(srlv)((native)splat(-1), (native)count);
#else
  return ~(splat(-1) >> count / 2 >> (count - count / 2));
#endif
}

/* WIDTH for a lane of zeros. AVX2 reads it from the exponent of each 32 bits as a float. */
ZEST_INLINE vector leading_zeros(vector bits) {
#if defined(ZEST_USE_AVX512)
  return (vector)X86_LANES(lzcnt)((native)bits);
#elif defined(ZEST_USE_AVX2)
  native unrounded = _mm256_andnot_si256(_mm256_srli_epi32((native)bits, 1), (native)bits);
  native exponent = _mm256_srli_epi32((native)_mm256_cvtepi32_ps(unrounded), 23);
  vector zeros = (vector)_mm256_min_epi32(_mm256_subs_epu16(_mm256_set1_epi32(158), exponent),
                                          _mm256_set1_epi32(32));
#if ZEST_WIDTH == 64
  zeros = (zeros >> 32) + (zeros & 0xffffffff & (vector)(zeros >> 32 == 32));
#endif
  return zeros;
#else
  vector zeros = {0};
  for (unsigned lane = 0; lane < LANES; lane++) {
    zeros[lane] = bits[lane] ? __builtin_clzll(bits[lane]) - (64 - WIDTH) : WIDTH;
  }
  return zeros;
#endif
}

/* A bundle keeps 32 bits for each block, whatever the width of the lanes. */
typedef uint32_t narrow_vector __attribute__((vector_size(4 * LANES)));

ZEST_INLINE vector load_lanes(const uint32_t *numbers) {
  narrow_vector loaded;
  memcpy(&loaded, numbers, sizeof loaded);
#if defined(ZEST_USE_AVX512) && ZEST_WIDTH == 64 /* GCC widens in two halves */
  return (vector)_mm512_cvtepu32_epi64((__m256i)loaded);
#elif defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64
  return (vector)_mm256_cvtepu32_epi64((__m128i)loaded);
#else
  return __builtin_convertvector(loaded, vector);
#endif
}

ZEST_INLINE vector lane_numbers(void) {
  static const word numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  vector all;
  memcpy(&all, numbers, sizeof all);
  return all;
}

ZEST_INLINE void store_lanes(uint32_t *numbers, vector all) {
#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64 /* GCC takes five shuffles */
  __m128i narrowed = _mm256_castsi256_si128(
      _mm256_permutevar8x32_epi32((native)all, _mm256_setr_epi32(0, 2, 4, 6, 0, 2, 4, 6)));
#else
  narrow_vector narrowed = __builtin_convertvector(all, narrow_vector);
#endif
  memcpy(numbers, &narrowed, sizeof narrowed);
}

/* AVX2 cannot convert between doubles and 64-bit integers. Adding a large constant leaves a known
 * exponent and 32 bits of the number in the fraction, so each half is converted on its own. */
ZEST_INLINE vector truncate_reals(real_vector value) {
#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64
  real_vector whole = _mm256_round_pd(value, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
  const double split = 0x1.8p84 + 0xbcc80000p32; /* its low bits cancel the exponent of `low` */
  real_vector high = whole + split, low = whole - (high - split) + 0x1.8p52;
  return ((vector)high << 32) + (vector)low;
#else
  return (vector) __builtin_convertvector(value, signed_vector);
#endif
}

ZEST_INLINE real_vector nearest_reals(vector integer) {
#if defined(ZEST_USE_AVX2) && ZEST_WIDTH == 64
  real_vector high = (real_vector)(integer >> 32 ^ 0x4530000080000000ULL);
  real_vector low =
      (real_vector)_mm256_blend_epi32((native)integer, (native)splat(0x4330000000000000ULL), 0xaa);
  return high - (0x1p84 + 0x1p63 + 0x1p52) + low;
#else
  return __builtin_convertvector((signed_vector)integer, real_vector);
#endif
}

/* Cuts lanes into fields of `shift` bits, and trades the odd fields of `a` for the even ones of
 * `b`.
 */
ZEST_INLINE void trade_fields(vector *a, vector *b, unsigned shift) {
  vector even = splat((word)-1 / (((word)1 << shift) + 1)), down = *a >> shift;
#if defined(ZEST_USE_AVX512) || defined(ZEST_USE_NEON)
  *a = select_bits(even, *a, *b << shift);
  *b = select_bits(even, down, *b);
#else
#if defined(ZEST_USE_AVX2)
  if (shift >= 16) {
    native x = (native)*a, y = (native)*b, up = (native)(*b << shift);
    *a = (vector)(shift == 16 ? _mm256_blend_epi16(x, up, 0xaa) : _mm256_blend_epi32(x, up, 0xaa));
    *b = (vector)(shift == 16 ? _mm256_blend_epi16((native)down, y, 0xaa)
                              : _mm256_blend_epi32((native)down, y, 0xaa));
    return;
  }
#endif
  vector difference = (down ^ *b) & even;
  *b ^= difference;
  *a ^= difference << shift;
#endif
}

#endif
