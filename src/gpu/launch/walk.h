/* What the driver passes to the kernels that find the blocks of a stream with no index. */
#ifndef ZEST_GPU_LAUNCH_WALK_H
#define ZEST_GPU_LAUNCH_WALK_H

#include "gpu/launch/codec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A part of a stream that one thread parses, from its own guess to that of the next. */
typedef struct gpu_segment {
  uint64_t guess;
  uint64_t entry; /* the bit that it was last parsed from */
  uint64_t exit;  /* the first block boundary of that parse at or after the next guess */
  uint32_t blocks;
  bool supported; /* the bits at the guess speak for it */
} gpu_segment;

/* A tile is GPU_GROUP segments. It has a break where one does not enter at the exit before it. */
typedef struct gpu_walked_tile {
  uint64_t blocks; /* before the first break within it */
  bool broken;
} gpu_walked_tile;

enum {
  /* No segment is shorter than this, or than the longest block. */
  GPU_SEGMENT_BITS = 1024,
  /* Only a fixed rate pads a block beyond this. Notes and paths take 16 bits. */
  GPU_LONGEST_WALKED = 0x7fff,
  /* Integers have no exponent, so guesses go by the planes of zeros that lead a block. This count
   * stands for any greater one too. */
  GPU_MOST_LEADING_ZEROS = 24,
  /* Each thread has a row of whole packets. An odd word more spreads the rows over the banks. */
  GPU_WALK_ROW_WORDS = GPU_SHORT_ROWS ? 24 : 48,
  GPU_WALK_ROW_PITCH = 4 * (GPU_WALK_ROW_WORDS + 1),
  /* The paths may leave a compute unit room for only one group, which then has a wave a SIMD. */
  GPU_TRACING_GROUP = GPU_SHORT_ROWS ? GPU_LARGE_GROUP : GPU_GROUP
};

typedef struct gpu_interval {
  int32_t least;
  int32_t most;
} gpu_interval;

/* What decides a block's length, so that one short formula serves every mode. A header ends with a
 * number, an exponent or a precision, from which the count of planes follows. */
typedef struct gpu_block_rules {
  uint32_t coded_flag;    /* 1 if a block may be a single 0 */
  uint32_t patterns_flag; /* the bit that moves the number to `patterns_count_at`, or 0 */
  uint32_t count_at;
  uint32_t patterns_count_at;
  uint32_t count_bits;
  uint32_t count_mask;
  int32_t count_offset;
  uint32_t most_planes;
  uint32_t values;
  uint32_t content_bits;
  uint32_t least_bits;
  uint32_t opening_bits; /* read of a block before any search that fills a row */
} gpu_block_rules;

typedef struct gpu_walk_launch {
  zest_coding coding;
  gpu_block_rules rules;
  gpu_buffer buffer;
  uint64_t start;
  uint64_t blocks;
  uint32_t margin;        /* a window on a longer stream: no block starts in its last bits */
  uint32_t segment_count; /* for each field */
  uint32_t groups;        /* for each field */
  uint32_t share;         /* segments for each group */
  gpu_interval possible;  /* guessing: the exponents that an encoder may store */
  gpu_interval usual;     /* guessing: those that are tried first */
  uint32_t pass;          /* settling: from 0 */
  uint32_t rounds;        /* settling: the most that a pass takes */
  uint32_t places;        /* tracing: how many of a stretch's first bits are followed */
  gpu_segment *segments;
  gpu_walked_tile *tiles;
  uint16_t *notes; /* the first steps of each segment's parse, which marking need not repeat */
  uint32_t noted_steps;
  uint64_t *progress;      /* for each field: the words below, then the posts of both launches */
  uint32_t progress_words; /* for each field */
  uint32_t phase;
  uint64_t *start_bits; /* for each field, as in gpu_encode_launch */
  uint64_t *walked;     /* if set, receives the number of blocks found, and too few is no error */
} gpu_walk_launch;

enum { GPU_WALK_UNSETTLED, GPU_WALK_TRACED, GPU_WALK_MARKED, GPU_WALK_POSTS };

/* Of one field. */
ZEST_INLINE uint32_t gpu_walk_tiles(const gpu_walk_launch *launch) {
  return (launch->segment_count + GPU_GROUP - 1) / GPU_GROUP;
}

/* In the order of their launches. */
typedef enum gpu_walker {
  GPU_WALK_GUESS,
  GPU_WALK_SETTLE,
  GPU_WALK_JUDGE,
  GPU_WALK_TRACE,
  GPU_WALK_MARK,
  GPU_WALKERS
} gpu_walker;

const void *gpu_walk_kernel(gpu_walker kind) PER_VENDOR(gpu_walk_kernel);

#ifdef __cplusplus
}
#endif

#endif
