/* zfp's header: magic, field and mode. */
#ifndef ZEST_CORE_HEADER_H
#define ZEST_CORE_HEADER_H

#include "core/plan.h"

/* A header as it is stored, with zeros after its last bit. */
typedef struct zest_packed_header {
  uint64_t words[3];
  uint32_t bits; /* 0 for a stream that has none */
} zest_packed_header;

/* Whether a reader would take the long form of these parameters as the promise of a trailer. */
bool zest_can_promise(const zest_params *params);

/* The header that the stream's settings write: none if ZEST_OPTION_HEADER is off. */
zest_status zest_stream_header(zest_stream *stream, const zest_plan *plan, bool with_trailer,
                               zest_packed_header *header);

/* What precedes the blocks of a stream that is being read. */
typedef struct zest_opening {
  uint32_t header_bits;
  bool needs_trailer; /* promised by the header, or expected by the caller */
} zest_opening;

/* Plans the reading of a whole stream: in its header's mode, or without one in the caller's. */
zest_status zest_plan_reading(zest_stream *stream, const zest_field *field, const void *buffer,
                              size_t size, zest_plan *plan, zest_opening *opening);

#endif
