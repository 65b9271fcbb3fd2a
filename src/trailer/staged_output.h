/* Writes a known number of bytes to a buffer in any memory, in few copies. */
#ifndef ZEST_TRAILER_STAGED_OUTPUT_H
#define ZEST_TRAILER_STAGED_OUTPUT_H

#include "trailer/checksum.h"

typedef struct zest_staged_output {
  zest_stream *stream;
  uint8_t *to;
  uint8_t *staging; /* NULL on the CPU, where bytes go straight to their place */
  size_t staged;
  size_t capacity;
  zest_hash *hash;    /* receives what is written, unless NULL */
  zest_status status; /* the first failure, after which nothing is written */
} zest_staged_output;

zest_status zest_staged_open(zest_stream *stream, void *to, size_t size,
                             zest_staged_output *output);
void zest_staged_write(zest_staged_output *output, const void *bytes, size_t size);
void zest_staged_zeros(zest_staged_output *output, size_t size); /* at most 8 */
zest_status zest_staged_close(zest_staged_output *output);

/* With no staging, the next bytes can be written in any order, by writers that start `offset` bytes
 * on and need no closing. zest_staged_pass then moves over them all. */
static inline zest_staged_output zest_staged_ahead(const zest_staged_output *output,
                                                   size_t offset) {
  return (zest_staged_output){.to = output->to + offset};
}

void zest_staged_pass(zest_staged_output *output, size_t size);

static inline void zest_staged_word(zest_staged_output *output, uint64_t word) {
  zest_staged_write(output, &word, sizeof word);
}

#endif
