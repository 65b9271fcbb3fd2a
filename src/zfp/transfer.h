/* Bit I/O for a stream whose buffer, under a GPU policy, may be in device memory. Each call fails,
 * leaving the stream where it was, if the buffer ends too soon or cannot be reached. */
#ifndef ZEST_ZFP_TRANSFER_H
#define ZEST_ZFP_TRANSFER_H

#include <stdbool.h>

#include "zfp.h"

/* `count` is at most 64. */
bool zest_zfp_put_bits(zfp_stream *stream, uint64 value, size_t count);
bool zest_zfp_get_bits(zfp_stream *stream, uint64 *value, size_t count);

/* Stores bytes at an offset that the caller has checked. */
bool zest_zfp_store(const zfp_stream *stream, uint64 offset, const void *bytes, size_t size);

#endif
