/* Sizes launches to the work, and starts them. */
#ifndef ZEST_GPU_PLAN_H
#define ZEST_GPU_PLAN_H

#include "gpu/state.h"

typedef struct gpu_plan {
  const void *kernel;
  uint64_t groups;
  unsigned threads;
  unsigned shared_bytes;
  unsigned most_running; /* if set, no more groups are started, and they share the tiles */
  bool too_many_blocks;  /* for a gpu_box */
} gpu_plan;

static inline gpu_divisor gpu_make_divisor(uint64_t value) {
  return (gpu_divisor){value, UINT64_MAX / value, (uint32_t)(UINT32_MAX / value)};
}

/* `origin` is where the view lies in its field, or NULL if it starts on a block. */
gpu_box gpu_make_box(const zest_view *view, const zest_coding *coding, const uint64_t origin[4])
    PER_VENDOR(gpu_make_box);

/* For a box whose first block is at `corner`, in blocks. */
gpu_runs gpu_make_runs(const gpu_box *box, const uint64_t corner[4], const uint64_t field_size[4],
                       unsigned entry_shift) PER_VENDOR(gpu_make_runs);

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
