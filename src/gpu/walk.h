/* Finds the blocks of a variable-rate stream that has no index. */
#ifndef ZEST_GPU_WALK_H
#define ZEST_GPU_WALK_H

#include "gpu/launch/walk.h"
#include "gpu/state.h"

/* Sets the segment count of a launch that has its coding, blocks and phase, for buffers of up to
 * `size` bytes, and returns the bytes of workspace that it needs. They never fall as `size` grows,
 * so a reservation for the largest serves any. */
size_t gpu_plan_walk(gpu_walk_launch *launch, uint64_t size, uint64_t fields)
    PER_VENDOR(gpu_plan_walk);

/* Leaves the start bits at `launch->start_bits`, within the workspace. */
zest_status gpu_start_walk(zest_context *context, gpu_walk_launch *launch, uint64_t fields,
                           char *workspace, gpu_queue queue) PER_VENDOR(gpu_start_walk);

zest_status gpu_walk(zest_context *context, const zest_walk_job *job, zest_outcome *outcome)
    PER_VENDOR(gpu_walk);

/* The start bits, and the end, of `blocks` blocks that start `phase` blocks into a unit. */
static inline uint64_t gpu_start_bit_count(const zest_coding *coding, uint64_t phase,
                                           uint64_t blocks) {
  return zest_shift_up(phase + blocks, zest_unit_shift(coding->dims)) + 1;
}

/* The place in its unit of block number `block` of a job. */
static inline uint32_t gpu_unit_phase(const zest_coding *coding, const zest_unit_lengths *lengths,
                                      uint64_t block) {
  return (lengths->phase + block) % (1U << zest_unit_shift(coding->dims));
}

/* Adds the listed blocks, from number `first` of the job, to its lengths. */
void gpu_add_lengths(const zest_coding *coding, const zest_unit_lengths *lengths, uint64_t first,
                     uint64_t blocks, const uint64_t *start_bits) PER_VENDOR(gpu_add_lengths);

#endif
