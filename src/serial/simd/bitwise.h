/* The operations of planes/bits.h in every lane at once, for AVX2 and AVX-512. Counts are small.
 * ZEST_USE_VBMI2 adds AVX-512's shifts of two words and its count of ones. */
#ifndef ZEST_SERIAL_SIMD_BITWISE_H
#define ZEST_SERIAL_SIMD_BITWISE_H

#include "codec/invariant.h"
#include "serial/simd/parts.h"

/* Both shifts give zero for a count that is negative or too large. */
ZEST_INLINE vector shift_up(vector bits, vector count) {
  return (vector)X86_LANES(sllv)((native)bits, (native)count);
}

ZEST_INLINE vector shift_down(vector bits, vector count) {
  return (vector)X86_LANES(srlv)((native)bits, (native)count);
}

ZEST_INLINE vector keep_low(vector bits, vector count) {
  return bits & ~shift_up(splat(-1), count);
}

/* Hidden from the compiler, which would otherwise rebuild it from an integer at every use. */
ZEST_INLINE vector constant(word value) {
  vector all = splat(value);
  __asm__("" : "+v"(all));
  return all;
}

ZEST_INLINE vector in_every_byte(uint8_t value) { return constant((word)-1 / 0xff * value); }
ZEST_INLINE vector in_every_pair(uint16_t value) { return constant((word)-1 / 0xffff * value); }

ZEST_INLINE native in_every_part(const uint8_t bytes[16]) {
#if defined(ZEST_USE_AVX512)
  return _mm512_broadcast_i32x4(_mm_loadu_si128((const void *)bytes));
#else
  return _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)bytes));
#endif
}

/* Replaces each byte, which is below 16, with that entry of the table. */
ZEST_INLINE vector look_up(const uint8_t table[16], vector nibbles) {
  return (vector)X86(shuffle_epi8)(in_every_part(table), (native)nibbles);
}

ZEST_INLINE vector multiply_pairs(vector a, vector b) {
  return (vector)X86(mullo_epi16)((native)a, (native)b);
}

ZEST_INLINE vector larger_bytes(vector a, vector b) {
  return (vector)X86(max_epu8)((native)a, (native)b);
}

/* The sum of each pair of products. The factors are below 128. */
ZEST_INLINE vector weigh_byte_pairs(vector bytes, vector factors) {
  return (vector)X86(maddubs_epi16)((native)bytes, (native)factors);
}

ZEST_INLINE vector add_byte_pairs(vector bytes) {
  return weigh_byte_pairs(bytes, in_every_byte(1));
}

ZEST_INLINE vector add_halves(vector pairs) {
  return (vector)X86(madd_epi16)((native)pairs, (native)in_every_pair(1));
}

static const uint8_t nibble_ones[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};

/* `size` is the most bits that the argument has: a constant that saves steps. */
ZEST_INLINE vector count_lane_ones(vector bits, unsigned size) {
#if defined(ZEST_USE_VBMI2)
  (void)size;
  return (vector)X86_LANES(popcnt)((native)bits);
#else
  vector nibble = in_every_byte(0xf);
  vector bytes = look_up(nibble_ones, bits & nibble) + look_up(nibble_ones, bits >> 4 & nibble);
  return size <= 16    ? add_byte_pairs(bytes)
         : WIDTH == 32 ? add_halves(add_byte_pairs(bytes))
                       : (vector)X86(sad_epu8)((native)bytes, (native)splat(0));
#endif
}

#if ZEST_WIDTH == 32

/* For up to 24 bits. */
ZEST_INLINE vector lane_bit_length(vector bits) {
  vector exponent = (vector)X86(cvtepi32_ps)((native)bits) >> 23;
  return (vector)X86(subs_epu16)((native)exponent, (native)constant(126));
}

#elif defined(ZEST_USE_AVX512)

ZEST_INLINE vector lane_bit_length(vector bits) { return constant(WIDTH) - leading_zeros(bits); }

/* Of a lane's only 1; 127 if it has none. */
ZEST_INLINE vector place_of_bit(vector bit) { return leading_zeros(bit) ^ constant(WIDTH - 1); }

typedef __mmask8 lane_choice;

