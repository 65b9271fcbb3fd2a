#include "words.h"

#include <stdlib.h>
#include <string.h>

const size_t stream_word_bits = WORD_BITS;

bitstream_count stream_alignment(void) { return WORD_BITS; }

bitstream *stream_clone(const bitstream *stream) {
  bitstream *clone = malloc(sizeof *clone);
  if (clone) {
    *clone = *stream;
  }
  return clone;
}

bitstream *stream_open(void *buffer, size_t bytes) {
  uintptr_t begin = (uintptr_t)buffer;
  return stream_clone(&(bitstream){.next = begin, .begin = begin, .end = begin + bytes});
}

void stream_close(bitstream *stream) { free(stream); }

void *stream_data(const bitstream *stream) { return (void *)stream->begin; }

size_t stream_capacity(const bitstream *stream) {
  return (stream->end - stream->begin) / WORD_BYTES * WORD_BYTES;
}

size_t stream_size(const bitstream *stream) { return stream->next - stream->begin; }

size_t stream_stride_block(const bitstream *stream) {
  (void)stream;
  return 1;
}

ptrdiff_t stream_stride_delta(const bitstream *stream) {
  (void)stream;
  return 0;
}

static size_t bytes_left(const bitstream *stream) {
  size_t used = stream->next - stream->begin;
  size_t declared = stream->end - stream->begin;
  return used < declared ? declared - used : 0;
}

static stream_word peek_word(const bitstream *stream) {
  stream_word word = 0;
  size_t left = bytes_left(stream);
  if (left >= WORD_BYTES) {
    memcpy(&word, (const void *)stream->next, WORD_BYTES);
  } else if (left > 0) {
    memcpy(&word, (const void *)stream->next, left);
  }
  return word;
}

static stream_word load_word(bitstream *stream) {
  stream_word word = peek_word(stream);
  stream->next += WORD_BYTES;
  return word;
}

static void store_word(bitstream *stream, stream_word word) {
  if (bytes_left(stream) >= WORD_BYTES) {
    memcpy((void *)stream->next, &word, WORD_BYTES);
  }
  stream->next += WORD_BYTES;
}

static void move_to_word_of(bitstream *stream, bitstream_offset offset) {
  stream->next = stream->begin + offset / WORD_BITS * WORD_BYTES;
  stream->held = 0;
  stream->word = 0;
}

void stream_rewind(bitstream *stream) { move_to_word_of(stream, 0); }

uint64 stream_read_bits(bitstream *stream, bitstream_count count) {
  __uint128_t bits = stream->word;
  size_t held = stream->held;
  for (; held < count; held += WORD_BITS) {
    bits |= (__uint128_t)load_word(stream) << held;
  }
  stream->held = held - count;
  stream->word = (stream_word)(bits >> count);
  return low_bits((uint64_t)bits, count);
}

uint stream_read_bit(bitstream *stream) { return (uint)stream_read_bits(stream, 1); }

bitstream_offset stream_rtell(const bitstream *stream) { return read_position(stream); }

void stream_rseek(bitstream *stream, bitstream_offset offset) {
  move_to_word_of(stream, offset);
  stream_read_bits(stream, offset % WORD_BITS);
}

void stream_skip(bitstream *stream, bitstream_size count) {
  stream_rseek(stream, read_position(stream) + count);
}

bitstream_count stream_align(bitstream *stream) {
  size_t skipped = stream->held;
  stream->held = 0;
  stream->word = 0;
  return skipped;
}

uint64 stream_write_bits(bitstream *stream, uint64 value, bitstream_count count) {
  __uint128_t bits = stream->word | (__uint128_t)low_bits(value, count) << stream->held;
  size_t held = stream->held + count;
  for (; held >= WORD_BITS; held -= WORD_BITS) {
    store_word(stream, (stream_word)bits);
    bits >>= WORD_BITS;
  }
  stream->held = held;
  stream->word = (stream_word)bits;
  return count < 64 ? value >> count : 0;
}

uint stream_write_bit(bitstream *stream, uint bit) {
  stream_write_bits(stream, bit, 1);
  return bit;
}

bitstream_offset stream_wtell(const bitstream *stream) { return write_position(stream); }

void stream_wseek(bitstream *stream, bitstream_offset offset) {
  move_to_word_of(stream, offset);
  stream->held = offset % WORD_BITS;
  if (stream->held) {
    stream->word = (stream_word)low_bits(peek_word(stream), stream->held);
  }
}

void stream_pad(bitstream *stream, bitstream_size count) {
  for (; count > 64; count -= 64) {
    stream_write_bits(stream, 0, 64);
  }
  stream_write_bits(stream, 0, count);
}

bitstream_count stream_flush(bitstream *stream) {
  size_t padding = (WORD_BITS - stream->held) % WORD_BITS;
  stream_write_bits(stream, 0, padding);
  return padding;
}

void stream_copy(bitstream *to, bitstream *from, bitstream_size count) {
  for (; count > 64; count -= 64) {
    stream_write_bits(to, stream_read_bits(from, 64), 64);
  }
  stream_write_bits(to, stream_read_bits(from, count), count);
}
