/* Operations on words, and a writer of bits. ZEST_USE_PDEP selects PDEP and PEXT over tables. */
#ifndef ZEST_SERIAL_PLANES_BITS_H
#define ZEST_SERIAL_PLANES_BITS_H

#include <string.h>

#include "codec/inline.h"
#include "serial/planes/tables.h"

#if defined(__BMI2__)
#include <x86intrin.h>
#endif

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "zest needs a little-endian processor"
#endif

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define EVEN_BITS 0x5555555555555555ULL
#define ODD_BITS 0xaaaaaaaaaaaaaaaaULL

/* What one load gives from any bit, and the most that can be doubled with a bit to spare. */
enum { PEEK_BITS = 57, DOUBLING_BITS = 31 };

typedef uint64_t four_words __attribute__((vector_size(32)));

/* `count` is below 64. */
ZEST_INLINE uint64_t low_bits(uint64_t word, uint64_t count) {
#if defined(__BMI2__)
  return _bzhi_u64(word, count);
#else
  return word & (((uint64_t)1 << count % 64) - 1);
#endif
}

ZEST_INLINE uint64_t bit_length(uint64_t word) {
#if defined(__LZCNT__)
  return 64 - _lzcnt_u64(word);
#else
  return word ? 64 - __builtin_clzll(word) : 0;
#endif
}

ZEST_INLINE uint64_t trailing_zeros(uint64_t word) {
#if defined(__BMI2__)
  return _tzcnt_u64(word);
#else
  return word ? __builtin_ctzll(word) : 64;
#endif
}

ZEST_INLINE uint64_t count_ones(uint64_t word) {
#if defined(__x86_64__) && !defined(__POPCNT__) /* the builtin would be a call */
  word -= word >> 1 & EVEN_BITS;
  word = (word & 0x3333333333333333ULL) + (word >> 2 & 0x3333333333333333ULL);
  return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fULL) * 0x0101010101010101ULL >> 56;
#else
  return (uint64_t)__builtin_popcountll(word);
#endif
}

/* Turns each 1 of at most DOUBLING_BITS bits into 11. */
ZEST_INLINE uint64_t double_ones(uint64_t word) {
#if defined(ZEST_USE_PDEP)
  uint64_t spread = _pdep_u64(word, EVEN_BITS);
  return _pext_u64(3 * spread, EVEN_BITS + 2 * spread);
#else
  const zest_tables *tables = &zest_coder_tables;
  uint64_t doubled = 0, place = 0;
  do {
    uint64_t low = word & 0xff, high = word >> 8 & 0xff, middle = 8 + tables->ones[low];
    doubled |= (tables->doubled[low] | (uint64_t)tables->doubled[high] << middle) << place;
    place += middle + 8 + tables->ones[high];
    word >>= 16;
  } while (UNLIKELY(word));
  return doubled;
#endif
}

/* Removes the 0 that follows each 1; no two ones are neighbours. */
ZEST_INLINE uint64_t drop_followers(uint64_t ones) {
#if defined(ZEST_USE_PDEP)
  return _pext_u64(ones, ~(ones << 1));
#else
  const zest_tables *tables = &zest_coder_tables;
  uint64_t kept = 0, place = 0;
  do {
    for (unsigned byte = 0; byte < 3; byte++, ones >>= 8) {
      kept |= (uint64_t)tables->undoubled[ones & 0xff] << (place & 63);
      place += 8 - tables->ones[ones & 0xff];
    }
  } while (UNLIKELY(ones));
  return kept;
#endif
}

ZEST_INLINE uint64_t load_word(const uint8_t *bytes) {
  uint64_t word;
  memcpy(&word, bytes, sizeof word);
  return word;
}

ZEST_INLINE void store_word(uint8_t *bytes, uint64_t word) { memcpy(bytes, &word, sizeof word); }

/* At least PEEK_BITS bits, then zeros. */
ZEST_INLINE uint64_t peek(const uint8_t *bytes, uint64_t bit) {
  return load_word(bytes + bit / 8) >> bit % 8;
}

/* All 64 bits, from nine bytes. */
ZEST_INLINE uint64_t peek_word(const uint8_t *bytes, uint64_t bit) {
  return peek(bytes, bit) | load_word(bytes + bit / 8 + 1) << (8 - bit % 8);
}

/* Reads 33 bytes. */
ZEST_INLINE void copy_four_words(uint8_t *to, const uint8_t *bytes, uint64_t bit) {
  four_words low, high;
  memcpy(&low, bytes + bit / 8, sizeof low);
  memcpy(&high, bytes + bit / 8 + 1, sizeof high);
  low = low >> bit % 8 | high << (8 - bit % 8);
  memcpy(to, &low, sizeof low);
}

typedef struct bit_writer {
  uint64_t *words;
  uint64_t bit;
  uint64_t place;   /* of the word that `bit` is in */
  uint64_t pending; /* that word so far */
} bit_writer;

/* `value` has no more than `count` bits, and `count` is below 64. There is no branch, since whether
 * a word fills up cannot be predicted. */
ZEST_INLINE void put(bit_writer *out, uint64_t value, uint64_t count) {
  uint64_t merged = out->pending | value << out->bit % 64, spill = value >> -out->bit % 64;
  uint64_t place = out->place;
  out->words[place] = merged;
  out->bit += count;
  out->place = out->bit / 64;
  __asm__("" : "+r"(spill)); /* or the compiler computes it under a branch */
  out->pending = out->place == place ? merged : spill;
}

ZEST_INLINE void put_word(bit_writer *out, uint64_t word) {
  out->words[out->place++] = out->pending | word << out->bit % 64;
  out->pending = word >> 1 >> ~out->bit % 64;
  out->bit += 64;
}

ZEST_INLINE void store_pending(const bit_writer *out) { out->words[out->place] = out->pending; }

/* Goes on from `bit`, which is in a word that has been stored. */
ZEST_INLINE void resume_at(bit_writer *out, uint64_t bit) {
  out->bit = bit;
  out->place = bit / 64;
  out->pending = low_bits(out->words[out->place], bit % 64);
}

#endif
