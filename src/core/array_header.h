/* The header of an array that is not plain, which stands in place of zfp's. */
#ifndef ZEST_CORE_ARRAY_HEADER_H
#define ZEST_CORE_ARRAY_HEADER_H

#include "core/array.h"
#include "core/header.h"

zest_packed_header zest_pack_array_header(const zest_array_plan *plan, const zest_params *params,
                                          bool with_trailer);

/* As far as its first ZEST_HEADER_MAX_BYTES tell. */
size_t zest_array_header_bytes(const zest_packed_header *packed);

/* Parses the header of a stream of `size` bytes, whose first bytes are in `packed->words`. `header`
 * describes the stack. */
zest_status zest_parse_array_header(zest_stream *stream, const zest_packed_header *packed,
                                    uint64_t size, zest_array_plan *plan, zest_header *header);

#endif
