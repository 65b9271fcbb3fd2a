/* zfp's header: magic, field and mode. */
#ifndef ZEST_CORE_HEADER_H
#define ZEST_CORE_HEADER_H

#include "core/plan.h"

enum { ZEST_SHORT_HEADER_BITS = ZEST_MAGIC_BITS + ZEST_FIELD_CODE_BITS + ZEST_SHORT_MODE_BITS };

/* A header as it is stored, with zeros after its last bit. */
typedef struct zest_packed_header {
  uint64_t words[ZEST_ARRAY_HEADER_MAX_BYTES / 8 + 1];
  uint32_t bits; /* 0 for a stream that has none */
} zest_packed_header;

#define ZEST_ARRAY_MAGIC                                                                           \
  { 'z', 'e', 's', 't', 'a', 'r' }

/* Whether the first of a stream's `size` bytes are those of an array's header, as far as they go.
 */
bool zest_starts_array(const zest_packed_header *packed, uint64_t size);

/* A fit's parameters need the long form in any case. No block can reach a maxbits above zfp's
 * default, so one such value is their promise of a trailer. Another marks them where there is none,
 * so that a copy that adds one can promise it. */
enum { ZEST_FITTED_MAXBITS = 31332, ZEST_PROMISING_MAXBITS = 31333 };

/* Whether the plan's header has a form that a reader takes as the promise of a trailer. */
bool zest_can_promise(const zest_plan *plan);

zest_status zest_pack_header(zest_stream *stream, const zest_plan *plan, bool with_trailer,
                             zest_packed_header *header);

/* The header that the stream's settings write: none if ZEST_OPTION_HEADER is off. */
zest_status zest_stream_header(zest_stream *stream, const zest_plan *plan, bool with_trailer,
                               zest_packed_header *header);

/* Parses the header of a stream of `size` bytes, whose first bytes are in `packed->words`. */
zest_status zest_parse_header(zest_stream *stream, zest_packed_header *packed, uint64_t size,
                              zest_header *header);

/* For every sentence about a header that makes no sense. */
#define ZEST_PARTIAL_HEADER "it has only part of a header (zfp's ZFP_HEADER_FULL writes all of it)"

#endif
