/* Writes a known number of bytes to a buffer in any memory, in few copies. */
#ifndef ZEST_TRAILER_STAGED_OUTPUT_H
#define ZEST_TRAILER_STAGED_OUTPUT_H

#include "trailer/checksum.h"

typedef struct zest_writer {
  zest_stream *stream;
  uint8_t *to;
  uint8_t *staging; /* NULL on the CPU, where bytes go straight to their place */
  size_t staged;
  size_t capacity;
  zest_hash *hash;    /* receives what is written, unless NULL */
  zest_status status; /* the first failure, after which nothing is written */
} zest_writer;

zest_status zest_writer_open(zest_stream *stream, void *to, size_t size, zest_writer *writer);
void zest_write(zest_writer *writer, const void *bytes, size_t size);
void zest_write_zeros(zest_writer *writer, size_t size); /* at most 8 */
zest_status zest_writer_close(zest_writer *writer);

/* With no staging, the next bytes can be written in any order, by writers that start `offset` bytes
 * on and need no closing. zest_writer_pass then moves over them all. */
static inline zest_writer zest_writer_ahead(const zest_writer *writer, size_t offset) {
  return (zest_writer){.to = writer->to + offset};
}

void zest_writer_pass(zest_writer *writer, size_t size);

static inline void zest_write_word(zest_writer *writer, uint64_t word) {
  zest_write(writer, &word, sizeof word);
}

#endif
