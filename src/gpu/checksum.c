#include "gpu/checksum.h"

#include "codec/trailer_layout.h"
#include "gpu/memory.h"
#include "gpu/pipeline.h"
#include "gpu/plan.h"

enum {
  DECLARED_SHARED_BYTES = 1 << 10,
  BLOCK_SUM_BYTES = 8 * GPU_HASH_LANES,
  /* About the fewest that a tile of the chain has, when there are many tiles. */
  FEWEST_TILE_BLOCKS = 64
};

static uint64_t most_bytes(const gpu_checksum_launch *launch) {
  return (launch->end ? launch->end : launch->size) - launch->begin;
}

/* A group of the chain takes all shared memory, so that none waits beside the one that runs. */
static gpu_plan plan_chain(const gpu_device *device, gpu_checksum_launch *launch) {
  launch->most_blocks = (device->shared_bytes - DECLARED_SHARED_BYTES) / BLOCK_SUM_BYTES;
  return (gpu_plan){gpu_checksum_kernel(ZEST_CHECKSUM_CHAINED),
                    most_bytes(launch) / GPU_HASH_BLOCK_BYTES / FEWEST_TILE_BLOCKS + 1,
                    GPU_LARGE_GROUP, .shared_bytes = launch->most_blocks * BLOCK_SUM_BYTES};
}

zest_status gpu_start_checksum(zest_context *context, zest_checksum kind,
                               gpu_checksum_launch *launch, gpu_queue queue, bool starts_early) {
  const gpu_device *device = gpu_state_of(context)->device;
  uint64_t most_groups = device->processors;
  gpu_plan plan = {gpu_checksum_kernel(ZEST_CHECKSUM_PARALLEL),
                   most_bytes(launch) / ZEST_LEAF_BYTES / (GPU_GROUP / GPU_HASH_THREADS) + 1,
                   .threads = GPU_GROUP};
  if (kind == ZEST_CHECKSUM_CHAINED) {
    plan = plan_chain(device, launch);
  } else {
    most_groups *= GPU_HASHING_GROUPS;
  }
  plan.groups = zest_min(plan.groups, most_groups);
  plan.starts_early = starts_early;
  return gpu_start(context, &plan, launch, queue);
}

static zest_status hash_in_place(zest_context *context, zest_checksum kind,
                                 gpu_checksum_launch *launch) {
  gpu_state *state = gpu_state_of(context);
  gpu_slot *slot = state->slots;
  TRY(gpu_ensure_scratch(context, sizeof *launch->state));
  launch->state = (gpu_checksum_state *)state->scratch.bytes;
  gpu_begin_stage(context, slot, GPU_KERNELS);
  TRY(gpu_start_clear(context, launch->state, sizeof *launch->state, slot->queue));
  TRY(gpu_start_checksum(context, kind, launch, slot->queue, false));
  gpu_end_stage(context, slot, GPU_KERNELS);
  return gpu_finish(context, slot);
}

/* The workspaces start with a leaf's room for the state. Then each slot has `room` bytes. */
static zest_status submit_window(zest_context *context, const zest_checksum_job *job,
                                 uint64_t number, size_t room, gpu_checksum_launch *launch) {
  gpu_state *state = gpu_state_of(context);
  gpu_slot *slot = &state->slots[number % GPU_SLOTS];
  size_t offset = ZEST_LEAF_BYTES + number % GPU_SLOTS * room;
  char *window = state->scratch.bytes + offset;
  gpu_chunk chunk = {.slot = slot,
                     .device = {[GPU_BITS] = window, window + room},
                     .pinned[GPU_BITS] = state->staging.bytes + offset};
  launch->begin = launch->end;
  launch->end = job->size - launch->begin > room ? launch->begin + room - ZEST_LEAF_BYTES : 0;
  launch->bytes = (uint8_t *)((uintptr_t)window - launch->begin);
  gpu_array bytes = gpu_byte_array(job->bytes + launch->begin, most_bytes(launch));
  TRY(gpu_finish(context, slot));
  TRY(gpu_upload(context, &chunk, GPU_BITS, &bytes));
  if (number) {
    gpu_event previous = state->slots[(number - 1) % GPU_SLOTS].coded;
    TRY_GPU(context, GPU(StreamWaitEvent)(slot->queue, previous, 0), "order its work");
  }
  gpu_begin_stage(context, slot, GPU_KERNELS);
  TRY(gpu_start_clear(context, launch->state,
                      number ? sizeof launch->state->counter : sizeof *launch->state, slot->queue));
  TRY(gpu_start_checksum(context, job->kind, launch, slot->queue, false));
  gpu_end_stage(context, slot, GPU_KERNELS);
  return gpu_check(context, GPU(EventRecord)(slot->coded, slot->queue), "order its work");
}

/* The link is several times as fast as a core that hashes, so a stream on the host passes through
 * the slots once more. */
static zest_status hash_in_windows(zest_context *context, const zest_checksum_job *job,
                                   gpu_checksum_launch *launch) {
  gpu_state *state = gpu_state_of(context);
  size_t workspace = zest_min(GPU_SLOTS * GPU_WARM_SLOT_BYTES, gpu_job_memory(context));
  size_t room = (workspace / ZEST_LEAF_BYTES - 1) / GPU_SLOTS * ZEST_LEAF_BYTES;
  TRY(gpu_ensure_scratch(context, workspace));
  TRY(gpu_ensure_staging(context, workspace));
  launch->state = (gpu_checksum_state *)state->scratch.bytes;
  for (uint64_t number = 0; !number || launch->end; number++) {
    TRY(submit_window(context, job, number, room, launch));
  }
  for (unsigned i = 0; i < GPU_SLOTS; i++) {
    TRY(gpu_finish(context, &state->slots[i]));
  }
  uint64_t offset = job->size - sizeof(uint64_t) * (1 + ZEST_FOOTER_WORDS);
  return job->stores
             ? gpu_copy(context, job->bytes + offset, launch->bytes + offset, sizeof(uint64_t))
             : ZEST_OK;
}

zest_status gpu_checksum(zest_context *context, const zest_checksum_job *job) {
  gpu_pointer found;
  TRY(gpu_locate(context, job->bytes, &found));
  uint32_t *verdict = &gpu_state_of(context)->mailbox->results->status;
  *verdict = ZEST_OK;
  gpu_checksum_launch launch = {job->bytes, job->size, .verdict = job->stores ? NULL : verdict};
  TRY(gpu_is_resident(found.kind)
          ? hash_in_place(context, job->kind, &launch)
          : gpu_leave_slots(context, hash_in_windows(context, job, &launch)));
  return (zest_status)*verdict;
}