/* The lanes in which no 32-bit half of `a` or `b` is above that of its limit. */
ZEST_INLINE lane_choice halves_are_within(vector a, vector a_limit, vector b, vector b_limit) {
  native below = _mm512_sub_epi32((native)a_limit, (native)a) | (native)(b_limit - b);
  return _mm512_testn_epi64_mask(below, (native)constant(0x8000000080000000));
}

ZEST_INLINE vector add_in_chosen(lane_choice chosen, vector sum, vector more) {
  return (vector)_mm512_mask_add_epi64((native)sum, chosen, (native)sum, (native)more);
}

ZEST_INLINE bool any_chosen(lane_choice chosen) { return chosen; }

#else

/* Each half becomes a double exactly, the lower with 0.5 added so that zero has an exponent. */
ZEST_INLINE vector lane_bit_length(vector bits) {
  real_vector high = (real_vector)(bits >> 32 | 0x4530000000000000ULL) - 0x1p84;
  real_vector low =
      (real_vector)_mm256_blend_epi32((native)bits, (native)splat(0x4330000000000000ULL), 0xaa) -
      (0x1p52 - 0.5);
  return ((vector)_mm256_max_pd(high, low) >> 52) - 1022;
}

/* Each half as a float has an exponent of 0, or 127 and its place. Their distances from 127 and 111
 * add up to 111 and the place in the lane. */
ZEST_INLINE vector place_of_bit(vector bit) {
  native reals = (native)_mm256_cvtepi32_ps((native)bit);
  native exponents = _mm256_srli_epi32(_mm256_add_epi32(reals, reals), 24);
  return (vector)_mm256_sad_epu8(exponents, (native)splat((word)111 << 32 | 127)) - 111;
}

typedef vector lane_choice;

ZEST_INLINE lane_choice halves_are_within(vector a, vector a_limit, vector b, vector b_limit) {
  return (vector)((vector)(_mm256_cmpgt_epi32((native)a, (native)a_limit) |
                           _mm256_cmpgt_epi32((native)b, (native)b_limit)) == 0);
}

ZEST_INLINE vector add_in_chosen(lane_choice chosen, vector sum, vector more) {
  return sum + (more & chosen);
}

ZEST_INLINE bool any_chosen(lane_choice chosen) { return any_bit(chosen); }

#endif

/* A bit for each lane of a comparison. */
ZEST_INLINE uint32_t lane_flags(vector mask) {
#if defined(ZEST_USE_AVX512)
  return WIDTH == 32 ? _mm512_movepi32_mask((native)mask) : _mm512_movepi64_mask((native)mask);
#else
  return WIDTH == 32 ? _mm256_movemask_ps((__m256)mask) : _mm256_movemask_pd((__m256d)mask);
#endif
}

/* Gives each byte in the low half of a lane 16 bits. */
ZEST_INLINE vector spread_bytes(vector bits) {
  enum { NONE = 0x80 };
  static const uint8_t narrow[16] = {0, NONE, 1, NONE, 4,  NONE, 5,  NONE,
                                     8, NONE, 9, NONE, 12, NONE, 13, NONE};
  static const uint8_t wide[16] = {0, NONE, 1, NONE, 2,  NONE, 3,  NONE,
                                   8, NONE, 9, NONE, 10, NONE, 11, NONE};
  return (vector)X86(shuffle_epi8)((native)bits, in_every_part(WIDTH == 32 ? narrow : wide));
}

/* For the low half of a lane: nibbles by table, which are then joined in pairs, again and again. */
ZEST_INLINE vector double_lane_ones(vector bits, vector *ones) {
  static const uint8_t doubled[16] = {0,  3,  6,  15,  12, 27,  30,  63,
                                      24, 51, 54, 111, 60, 123, 126, 255};
  static const uint8_t growth[16] = {1, 2, 2, 4, 2, 4, 4, 8, 2, 4, 4, 8, 4, 8, 8, 16};
  static const uint8_t doubled_length[16] = {4, 5, 5, 6, 5, 6, 6, 7, 5, 6, 6, 7, 6, 7, 7, 8};
  vector bytes = spread_bytes(bits), nibbles = (bytes | bytes << 4) & in_every_byte(0xf);
  vector codes = look_up(doubled, nibbles), lengths = look_up(doubled_length, nibbles);
  vector factors = (vector)X86(slli_epi16)((native)look_up(growth, nibbles), 8);
  codes = (codes & in_every_pair(0xff)) | weigh_byte_pairs(codes, factors) << 4;
  vector pairs = add_byte_pairs(lengths), pair = constant((word)0x0000ffff0000ffffULL);
  codes = (codes & pair) |
          (vector)X86(sllv_epi32)(X86(srli_epi32)((native)codes, 16), (native)(pairs & pair));
  if (WIDTH == 32) {
    *ones = add_halves(pairs) - constant(WIDTH / 2);
    return codes;
  }
  vector quad = constant((word)0xffffffff);
  *ones = (vector)X86(sad_epu8)((native)lengths, (native)splat(0)) - constant(WIDTH / 2);
  return (codes & quad) | shift_up(codes >> WIDTH / 2, add_halves(pairs) & quad);
}

