#ifndef ZEST_API_COMPRESS_H
#define ZEST_API_COMPRESS_H

#include "core/plan.h"

/* Bytes that always suffice for a field that is planned for encoding, after such a header. */
size_t zest_stream_bound(const zest_stream *stream, const zest_plan *plan, uint32_t header_bits);

/* As zest_compress, but a fit never scans for its magnitude: a batch's items share one header. */
zest_status zest_compress_item(zest_stream *stream, const zest_field *field,
                               const zest_batch_item *item, zest_result *result);

#endif
