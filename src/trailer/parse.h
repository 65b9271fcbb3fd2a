/* A trailer at a known place in a file: its frame, and its checksum. */
#ifndef ZEST_TRAILER_PARSE_H
#define ZEST_TRAILER_PARSE_H

#include "codec/trailer_layout.h"
#include "core/file.h"
#include "trailer/checksum.h"

typedef struct zest_parsed_trailer {
  uint64_t offset;
  uint64_t size;            /* 0 if there is no trailer */
  zest_trailer_info info;   /* all but the number of missing values */
  zest_index index;         /* with no bytes until they are loaded */
  uint64_t first_block_bit; /* according to the index */
} zest_parsed_trailer;

static inline uint64_t zest_index_offset(const zest_parsed_trailer *trailer) {
  return trailer->offset + ZEST_HEAD_WORDS * sizeof(uint64_t);
}

static inline uint64_t zest_runs_offset(const zest_parsed_trailer *trailer) {
  return zest_index_offset(trailer) + trailer->info.index_bytes;
}

/* The head, and the start of any index. All of it lies within the smallest trailer. */
typedef struct zest_trailer_front {
  uint64_t head[ZEST_HEAD_WORDS];
  uint64_t span_shift;
  uint64_t first_record;
} zest_trailer_front;

/* Whether `size` bytes agree with the magic, whatever its version, as far as they go. */
bool zest_starts_like_trailer(const void *bytes, uint64_t size);

static inline zest_status zest_fail_for_trailer(zest_stream *stream, const char *cause) {
  return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT, "The trailer is damaged: %s.", cause);
}

static inline zest_status zest_fail_for_tie(zest_stream *stream) {
  return ZEST_FAIL(stream, ZEST_ERROR_MISMATCH,
                   "The trailer was written for another type, shape or mode.");
}

/* Checks that a whole trailer of this field and mode starts at `offset`. Fetching from a GPU is
 * slow, so the caller passes the front, and the file's footer, where it has them; else NULL. */
zest_status zest_parse_trailer(zest_file *file, const zest_plan *plan, uint64_t offset,
                               const zest_trailer_front *front, const uint64_t *footer,
                               zest_parsed_trailer *trailer);

/* Compares the checksum with that of the file, whose bytes before `offset` are in `before`. */
zest_status zest_check_checksum(zest_file *file, const zest_parsed_trailer *trailer,
                                const zest_hash *before, uint64_t offset);

#endif
