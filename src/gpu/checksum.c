#include "gpu/checksum.h"

#include "codec/trailer_layout.h"
#include "gpu/memory.h"
#include "gpu/plan.h"

enum {
  DECLARED_SHARED_BYTES = 1 << 10,
  BLOCK_SUM_BYTES = 8 * GPU_HASH_LANES,
  /* About the fewest that a tile of the chain has, when there are many tiles. */
  FEWEST_TILE_BLOCKS = 64
};

/* A group of the chain takes all shared memory, so that none waits beside the one that runs. */
static gpu_plan plan_chain(const gpu_device *device, gpu_checksum_launch *launch) {
  launch->most_blocks = (device->shared_bytes - DECLARED_SHARED_BYTES) / BLOCK_SUM_BYTES;
  return (gpu_plan){gpu_checksum_kernel(ZEST_CHECKSUM_CHAINED),
                    launch->size / GPU_HASH_BLOCK_BYTES / FEWEST_TILE_BLOCKS + 1, GPU_LARGEST_GROUP,
                    .shared_bytes = launch->most_blocks * BLOCK_SUM_BYTES};
}

zest_status gpu_start_checksum(zest_context *context, zest_checksum kind,
                               gpu_checksum_launch *launch, gpu_queue queue) {
  const gpu_device *device = gpu_state_of(context)->device;
  uint64_t most_groups = device->processors;
  gpu_plan plan = {gpu_checksum_kernel(ZEST_CHECKSUM_PARALLEL),
                   launch->size / ZEST_LEAF_BYTES / (GPU_GROUP / GPU_HASH_THREADS) + 1,
                   .threads = GPU_GROUP};
  if (kind == ZEST_CHECKSUM_CHAINED) {
    plan = plan_chain(device, launch);
  } else {
    most_groups *= GPU_HASHING_GROUPS;
  }
  plan.groups = zest_min(plan.groups, most_groups);
  return gpu_start(context, &plan, launch, queue);
}

zest_status gpu_checksum(zest_context *context, const zest_checksum_job *job) {
  gpu_state *state = gpu_state_of(context);
  gpu_slot *slot = state->slots;
  gpu_pointer found;
  TRY(gpu_locate(context, job->bytes, &found));
  TRY(gpu_ensure_scratch(context, sizeof(gpu_checksum_state)));
  uint32_t *verdict = &state->mailbox->results->status;
  *verdict = ZEST_OK;
  gpu_checksum_launch launch = {job->bytes, job->size, .verdict = job->stores ? NULL : verdict,
                                .state = (gpu_checksum_state *)state->scratch.bytes};
  gpu_begin_stage(context, slot, GPU_KERNELS);
  TRY(gpu_start_clear(context, launch.state, sizeof *launch.state, slot->queue));
  TRY(gpu_start_checksum(context, job->kind, &launch, slot->queue));
  gpu_end_stage(context, slot, GPU_KERNELS);
  TRY(gpu_finish(context, slot));
  return (zest_status)*verdict;
}
