#include "trailer/checksum.h"

#include "core/dispatch.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(sizeof(XXH3_state_t) <= sizeof(zest_hash), "zest_hash holds an XXH3 state");

enum { STAGING_BYTES = 8 << 20 };

void zest_hash_start(zest_hash *hash) {
  XXH3_state_t *state = (void *)hash;
  XXH3_INITSTATE(state);
  XXH3_64bits_reset(state);
}

void zest_hash_add(zest_hash *hash, const void *bytes, size_t size) {
  XXH3_64bits_update((void *)hash, bytes, size);
}

uint64_t zest_hash_value(const zest_hash *hash) { return XXH3_64bits_digest((const void *)hash); }

zest_status zest_hash_buffer(zest_stream *stream, zest_hash *hash, const void *bytes, size_t size) {
  if (!size || !zest_on_device(stream, bytes)) {
    ZEST_TRY(zest_await_caller(stream));
    zest_hash_add(hash, bytes, size);
    return ZEST_OK;
  }
  void *staging = malloc(zest_min(size, STAGING_BYTES));
  if (!staging) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  zest_status status = ZEST_OK;
  for (size_t done = 0; done < size && status == ZEST_OK; done += STAGING_BYTES) {
    size_t part = zest_min(size - done, STAGING_BYTES);
    status = zest_move(stream, staging, (const uint8_t *)bytes + done, part);
    zest_hash_add(hash, staging, status == ZEST_OK ? part : 0);
  }
  free(staging);
  return status;
}

uint64_t zest_tie(const zest_plan *plan) {
  const zest_coding *coding = &plan->coding;
  const uint64_t *size = plan->view.size;
  uint64_t words[] = {
      plan->type, coding->dims,    size[0],         size[1],         size[2],
      size[3],    coding->minbits, coding->maxbits, coding->maxprec, (uint64_t)coding->minexp};
  return XXH3_64bits(words, sizeof words);
}
