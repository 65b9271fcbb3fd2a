#include "trailer/checksum.h"

#include "codec/trailer_layout.h"
#include "core/dispatch.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(sizeof(XXH3_state_t) <= ZEST_HASH_STATE_BYTES, "zest_hash holds an XXH3 state");

enum { STAGING_BYTES = 8 << 20, LEAVES_IN_A_TASK = 64 };

void zest_hash_start(zest_hash *hash, zest_checksum kind) {
  *hash = (zest_hash){.kind = kind};
  XXH3_64bits_reset((void *)hash->state);
}

static uint64_t leaf_term(uint64_t leaf_hash, uint64_t number) {
  return XXH3_64bits_withSeed(&leaf_hash, sizeof leaf_hash, number);
}

typedef struct leaves {
  const uint8_t *bytes;
  uint64_t first;
  uint64_t count;
  _Atomic uint64_t sum;
} leaves;

static zest_status sum_leaves(void *shared, uint64_t task) {
  leaves *all = shared;
  uint64_t end = zest_min((task + 1) * LEAVES_IN_A_TASK, all->count);
  uint64_t sum = 0;
  for (uint64_t leaf = task * LEAVES_IN_A_TASK; leaf < end; leaf++) {
    sum += leaf_term(XXH3_64bits(all->bytes + leaf * ZEST_LEAF_BYTES, ZEST_LEAF_BYTES),
                     all->first + leaf);
  }
  all->sum += sum;
  return ZEST_OK;
}

/* `stream` lends its threads, unless it is NULL. */
static void add_leaves(const zest_stream *stream, zest_hash *hash, const uint8_t *bytes,
                       uint64_t count) {
  leaves all = {bytes, hash->bytes / ZEST_LEAF_BYTES, count, 0};
  /* Threads are chosen as for floats that did not compress, so no more than coded them. */
  zest_plan like = {.coding.dims = 3,
                    .blocks = count * ZEST_LEAF_BYTES / sizeof(float) / zest_block_values(3)};
  zest_share(stream, &like, zest_divide_up(count, LEAVES_IN_A_TASK), sum_leaves, &all);
  hash->sum += all.sum;
  hash->bytes += count * ZEST_LEAF_BYTES;
}

/* The bytes do not pass the end of the latest leaf. */
static void add_to_leaf(zest_hash *hash, const uint8_t *bytes, size_t size) {
  XXH3_state_t *state = (void *)hash->state;
  XXH3_64bits_update(state, bytes, size);
  hash->bytes += size;
  if (size && hash->bytes % ZEST_LEAF_BYTES == 0) {
    hash->sum += leaf_term(XXH3_64bits_digest(state), hash->bytes / ZEST_LEAF_BYTES - 1);
    XXH3_64bits_reset(state);
  }
}

static void add(const zest_stream *stream, zest_hash *hash, const uint8_t *bytes, size_t size) {
  if (hash->kind == ZEST_CHECKSUM_CHAINED) {
    XXH3_64bits_update((void *)hash->state, bytes, size);
  } else if (hash->kind == ZEST_CHECKSUM_PARALLEL && size) {
    size_t lead = zest_min(-hash->bytes % ZEST_LEAF_BYTES, size);
    size_t rest = (size - lead) % ZEST_LEAF_BYTES;
    add_to_leaf(hash, bytes, lead);
    add_leaves(stream, hash, bytes + lead, (size - lead) / ZEST_LEAF_BYTES);
    add_to_leaf(hash, bytes + size - rest, rest);
  }
}

void zest_hash_add(zest_hash *hash, const void *bytes, size_t size) {
  add(NULL, hash, bytes, size);
}

uint64_t zest_hash_value(const zest_hash *hash) {
  static const uint8_t zeros[ZEST_LEAF_BYTES];
  if (hash->kind == ZEST_CHECKSUM_CHAINED) {
    return XXH3_64bits_digest((const void *)hash->state);
  }
  zest_hash padded = *hash;
  add_to_leaf(&padded, zeros, -hash->bytes % ZEST_LEAF_BYTES);
  return padded.sum;
}

zest_status zest_hash_buffer(zest_stream *stream, zest_hash *hash, const void *bytes, size_t size) {
  if (!size || !hash->kind) {
    return ZEST_OK;
  }
  if (!zest_on_device(stream, bytes)) {
    ZEST_TRY(zest_await_caller(stream));
    add(stream, hash, bytes, size);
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
