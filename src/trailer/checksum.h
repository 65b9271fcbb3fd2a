/* The hash behind a trailer's checksum and its tie. */
#ifndef ZEST_TRAILER_CHECKSUM_H
#define ZEST_TRAILER_CHECKSUM_H

#include "core/plan.h"

enum { ZEST_HASH_STATE_BYTES = 576 };

/* XXH3's state, kept opaque so that only checksum.c compiles xxHash. It may be copied. */
typedef struct zest_hash {
  _Alignas(64) unsigned char state[ZEST_HASH_STATE_BYTES];
} zest_hash;

void zest_hash_start(zest_hash *hash);
void zest_hash_add(zest_hash *hash, const void *bytes, size_t size);
uint64_t zest_hash_value(const zest_hash *hash);

/* Adds bytes in any memory that the stream's policy can reach. */
zest_status zest_hash_buffer(zest_stream *stream, zest_hash *hash, const void *bytes, size_t size);

/* Identifies a field's type and shape and a normalised mode. */
uint64_t zest_tie(const zest_plan *plan);

#endif