/* Marks the first of each pair of ones, and the 0 after a run of odd length: see parse_window. */
ZEST_INLINE vector mark_pairs(vector bits) {
  vector odd = in_every_byte(0xaa);
  return (((bits + bits) | odd) - bits) ^ odd;
}

/* The same for a search, whose first bit is second in a pair. */
ZEST_INLINE vector mark_search(vector bits) {
  vector even = in_every_byte(0x55);
  return (((bits + bits) | (even - 1)) - bits) ^ even;
}

/* Each 1 moves down by the number of ones below it: within nibbles by table, and then the upper
 * half of ever larger fields moves by the count of the lower. */
ZEST_INLINE vector drop_lane_followers(vector ones) {
  static const uint8_t dropped[16] = {0, 1, 2, 0, 4, 3, 0, 0, 8, 5, 6, 0, 0, 0, 0, 0};
  static const uint8_t dropped_by_two[16] = {0, 4, 8, 0, 16, 12, 0, 0, 32, 20, 24, 0, 0, 0, 0, 0};
  static const uint8_t under_two[16] = {255, 255, 255, 0, 255, 0, 0, 0, 255, 0, 0, 0, 0, 0, 0, 0};
  static const uint8_t under_one[16] = {255};
  static const uint8_t half_factor[16] = {128, 64, 32, 16, 8};
  vector low = ones & in_every_byte(0xf), high = ones >> 4 & in_every_byte(0xf);
  vector counts = look_up(nibble_ones, low);
  vector moved = look_up(dropped_by_two, high);
  moved += (moved & look_up(under_two, low)) + ((moved + moved) & look_up(under_one, low));
  vector bits = look_up(dropped, low) | moved, byte = in_every_pair(0xff);
  counts += look_up(nibble_ones, high);

  vector factor = look_up(half_factor, counts) & byte;
  bits = (bits & byte) | multiply_pairs(bits >> 7 & (byte + byte), factor);
  counts = add_byte_pairs(counts);

  native pair = (native)constant((word)0x0000ffff0000ffffULL);
  bits =
      (bits & (vector)pair) | (vector)X86(srlv_epi32)((native)bits & ~pair, (native)counts & pair);
  if (WIDTH == 32) {
    return bits;
  }
  vector quad = constant((word)0xffffffff);
  return (bits & quad) | shift_down(bits & ~quad, add_halves(counts) & quad);
}

ZEST_INLINE vector load_vector(const uint8_t *bytes) {
  vector all;
  memcpy(&all, bytes, sizeof all);
  return all;
}

ZEST_INLINE void store_vector(uint8_t *bytes, vector all) { memcpy(bytes, &all, sizeof all); }

/* A vector of the bits from `bit` on, which is from 0 to 8. It reads one more byte. */
ZEST_INLINE vector load_from_bit(const uint8_t *bytes, vector bit) {
  return shift_down(load_vector(bytes), bit) | shift_up(load_vector(bytes + 1), 8 - bit);
}

typedef union lane_words {
  vector all;
  word of_lane[LANES];
} lane_words;

/* Going through memory is faster than taking lanes out of a register, as the compiler would. */
ZEST_INLINE const word *spill_lanes(vector all, lane_words *memory) {
  const word *words = memory->of_lane;
  memory->all = all;
  __asm__("" : "+r"(words) : "m"(*memory));
  return words;
}

