/* The state of a bit stream. The library is compiled once for each ZEST_ZFP_WORD_BITS. */
#ifndef ZEST_ZFP_WORDS_H
#define ZEST_ZFP_WORDS_H

#include "codec/inline.h"
#include "zfp.h"

#if ZEST_ZFP_WORD_BITS == 8
typedef uint8_t stream_word;
#else
typedef uint64_t stream_word;
#endif

enum { WORD_BITS = ZEST_ZFP_WORD_BITS, WORD_BYTES = WORD_BITS / 8 };

/* zfp's manual gives this layout, and some programs compile zfp's inline accessors of it. Addresses
 * are integers here because an overstated size, or an overrun, takes them outside any object. */
struct bitstream {
  size_t held;      /* bits in `word`: not yet stored, or loaded and not yet read */
  stream_word word; /* zero above those bits */
  uintptr_t next;   /* the next word to store or load */
  uintptr_t begin;
  uintptr_t end; /* to the byte, so that 64-bit words can read what 8-bit words wrote */
};

ZEST_INLINE uint64_t write_position(const bitstream *stream) {
  return 8 * (uint64_t)(stream->next - stream->begin) + stream->held;
}

ZEST_INLINE uint64_t read_position(const bitstream *stream) {
  return 8 * (uint64_t)(stream->next - stream->begin) - stream->held;
}

/* Callers who mean "enough" declare sizes up to SIZE_MAX, whose bits could not be counted. */
ZEST_INLINE uint64_t readable_bytes(const bitstream *stream) {
  return zest_min(stream->end - stream->begin, UINT64_C(1) << 56);
}

ZEST_INLINE uint64_t writable_bytes(const bitstream *stream) {
  return readable_bytes(stream) / WORD_BYTES * WORD_BYTES;
}

ZEST_INLINE uint64_t bytes_of_words(uint64_t bits) {
  return zest_divide_up(bits, WORD_BITS) * WORD_BYTES;
}

ZEST_INLINE uint64_t low_bits(uint64_t value, size_t count) {
  return count < 64 ? value & ((UINT64_C(1) << count) - 1) : value;
}

#endif
