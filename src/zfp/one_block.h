/* One contiguous block to or from a bit stream. zfp takes a few nanoseconds over a block of zeros,
 * so this is compiled for each type and number of dimensions, and such a block needs no further
 * call. */
#ifndef ZEST_ZFP_ONE_BLOCK_H
#define ZEST_ZFP_ONE_BLOCK_H

#include "backend/fp_environment.h"
#include "modes.h"
#include "serial/single_block.h"
#include "words.h"
#include "worker.h"

#include <string.h>

#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED _Pragma("GCC unroll 1")

/* A block of zeros takes no arithmetic on exponents, so minexp need not be limited. */
ZEST_INLINE zest_coding coding_for_zeros(const zfp_stream *stream, zfp_type type, unsigned dims) {
  zest_coding coding = zest_zfp_coding(stream, type, dims);
  coding.minexp = stream->minexp;
  return coding;
}

ZEST_INLINE bool is_usable(const zest_coding *coding) {
  enum { LONGEST_HEADER = 19 };
  return zest_zfp_valid(coding->minbits, coding->maxbits, coding->maxprec) &&
         (__builtin_expect(coding->maxbits >= LONGEST_HEADER, 1) ||
          coding->maxbits >= zest_max(zest_block_header_bits(coding), 1));
}

static __attribute__((cold)) size_t failure(zest_status status) {
  zest_zfp_report(zest_status_message(status));
  return 0;
}

/* A mode that is not usable codes nothing, which is right if its blocks have no bits. */
static __attribute__((cold)) size_t skip_block(const zfp_stream *stream, zfp_type type,
                                               unsigned dims) {
  zest_coding coding = zest_zfp_coding(stream, type, dims);
  return zest_zfp_takes_no_bits(&coding) ? 0 : failure(ZEST_ERROR_ARGUMENT);
}

/* As bytes_of_words, for a position that cannot overflow. */
ZEST_INLINE uint64_t bytes_touched(uint64_t position) {
  return (position + WORD_BITS - 1) / WORD_BITS * WORD_BYTES;
}

ZEST_INLINE size_t block_bytes(const zest_coding *coding) {
  return (size_t)zest_block_values(coding->dims) * coding->width / 8;
}

/* A block of zeros is this many zero bits, before its padding. No block of the mode is shorter. */
ZEST_INLINE uint32_t bits_of_zeros(const zest_coding *coding) {
  uint32_t planes = zest_is_reversible(coding) ? 1 : zest_min(coding->maxprec, coding->width);
  return coding->floating ? 1 : zest_min(zest_block_header_bits(coding) + planes, coding->maxbits);
}

ZEST_INLINE bool holds_only_zeros(const zest_coding *coding, const char *values) {
  typedef uint64_t pair __attribute__((vector_size(16)));
  size_t step = zest_min(block_bytes(coding), 256);
  uint32_t top = 0;
  memcpy(&top, values + coding->width / 8 - sizeof top, sizeof top);
  bool zeros = !top;
  for (size_t at = 0; zeros && at < block_bytes(coding); at += step) {
    pair any = {0};
    UNROLLED for (size_t part = 0; part < step; part += sizeof any) {
      pair next;
      memcpy(&next, values + at + part, sizeof next);
      any |= next;
    }
    zeros = !(any[0] | any[1]);
  }
  return zeros;
}

/* Stores the first `count` bytes of a word. */
ZEST_INLINE void store_part(char *to, uint64_t word, uint64_t count) {
  if (count >= 4) {
    uint32_t low = (uint32_t)word, high = (uint32_t)(word >> 8 * (count - 4));
    memcpy(to, &low, sizeof low);
    memcpy(to + count - 4, &high, sizeof high);
  } else if (count) {
    to[0] = (char)word;
    to[count / 2] = (char)(word >> count / 2 * 8);
    to[count - 1] = (char)(word >> 8 * (count - 1));
  }
}

/* Adds a block of `length` bits. The `count` words start with the bits already held, and zeros
 * follow them. The last partial word stays held, as callers who patch a stream in place rely on. A
 * block that does not fit still moves the stream: few callers check each block, and a later one
 * that did fit would hide the gap. */
ZEST_INLINE size_t append(bitstream *bits, const uint64_t *words, uint64_t count, uint64_t length) {
  uint64_t end = bits->held + length, bytes = end / WORD_BITS * WORD_BYTES;
  uint64_t last = end / 64 < count ? words[end / 64] : 0;
  char *to = (char *)bits->next;
  bool fits = bits->next - bits->begin + bytes_touched(end) <= bits->end - bits->begin;
  bits->next += bytes;
  bits->held = end % WORD_BITS;
  bits->word = (stream_word)(last >> bytes % 8 * 8);
  if (!fits) {
    return failure(ZEST_ERROR_CAPACITY);
  }
  uint64_t whole = bytes / 8, copied = zest_min(whole, count);
  store_part(to + 8 * whole, last, bytes % 8);
  if (whole > 2) {
    memcpy(to, words, 8 * copied);
    if (copied < whole) {
      memset(to + 8 * copied, 0, 8 * (whole - copied));
    }
  } else if (whole) {
    uint64_t later = whole <= count ? words[whole - 1] : 0;
    memcpy(to, words, sizeof *words);
    memcpy(to + 8 * (whole - 1), &later, sizeof later);
  }
  return length;
}

static __attribute__((noinline)) size_t append_long(bitstream *bits, const uint64_t *words,
                                                    uint64_t count, uint64_t length) {
  return append(bits, words, count, length);
}

static __attribute__((noinline)) size_t append_zeros(bitstream *bits, uint64_t length) {
  uint64_t held = bits->word;
  return append(bits, &held, 1, length);
}

