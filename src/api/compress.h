#ifndef ZEST_API_COMPRESS_H
#define ZEST_API_COMPRESS_H

#include "trailer/trailer.h"

/* Bytes that always suffice for a field that is planned for encoding, after such a header. */
size_t zest_stream_bound(const zest_stream *stream, const zest_plan *plan, uint32_t header_bits);

/* Pads the stream of `result->bits` bits, adds the trailer unless that is NULL, and sets the size.
 */
zest_status zest_end_in_buffer(zest_stream *stream, zest_trailer *trailer, uint8_t *buffer,
                               size_t capacity, zest_result *result);

/* As zest_compress, but a fit never scans for its magnitude: a batch's items share one header. */
zest_status zest_compress_item(zest_stream *stream, const zest_field *field,
                               const zest_batch_item *item, zest_result *result);

#endif
