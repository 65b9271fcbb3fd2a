/* Reads the stream that -z names, a window at a time. */
#ifndef COMMAND_SOURCE_H
#define COMMAND_SOURCE_H

#include "command/session.h"

typedef struct source {
  session *run;
  input file;
  uint64_t first_bit; /* of the first block */
  uint64_t bit;       /* of the next slab */
  uint64_t guess;     /* bytes that the next slab may take; 0 if there is no telling */
  zest_trailer *trailer;

  uint8_t *window;
  uint64_t window_offset;
  size_t window_size;
  size_t window_capacity;
} source;

/* Sets the session's format from the header or the options. A pipe is spooled if `needs_seeking`,
 * or if it may end with a trailer. */
source source_open(session *run, bool needs_seeking);
void source_close(source *from);

/* Points at the file's bytes from `offset`; `size` falls if it has fewer. In a pipe, the offset
 * must not go back. */
const uint8_t *source_fetch(source *from, uint64_t offset, size_t *size);

/* Decodes the next slab into `values`. */
void source_decode(source *from, const box *slab, void *values);

/* Goes through all blocks without decoding them, and adds them to `index` unless that is NULL. */
void source_walk(source *from, zest_trailer *index);

/* Fails with the library's sentence, after the file's name. */
void source_require(const source *from, zest_status status);
_Noreturn void source_fail_short(const source *from);

#endif
