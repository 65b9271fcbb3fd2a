/* Writes a known number of bytes to a buffer in any memory or to a file, in few copies. */
#ifndef ZEST_TRAILER_STAGED_OUTPUT_H
#define ZEST_TRAILER_STAGED_OUTPUT_H

#include "trailer/checksum.h"

/* A place in a buffer, or else in a file. */
typedef struct zest_destination {
  uint8_t *bytes;
  const zest_io *io;
  uint64_t offset;
} zest_destination;

typedef struct zest_staged_output {
  zest_stream *stream;
  zest_destination to;
  uint8_t *staging; /* NULL for a buffer on the CPU, where bytes go straight to their place */
  size_t staged;
  size_t capacity;
  zest_hash *hash;    /* receives what is written, unless NULL */
  zest_status status; /* the first failure, after which nothing is written */
} zest_staged_output;

zest_status zest_staged_open(zest_stream *stream, zest_destination to, size_t size,
                             zest_staged_output *output);
void zest_staged_write(zest_staged_output *output, const void *bytes, size_t size);
void zest_staged_zeros(zest_staged_output *output, size_t size); /* at most 8 */
zest_status zest_staged_close(zest_staged_output *output);

/* With no staging, the next bytes can be written in any order, by outputs that start `offset` bytes
 * on and need no closing. zest_staged_pass then moves over them all. */
static inline zest_staged_output zest_staged_ahead(const zest_staged_output *output,
                                                   size_t offset) {
  return (zest_staged_output){
      .to = {.bytes = output->to.bytes, .offset = output->to.offset + offset}};
}

void zest_staged_pass(zest_staged_output *output, size_t size);

static inline void zest_staged_word(zest_staged_output *output, uint64_t word) {
  zest_staged_write(output, &word, sizeof word);
}

#endif