/* Two words from each lane's own place in a stream. The top seven bits are zero. */
typedef struct window {
  vector low;
  vector high;
} window;

/* `count` is below the width, here and in raised_high. */
ZEST_INLINE window shift_window(window bits, vector count) {
  ZEST_ASSERT(!any_bit(count / WIDTH));
#if defined(ZEST_USE_VBMI2)
  vector low = (vector)X86_LANES(shrdv)((native)bits.low, (native)bits.high, (native)count);
#else
  vector low = shift_down(bits.low, count) | shift_up(bits.high, constant(WIDTH) - count);
#endif
  return (window){low, shift_down(bits.high, count)};
}

ZEST_INLINE vector raised_high(window bits, vector count) {
  ZEST_ASSERT(!any_bit(count / WIDTH));
#if defined(ZEST_USE_VBMI2)
  return (vector)X86_LANES(shldv)((native)bits.high, (native)bits.low, (native)count);
#else
  return shift_down(bits.low, constant(WIDTH) - count) | shift_up(bits.high, count);
#endif
}

/* `count` is below 64. */
ZEST_INLINE window raise_window(window bits, vector count) {
  vector width = constant(WIDTH);
  return (window){shift_up(bits.low, count), shift_up(bits.high, count) |
                                                 shift_down(bits.low, width - count) |
                                                 shift_up(bits.low, count - width)};
}

/* `count` is below twice the width. */
ZEST_INLINE window raise_word(vector bits, vector count) {
  vector width = constant(WIDTH);
  return (window){shift_up(bits, count),
                  shift_down(bits, width - count) | shift_up(bits, count - width)};
}

/* Stores each lane's two words side by side. */
ZEST_INLINE void store_windows(void *to, window bits) {
  native even = X86_LANES(unpacklo)((native)bits.low, (native)bits.high);
  native odd = X86_LANES(unpackhi)((native)bits.low, (native)bits.high);
#if defined(ZEST_USE_AVX512)
  native places = _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11);
  native low = _mm512_permutex2var_epi64(even, places, odd);
  native high = _mm512_permutex2var_epi64(even, places + 4, odd);
#else
  native low = _mm256_permute2x128_si256(even, odd, 0x20);
  native high = _mm256_permute2x128_si256(even, odd, 0x31);
#endif
  memcpy(to, &low, sizeof low);
  memcpy((uint8_t *)to + sizeof low, &high, sizeof high);
}

ZEST_INLINE window peek_lanes(const uint8_t *bytes, vector bit) {
  window loaded;
#if defined(ZEST_USE_AVX512) && ZEST_WIDTH == 32
  loaded.low = (vector)_mm512_i32gather_epi32((native)(bit / 8), bytes, 1);
  loaded.high = (vector)_mm512_i32gather_epi32((native)(bit / 8), bytes + 4, 1);
#elif defined(ZEST_USE_AVX512)
  loaded.low = (vector)_mm512_i64gather_epi64((native)(bit / 8), bytes, 1);
  loaded.high = (vector)_mm512_i64gather_epi64((native)(bit / 8), bytes + 8, 1);
#else
  /* AVX2's gathers are slower than plain loads. */
  lane_words places;
  const word *place = spill_lanes(bit / 8, &places);
#if ZEST_WIDTH == 32
  __m256 halves[2];
  UNROLLED for (unsigned i = 0; i < 2; i++) {
    native eights[4];
    UNROLLED for (unsigned j = 0; j < 4; j++) {
      eights[j] = _mm256_broadcastq_epi64(
          _mm_loadl_epi64((const void *)(bytes + place[2 * i + j % 2 + j / 2 * 4])));
    }
    halves[i] = (__m256)_mm256_blend_epi32(_mm256_blend_epi32(eights[0], eights[1], 0x0c),
                                           _mm256_blend_epi32(eights[2], eights[3], 0xc0), 0xf0);
  }
  loaded.low = (vector)_mm256_shuffle_ps(halves[0], halves[1], 0x88);
  loaded.high = (vector)_mm256_shuffle_ps(halves[0], halves[1], 0xdd);
#else
  vector words[PART_WORDS];
  gather_words(place, (uintptr_t)bytes, words);
  loaded = (window){words[0], words[1]};
#endif
#endif
  return shift_window(loaded, bit % 8);
}

#endif