typedef const void *encode_values;
typedef void *decode_values;
typedef size_t block_encoder(const zfp_stream *stream, encode_values block);
typedef size_t block_decoder(const zfp_stream *stream, decode_values block);

ZEST_INLINE size_t encode_any(const zfp_stream *stream, zfp_type type, unsigned dims,
                              const void *values) {
  zest_coding coding = zest_zfp_coding(stream, type, dims);
  if (!is_usable(&coding)) {
    return skip_block(stream, type, dims);
  }
  bitstream *bits = stream->stream;
  uint64_t stage[ZEST_SINGLE_STAGE_WORDS];
  stage[0] = bits->word;
  zest_fp_environment callers = {0};
  if (coding.floating) {
    callers = zest_fp_use_default();
  }
  uint64_t filled = zest_encode_single_block(&coding, values, stage, bits->held);
  if (coding.floating) {
    zest_fp_restore(callers);
  }
  uint64_t length = zest_max(filled, stream->minbits);
  return bits->held + length < 64
             ? append(bits, stage, 1, length)
             : append_long(bits, stage, (bits->held + filled) / 64 + 1, length);
}

/* This needs no frame, which would take as long as the block. */
ZEST_INLINE size_t encode_if_zeros(const zfp_stream *stream, zfp_type type, unsigned dims,
                                   const void *values, block_encoder *otherwise) {
  zest_coding coding = coding_for_zeros(stream, type, dims);
  if (!holds_only_zeros(&coding, values) || !is_usable(&coding)) {
    return otherwise(stream, values);
  }
  bitstream *bits = stream->stream;
  uint64_t length = zest_max(bits_of_zeros(&coding), coding.minbits);
  uint64_t end = bits->held + length, bytes = end / WORD_BITS * WORD_BYTES;
  if (bytes > 8 || bits->next - bits->begin + bytes + WORD_BYTES > bits->end - bits->begin) {
    return append_zeros(bits, length);
  }
  bits->held = end % WORD_BITS;
  if (bytes) {
    char *to = (char *)bits->next;
    uint64_t word = bits->word;
    bits->next += bytes;
    bits->word = 0;
    store_part(to, word, bytes);
  }
  return length;
}

/* Goes on reading `position` bits after the word at `origin`. The word with the bit before that is
 * within the stream. */
ZEST_INLINE void resume_after(bitstream *bits, uintptr_t origin, uint64_t position) {
  stream_word last = 0;
  bits->next = origin + bytes_touched(position);
  memcpy(&last, (const char *)bits->next - WORD_BYTES, WORD_BYTES);
  bits->held = -position % WORD_BITS;
  bits->word = (stream_word)(last >> 1 >> (position - 1) % WORD_BITS);
}

ZEST_INLINE void clear_block(zfp_type type, unsigned dims, void *values) {
  size_t bytes = block_bytes(&(zest_coding){.width = zest_zfp_width(type), .dims = dims});
  if (bytes > 256) {
    __asm__(""
            : "+r"(bytes)); /* a call, which has wider vectors and no string instruction's delay */
    memset(values, 0, bytes);
    return;
  }
  UNROLLED for (size_t at = 0; at < bytes; at += 16) {
    __asm__("" : "+r"(values));
    memset((char *)values + at, 0, 16);
  }
}

/* A block that fails is zeros, since few callers check each one. */
ZEST_INLINE size_t decode_any(const zfp_stream *stream, zfp_type type, unsigned dims,
                              void *values) {
  zest_coding coding = zest_zfp_coding(stream, type, dims);
  if (!is_usable(&coding)) {
    clear_block(type, dims, values);
    return skip_block(stream, type, dims);
  }
  bitstream *bits = stream->stream;
  const uint8_t *bytes = (const uint8_t *)bits->begin;
  uint64_t start = read_position(bits), size = readable_bytes(bits);
  zest_fp_environment callers = {0};
  if (coding.floating) {
    callers = zest_fp_use_default();
  }
  uint64_t length = zest_decode_single_block(&coding, values, bytes, size, start);
  if (coding.floating) {
    zest_fp_restore(callers);
  }
  if (!length) {
    clear_block(type, dims, values);
    return failure(ZEST_ERROR_TRUNCATED);
  }
  if (WORD_BYTES == 1 || bytes_touched(start + length) <= size) {
    resume_after(bits, bits->begin, start + length);
  } else {
    stream_rseek(bits, start + length);
  }
  return length;
}

/* Moves past the next block if it is the single 0 of empty reals, and returns its length or else 0.
 */
ZEST_INLINE uint64_t skip_empty_block(const zfp_stream *stream, zfp_type type, unsigned dims) {
  zest_coding coding = coding_for_zeros(stream, type, dims);
  bitstream *bits = stream->stream;
  if (!coding.floating || !is_usable(&coding) || bits->word & 1) {
    return 0;
  }
  uint64_t length = zest_block_min_bits(&coding), held = bits->held;
  uint64_t used = bits->next - bits->begin, size = bits->end - bits->begin;
  if (length <= held) {
    if (used > size) {
      return 0;
    }
    bits->word = (stream_word)((uint64_t)bits->word >> length);
    bits->held = held - length;
    return length;
  }
  if (used + bytes_touched(length - held) > size || (!held && *(const uint8_t *)bits->next & 1)) {
    return 0;
  }
  resume_after(bits, bits->next, length - held);
  return length;
}

ZEST_INLINE size_t decode_if_zeros(const zfp_stream *stream, zfp_type type, unsigned dims,
                                   void *values, block_decoder *otherwise) {
  uint64_t length = skip_empty_block(stream, type, dims);
  if (!length) {
    return otherwise(stream, values);
  }
  clear_block(type, dims, values);
  return length;
}

#endif
