/* What the driver passes to the kernels that store or verify a checksum. */
#ifndef ZEST_GPU_LAUNCH_CHECKSUM_H
#define ZEST_GPU_LAUNCH_CHECKSUM_H

#include "gpu/launch/codec.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  GPU_HASH_LANES = 8,          /* XXH3's accumulators */
  GPU_HASH_THREADS = 4,        /* that share them */
  GPU_HASH_BLOCK_BYTES = 1024, /* between two scrambles */
  GPU_HASHING_GROUPS = 4       /* of the parallel kind, on a multiprocessor */
};

/* Zeroed before the first window, and the counter before each. */
typedef struct gpu_checksum_state {
  uint64_t counter; /* of tiles claimed, or of groups done */
  uint64_t sum;
  /* The chained kind's accumulators in halves, each below the number of the block that is next. */
  uint64_t relay[2 * GPU_HASH_LANES];
} gpu_checksum_state;

typedef struct gpu_checksum_launch {
  uint8_t *bytes; /* a whole stream, with a trailer that has this kind of checksum */
  uint64_t size;
  const uint64_t *found_size; /* if set, replaces `size`; 0 ends the launch */
  /* If set, receives ZEST_ERROR_CHECKSUM unless the stored one is right. Otherwise it is stored. */
  uint32_t *verdict;
  gpu_checksum_state *state;
  /* A stream may come in windows, in order, and `bytes` is then where it would start. These are
   * multiples of ZEST_LEAF_BYTES. `end` is 0 for the last window, which holds at least a leaf. */
  uint64_t begin;
  uint64_t end;
  uint32_t most_blocks; /* chained: whose sums shared memory holds */
} gpu_checksum_launch;

const void *gpu_checksum_kernel(zest_checksum kind) PER_VENDOR(gpu_checksum_kernel);

#ifdef __cplusplus
}
#endif

#endif
