/* What the driver passes to the kernels that find the blocks of a stream with no index. */
#ifndef ZEST_GPU_LAUNCH_WALK_H
#define ZEST_GPU_LAUNCH_WALK_H

#include "gpu/launch/codec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A stretch of a stream that one thread parses. */
typedef struct gpu_segment {
  uint64_t entry; /* the bit that it was last parsed from */
  uint64_t exit;  /* the first block boundary at or after its end */
  uint32_t blocks;
  /* The last stretch of that parse, which any other that reaches its start would repeat. */
  uint32_t tail_blocks;
  uint32_t tail_bits;
  bool strayed; /* the parse passed over bits that seemed not to start a block */
} gpu_segment;

enum {
  /* Shorter segments would be parsed many times over before they agree. */
  GPU_SEGMENT_VALUES = 2048,
  GPU_SEGMENT_BYTES = 128,
  /* A walking thread's row: several of the longest planes, and odd. */
  GPU_WALK_PITCH = 65
};

typedef struct gpu_exponents {
  int32_t least;
  int32_t most;
} gpu_exponents;

typedef struct gpu_walk_launch {
  zest_coding coding;
  gpu_buffer buffer;
  uint64_t start;
  uint64_t blocks;
  uint32_t
      margin; /* for a window on a longer stream: no block may start in its last `margin` bits */
  uint32_t segment_count; /* for each field */
  uint32_t groups;        /* for each field */
  uint32_t pass;          /* of the settling, from 0 */
  bool guided; /* unlikely block headers are passed over, so the outcome is only a guess */
  /* The first pass takes only the usual exponents as likely, unless the first block has another. */
  gpu_exponents usual;
  gpu_exponents possible;
  gpu_segment *segments;
  uint64_t *progress;   /* of the listing, as in gpu_encode_launch; the settling zeroes it */
  uint64_t *start_bits; /* for each field, as in gpu_encode_launch */
  uint32_t phase;
  uint64_t *walked; /* if set, receives the number of blocks found, and too few is no error */
} gpu_walk_launch;

/* The groups of a field when each thread has one segment. */
ZEST_INLINE uint32_t gpu_walk_groups(const gpu_walk_launch *launch) {
  return (launch->segment_count + GPU_GROUP - 1) / GPU_GROUP;
}

typedef enum gpu_walker { GPU_WALK_SETTLE, GPU_WALK_LIST, GPU_WALKERS } gpu_walker;

const void *gpu_walk_kernel(gpu_walker kind) PER_VENDOR(gpu_walk_kernel);

#ifdef __cplusplus
}
#endif

#endif
