#include "command/sink.h"

#include <stdlib.h>
#include <string.h>

enum { COPY_BYTES = 1 << 18, MARGIN_BYTES = 16 };

static uint64_t write_header(const session *run, bool promise_trailer, uint8_t *bytes) {
  zest_result header;
  require(run->stream, zest_write_header(run->stream, &run->field, promise_trailer, bytes,
                                         ZEST_HEADER_MAX_BYTES, &header));
  return header.bits;
}

bool header_can_promise(const session *run) {
  uint8_t bytes[ZEST_HEADER_MAX_BYTES];
  zest_header header = {0};
  if (run->has_header) {
    write_header(run, true, bytes);
    require(run->stream, zest_read_header(run->stream, bytes, sizeof bytes, &header));
  }
  return header.promises_trailer;
}

static void start(sink *out, bool promise_trailer) {
  out->bits = 0;
  out->header_bits =
      out->run->has_header ? write_header(out->run, promise_trailer, out->buffer) : 0;
  sink_advance(out, out->header_bits);
}

sink sink_open(session *run, output *file, zest_trailer *trailer, bool promise_trailer) {
  sink out = {.run = run, .file = file, .trailer = trailer};
  out.capacity = larger(session_bound(run, &run->slabs.tile), COPY_BYTES) + MARGIN_BYTES;
  out.buffer = resize_memory(NULL, out.capacity);
  out.spare = resize_memory(NULL, out.capacity);
  start(&out, promise_trailer);
  return out;
}

void sink_advance(sink *out, uint64_t bits) {
  size_t complete = (out->bits % 8 + bits) / 8;
  if (out->trailer) {
    zest_stream *stream = out->run->stream;
    require(stream, zest_trailer_hash(stream, out->trailer, out->buffer, complete));
  }
  uint8_t *sent = out->buffer;
  output_write_behind(out->file, out->bits / 8, sent, complete);
  out->bits += bits;
  out->buffer = out->spare;
  out->spare = sent;
  out->buffer[0] = out->bits % 8 ? sent[complete] : 0;
}

static uint8_t low_bits(uint8_t byte, unsigned count) { return byte & ((1U << count) - 1); }

/* `from` has a spare byte before it and two after its bits. */
static void append_bits(sink *out, const uint8_t *from, unsigned first, uint64_t bits) {
  unsigned kept = out->bits % 8;
  uint8_t *to = out->buffer;
  uint8_t incomplete = to[0];
  const uint8_t *aligned = first < kept ? from - 1 : from;
  unsigned shift = (first + 8 - kept) % 8;
  size_t last = (kept + bits) / 8;
  for (size_t at = 0; at <= last; at++) {
    to[at] = (uint8_t)((aligned[at] | aligned[at + 1] << 8) >> shift);
  }
  to[0] = (uint8_t)(to[0] >> kept << kept | incomplete);
  to[last] = low_bits(to[last], (kept + bits) % 8);
  sink_advance(out, bits);
}

void sink_copy(sink *out, input *from, uint64_t begin, uint64_t end) {
  uint8_t *chunk = resize_memory(NULL, COPY_BYTES + MARGIN_BYTES);
  memset(chunk, 0, COPY_BYTES + MARGIN_BYTES);
  for (uint64_t bit = begin; bit < end; bit += 8 * (uint64_t)COPY_BYTES) {
    uint64_t bits = smaller(8 * (uint64_t)COPY_BYTES, end - bit);
    input_read_all(from, bit / 8, chunk + 1, divide_up(bit % 8 + bits, 8));
    append_bits(out, chunk + 1, bit % 8, bits);
  }
  free(chunk);
}

static void pad(sink *out) {
  memset(out->buffer + 1, 0, 8);
  sink_advance(out, 8 * padded_bytes(out->bits) - out->bits);
}

void sink_promise_trailer(sink *out) {
  uint64_t begin = out->header_bits;
  uint64_t end = out->bits;
  if (out->file->kind == OUTPUT_DISCARD) {
    start(out, true);
    out->bits += end - begin;
    return;
  }
  pad(out);
  input written = output_take_back(out->file);
  start(out, true);
  sink_copy(out, &written, begin, end);
  input_close(&written);
}

uint8_t *trailer_bytes(const session *run, zest_trailer *trailer, uint64_t stream_bits,
                       size_t *size) {
  zest_result result;
  zest_status status = zest_trailer_write(run->stream, trailer, stream_bits, NULL, 0, &result);
  require(run->stream, status == ZEST_ERROR_CAPACITY ? ZEST_OK : status);
  *size = result.size;
  uint8_t *bytes = resize_memory(NULL, *size);
  require(run->stream, zest_trailer_write(run->stream, trailer, stream_bits, bytes, *size, NULL));
  return bytes;
}

void sink_close(sink *out, bool with_trailer) {
  session *run = out->run;
  uint64_t stream_bits = out->bits;
  pad(out);
  output_wait(out->file);
  free(out->buffer);
  free(out->spare);
  run->stream_bytes = out->bits / 8;
  if (with_trailer) {
    size_t size = 0;
    uint8_t *bytes = trailer_bytes(run, out->trailer, stream_bits, &size);
    output_write(out->file, run->stream_bytes, bytes, size);
    free(bytes);
    run->stream_bytes += size;
    zest_trailer_describe(out->trailer, &run->trailer);
  }
}
