/* The operations of planes/bits.h in every lane at once, for AVX2 and AVX-512. Counts are small. */
#ifndef ZEST_SERIAL_SIMD_BITWISE_H
#define ZEST_SERIAL_SIMD_BITWISE_H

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
  vector nibble = in_every_byte(0xf);
  vector bytes = look_up(nibble_ones, bits & nibble) + look_up(nibble_ones, bits >> 4 & nibble);
  return size <= 16    ? add_byte_pairs(bytes)
         : WIDTH == 32 ? add_halves(add_byte_pairs(bytes))
                       : (vector)X86(sad_epu8)((native)bytes, (native)splat(0));
}

/* For ones with only zeros above them. */
ZEST_INLINE vector low_mask_length(vector mask) {
#if defined(ZEST_USE_AVX512)
  return constant(WIDTH) - leading_zeros(mask);
#else
  return count_lane_ones(mask, WIDTH);
#endif
}

/* For up to 24 bits in a lane of 32. */
ZEST_INLINE vector lane_bit_length(vector bits) {
  vector exponent = (vector)X86(cvtepi32_ps)((native)bits) >> 23;
  return (vector)X86(subs_epu16)((native)exponent, (native)constant(126));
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

ZEST_INLINE window shift_window(window bits, vector count) {
  return (window){shift_down(bits.low, count) | shift_up(bits.high, constant(WIDTH) - count),
                  shift_down(bits.high, count)};
}

/* `count` is below 64. */
ZEST_INLINE window raise_window(window bits, vector count) {
  vector width = constant(WIDTH);
  return (window){shift_up(bits.low, count), shift_up(bits.high, count) |
                                                 shift_down(bits.low, width - count) |
                                                 shift_up(bits.low, count - width)};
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
