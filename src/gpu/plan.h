/* Sizes launches to the work, and starts them. */
#ifndef ZEST_GPU_PLAN_H
#define ZEST_GPU_PLAN_H

#include "gpu/geometry.h"
#include "gpu/state.h"

typedef struct gpu_plan {
  const void *kernel;
  uint64_t groups;
  unsigned threads;
  unsigned shared_bytes;
  unsigned most_running; /* if set, no more groups are started, and they share the tiles */
  bool too_many_blocks;  /* for a gpu_box */
  /* It may start before the last launch has ended, which saves about 2 us, and so calls
   * await_earlier_launch. Only for synchronous calls: a graph cannot capture this before CUDA 12.3.
   */
  bool starts_early;
} gpu_plan;

/* Sets the tile of a launch that has its coding and box. */
gpu_plan gpu_plan_encoding(const gpu_device *device, gpu_encode_launch *launch, uint64_t fields)
    PER_VENDOR(gpu_plan_encoding);

/* Completes a launch that has everything but its tile. */
gpu_plan gpu_plan_decoding(const gpu_device *device, gpu_decode_launch *launch, uint64_t fields)
    PER_VENDOR(gpu_plan_decoding);

/* The tiles that a field has when they are as small as they get. */
static inline uint64_t gpu_most_tiles(const zest_coding *coding, uint64_t blocks) {
  return zest_divide_up(blocks, GPU_SMALLEST_GROUP / gpu_team_size(coding->dims));
}

static inline size_t gpu_progress_bytes(const gpu_plan *plan) { return 8 * (1 + plan->groups); }

zest_status gpu_start(zest_context *context, const gpu_plan *plan, void *launch, gpu_queue queue)
    PER_VENDOR(gpu_start);

#endif
