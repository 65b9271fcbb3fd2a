/* Whether a stream gets a trailer, and the writing of one. */
#ifndef ZEST_TRAILER_WRITE_H
#define ZEST_TRAILER_WRITE_H

#include "trailer/trailer.h"

/* `field` is planned for encoding, and `any_missing` says whether it has a missing value to keep.
 */
bool zest_needs_trailer(const zest_stream *stream, const zest_plan *field, bool any_missing);

/* Settles the sections of a trailer that has had all of its pieces, and gives its size. */
zest_status zest_lay_out_trailer(zest_stream *stream, zest_trailer *trailer, uint64_t stream_bits,
                                 uint64_t *size);

/* Writes `padding` zeros and then the trailer as it was laid out. The hash has not had the zeros.
 */
zest_status zest_store_trailer(zest_stream *stream, const zest_trailer *trailer, size_t padding,
                               zest_destination to);

#endif
