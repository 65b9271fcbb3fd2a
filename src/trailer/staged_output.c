#include "trailer/staged_output.h"

#include "core/dispatch.h"

#include <stdlib.h>
#include <string.h>

/* On a GPU each copy has a cost of its own. */
enum { STAGING_BYTES = 4 << 20 };

zest_status zest_writer_open(zest_stream *stream, void *to, size_t size, zest_writer *writer) {
  *writer = (zest_writer){.stream = stream, .to = to, .capacity = zest_min(size, STAGING_BYTES)};
  if (!stream->backend->gpu) {
    return ZEST_OK;
  }
  writer->staging = malloc(writer->capacity);
  return writer->staging ? ZEST_OK : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
}

static void flush(zest_writer *writer) {
  if (writer->status == ZEST_OK) {
    writer->status = zest_move(writer->stream, writer->to, writer->staging, writer->staged);
  }
  writer->to += writer->staged;
  writer->staged = 0;
}

void zest_writer_pass(zest_writer *writer, size_t size) {
  if (writer->hash) {
    zest_hash_add(writer->hash, writer->to, size);
  }
  writer->to += size;
}

void zest_write(zest_writer *writer, const void *bytes, size_t size) {
  if (size && !writer->staging) {
    memcpy(writer->to, bytes, size);
    zest_writer_pass(writer, size);
    return;
  }
  if (writer->hash) {
    zest_hash_add(writer->hash, bytes, size);
  }
  for (size_t done = 0; done < size;) {
    if (writer->staged == writer->capacity) {
      flush(writer);
    }
    size_t part = zest_min(size - done, writer->capacity - writer->staged);
    memcpy(writer->staging + writer->staged, (const uint8_t *)bytes + done, part);
    writer->staged += part;
    done += part;
  }
}

void zest_write_zeros(zest_writer *writer, size_t size) {
  static const uint8_t zeros[8];
  zest_write(writer, zeros, zest_min(size, sizeof zeros));
}

zest_status zest_writer_close(zest_writer *writer) {
  flush(writer);
  free(writer->staging);
  return writer->status;
}
