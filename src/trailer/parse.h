/* A trailer where it is stored: finding it, checking its frame, and using its sections in place. */
#ifndef ZEST_TRAILER_PARSE_H
#define ZEST_TRAILER_PARSE_H

#include "core/header.h"
#include "trailer/missing_values.h"

typedef struct zest_parsed_trailer {
  const uint8_t *bytes; /* in any memory; NULL if there is no trailer */
  uint64_t size;
  uint64_t stream_bits;
  uint64_t index_bytes;
  uint64_t missing_bytes;
  bool has_checksum;
  zest_index index;
  uint64_t first_block_bit; /* according to the index */
} zest_parsed_trailer;

static inline const zest_index *zest_parsed_index(const zest_parsed_trailer *stored) {
  return stored->index_bytes ? &stored->index : NULL;
}

/* Checks that a whole trailer of this field and mode starts at `bytes`. */
zest_status zest_parse_trailer(zest_stream *stream, const zest_plan *plan, const uint8_t *bytes,
                               uint64_t size, zest_parsed_trailer *stored);

/* A whole stream in a buffer, and what is known of it so far. */
typedef struct zest_reading {
  zest_plan plan;
  zest_opening opening;
  const uint8_t *buffer;
  uint64_t size;
  uint64_t end_bit;  /* after the last block; 0 until that is known */
  uint64_t consumed; /* known with end_bit */
  zest_parsed_trailer trailer;
} zest_reading;

/* Reads the header, and finds the trailer if that needs no decoding. */
zest_status zest_begin_reading(zest_stream *stream, const zest_field *field, const void *buffer,
                               size_t size, zest_reading *reading);

/* The stream's blocks, without its trailer where that has been found. */
zest_source zest_reading_source(const zest_reading *reading);

/* Takes the end that decoding has found: checks it against the trailer, or looks for one there. */
zest_status zest_reach_end(zest_stream *stream, zest_reading *reading, uint64_t end_bit);

/* Compares the checksum with that of the bytes before the trailer, in `before`, and its own. */
zest_status zest_check_checksum(zest_stream *stream, const zest_parsed_trailer *stored,
                                const zest_hash *before);

/* Opens the record of missing values from `section`, its bytes in host memory. */
zest_status zest_stored_record(zest_stream *stream, const zest_plan *field,
                               const zest_parsed_trailer *stored, const uint8_t *section,
                               zest_missing_runs *record);
const uint8_t *zest_missing_section(const zest_parsed_trailer *stored);

/* Puts the trailer's missing values back into `part`, whose view is `box` of the field. */
zest_status zest_restore_stored(zest_stream *stream, const zest_plan *field,
                                const zest_parsed_trailer *stored, const zest_plan *part,
                                const zest_box *box);

#endif
