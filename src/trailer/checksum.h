/* The hash behind a trailer's checksum and its tie. */
#ifndef ZEST_TRAILER_CHECKSUM_H
#define ZEST_TRAILER_CHECKSUM_H

#include "core/plan.h"

enum { ZEST_HASH_STATE_BYTES = 576 };

/* It may be copied. One of all zeros is of no kind, and ignores what it is given. */
typedef struct zest_hash {
  /* XXH3's, of all bytes or of the latest leaf; opaque so that only checksum.c compiles xxHash. */
  _Alignas(64) unsigned char state[ZEST_HASH_STATE_BYTES];
  zest_checksum kind;
  uint64_t bytes; /* parallel: given so far */
  uint64_t sum;   /* parallel: of the complete leaves */
} zest_hash;

void zest_hash_start(zest_hash *hash, zest_checksum kind);
void zest_hash_add(zest_hash *hash, const void *bytes, size_t size);
uint64_t zest_hash_value(const zest_hash *hash);

/* Adds bytes in any memory that the stream's policy can reach, on its threads if it has any. */
zest_status zest_hash_buffer(zest_stream *stream, zest_hash *hash, const void *bytes, size_t size);

/* Identifies a field's type and shape and a normalised mode. */
uint64_t zest_tie(const zest_plan *plan);

#endif
