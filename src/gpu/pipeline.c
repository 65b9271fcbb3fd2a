#include "gpu/pipeline.h"

#include "codec/invariant.h"
#include "gpu/memory.h"
#include "gpu/plan.h"

enum {
  PART_ALIGNMENT = 256,
  /* Large enough that a chunk's fixed costs vanish, small enough that the first and last overlap
     soon. */
  LARGE_SLOT_BYTES = 18 << 20,
  /* A field up to this size is not worth allocating more than the warm-up did. */
  SMALL_FIELD_BYTES = 32 << 20
};

/* Chunks span the box along the axes below `axis`, and take `step` blocks along that one. */
typedef struct cut {
  uint64_t along[4];
  unsigned axis;
  uint64_t step;
} cut;

static uint64_t chunk_count(const cut *cuts) {
  uint64_t count = zest_divide_up(cuts->along[cuts->axis], cuts->step);
  for (unsigned axis = cuts->axis + 1; axis < 4; axis++) {
    count *= cuts->along[axis];
  }
  return count;
}

/* Values that are not resident are packed at `staged`. */
static void shape_chunk(const gpu_pipeline *pipeline, const cut *cuts, uint64_t number,
                        char *staged, gpu_chunk *chunk) {
  chunk->number = number;
  chunk->first_block = 0;
  chunk->view = *pipeline->view;
  zest_view packed = {.data = staged};
  uint64_t blocks_below = 1;
  int64_t values_below = 1;
  for (unsigned axis = 0; axis < 4; axis++) {
    uint64_t step = axis < cuts->axis ? cuts->along[axis] : axis == cuts->axis ? cuts->step : 1;
    uint64_t steps = zest_divide_up(cuts->along[axis], step);
    uint64_t block = number % steps * step;
    uint64_t skew = pipeline->origin[axis] % 4;
    uint64_t from = block ? 4 * block - skew : 0;
    uint64_t to = zest_min(4 * (block + step) - skew, pipeline->view->size[axis]);
    number /= steps;
    chunk->first_block += block * blocks_below;
    chunk->origin[axis] = pipeline->origin[axis] + from;
    if (axis + 1 < pipeline->coding->dims ||
        !gpu_is_stacked(&chunk->view)) { /* or its origin tells */
      chunk->view.data =
          (char *)chunk->view.data + (int64_t)from * chunk->view.stride[axis] *
                                         gpu_value_bytes(&chunk->view, pipeline->coding);
    }
    chunk->view.size[axis] = packed.size[axis] = to - from;
    packed.stride[axis] = values_below;
    values_below *= (int64_t)(to - from);
    blocks_below *= cuts->along[axis];
  }
  chunk->box = gpu_make_box(pipeline->values_resident ? &chunk->view : &packed, pipeline->coding,
                            chunk->origin);
}

/* No chunk has more blocks than the first. Returns the bytes of a slot. */
static uint64_t lay_out_slot(const gpu_pipeline *pipeline, const cut *cuts,
                             uint64_t offsets[GPU_PARTS]) {
  gpu_chunk first;
  uint64_t bytes[GPU_PARTS] = {0};
  shape_chunk(pipeline, cuts, 0, NULL, &first);
  pipeline->measure(pipeline, &first, bytes);
  if (!pipeline->values_resident) {
    bytes[GPU_VALUES] = pipeline->coding->width / 8;
    for (unsigned axis = 0; axis < 4; axis++) {
      bytes[GPU_VALUES] *= zest_min(4 * first.box.along[axis].value, pipeline->view->size[axis]);
    }
  }
  uint64_t total = 0;
  for (unsigned part = 0; part < GPU_PARTS; part++) {
    offsets[part] = total;
    total += zest_divide_up(bytes[part], PART_ALIGNMENT) * PART_ALIGNMENT;
  }
  return total;
}

static uint64_t slot_budget(const gpu_pipeline *pipeline, uint64_t blocks) {
  uint64_t bytes =
      blocks * zest_block_values(pipeline->coding->dims) * (pipeline->coding->width / 8);
  return zest_min(bytes <= SMALL_FIELD_BYTES ? GPU_WARM_SLOT_BYTES : LARGE_SLOT_BYTES,
                  gpu_job_memory(pipeline->context) / GPU_SLOTS);
}

/* The largest chunks that fit the budget, or single blocks. */
static cut choose_cuts(const gpu_pipeline *pipeline) {
  gpu_box whole = gpu_make_box(pipeline->view, pipeline->coding, pipeline->origin);
  uint64_t budget = slot_budget(pipeline, whole.blocks);
  uint64_t offsets[GPU_PARTS];
  cut cuts = {.axis = pipeline->coding->dims - 1};
  for (unsigned axis = 0; axis < 4; axis++) {
    cuts.along[axis] = whole.along[axis].value;
  }
  cuts.step = cuts.along[cuts.axis];
  for (uint64_t bytes; (bytes = lay_out_slot(pipeline, &cuts, offsets)) > budget;) {
    if (cuts.step > 1) {
      uint64_t in_proportion = (uint64_t)((double)cuts.step * (double)budget / (double)bytes);
      cuts.step = zest_max(1, zest_min(in_proportion, cuts.step - 1 - cuts.step / 64));
    } else if (cuts.axis) {
      cuts.step = cuts.along[--cuts.axis];
    } else {
      break;
    }
  }
  return cuts;
}

static zest_status prepare_slots(const gpu_pipeline *pipeline, const cut *cuts,
                                 gpu_chunk chunks[GPU_SLOTS]) {
  gpu_state *state = gpu_state_of(pipeline->context);
  uint64_t offsets[GPU_PARTS];
  uint64_t slot_bytes = lay_out_slot(pipeline, cuts, offsets);
  uint64_t slots = zest_min(chunk_count(cuts), GPU_SLOTS);
  TRY(gpu_ensure_scratch(pipeline->context, slots * slot_bytes));
  TRY(gpu_ensure_staging(pipeline->context, slots * slot_bytes));
  for (unsigned i = 0; i < slots; i++) {
    chunks[i].slot = &state->slots[i];
    chunks[i].result = &state->mailbox->results[i];
    for (unsigned part = 0; part < GPU_PARTS; part++) {
      uint64_t offset = i * slot_bytes + offsets[part];
      /* Empty slots may find no scratch memory, since that gives way to lent memory. */
      chunks[i].device[part] = state->scratch.bytes ? state->scratch.bytes + offset : NULL;
      chunks[i].pinned[part] = state->staging.bytes + offset;
    }
  }
  return ZEST_OK;
}

static zest_status run_chunks(gpu_pipeline *pipeline, const cut *cuts,
                              gpu_chunk chunks[GPU_SLOTS]) {
  uint64_t count = chunk_count(cuts);
  uint64_t blocks = 0;
  for (uint64_t next = 0; next < count + GPU_SLOTS; next++) {
    gpu_chunk *chunk = &chunks[next % GPU_SLOTS];
    if (next >= GPU_SLOTS) {
      TRY(gpu_finish(pipeline->context, chunk->slot));
      TRY(pipeline->retire(pipeline, chunk));
    }
    if (next < count) {
      shape_chunk(pipeline, cuts, next, chunk->device[GPU_VALUES], chunk);
      ZEST_ASSERT(chunk->first_block == blocks);
      blocks += chunk->box.blocks;
      chunk->download_staged = false;
      TRY(pipeline->submit(pipeline, chunk));
    }
    if (pipeline->collect && next >= 1 && next <= count) {
      TRY(pipeline->collect(pipeline, &chunks[(next - 1) % GPU_SLOTS]));
    }
  }
  return ZEST_OK;
}

zest_status gpu_run_pipeline(gpu_pipeline *pipeline) {
  gpu_chunk chunks[GPU_SLOTS] = {0};
  cut cuts = choose_cuts(pipeline);
  TRY(prepare_slots(pipeline, &cuts, chunks));
  if (chunk_count(&cuts) > 1) { /* only the first slot follows the caller's work by itself */
    TRY(gpu_await_caller(pipeline->context));
  }
  return gpu_leave_slots(pipeline->context, run_chunks(pipeline, &cuts, chunks));
}

zest_status gpu_leave_slots(zest_context *context, zest_status status) {
  for (unsigned i = 0; status != ZEST_OK && i < GPU_SLOTS; i++) {
    (void)GPU(StreamSynchronize)(gpu_state_of(context)->slots[i].queue);
  }
  return status;
}

/* For the parts that are copied, of which none is the last. */
static inline bool fits_part(const gpu_chunk *chunk, gpu_part part, size_t size) {
  return chunk->device[part] + size <= chunk->device[part + 1];
}

zest_status gpu_upload(zest_context *context, gpu_chunk *chunk, gpu_part part,
                       const gpu_array *from) {
  size_t size = from->values * from->value_bytes;
  ZEST_ASSERT(fits_part(chunk, part, size));
  ZEST_ASSERT(context->caller_awaited);
  gpu_queue queue = chunk->slot->queue;
  gpu_begin_stage(context, chunk->slot, GPU_UPLOAD);
  if (!gpu_is_contiguous(from) ||
      !gpu_start_direct_copy(chunk->device[part], from->data, from->data, size, queue)) {
    gpu_pack(context, chunk->pinned[part], from);
    gpu_begin_stage(context, chunk->slot, GPU_UPLOAD);
    TRY(gpu_start_copy(context, chunk->device[part], chunk->pinned[part], size, queue));
  }
  gpu_end_stage(context, chunk->slot, GPU_UPLOAD);
  return ZEST_OK;
}

zest_status gpu_download(zest_context *context, gpu_chunk *chunk, gpu_part part, size_t offset,
                         const gpu_array *to) {
  size_t size = to->values * to->value_bytes;
  ZEST_ASSERT(fits_part(chunk, part, offset + size));
  gpu_queue queue = chunk->slot->queue;
  const char *from = chunk->device[part] + offset;
  gpu_begin_stage(context, chunk->slot, GPU_DOWNLOAD);
  chunk->download_staged =
      !gpu_is_contiguous(to) || !gpu_start_direct_copy(to->data, from, to->data, size, queue);
  if (chunk->download_staged) {
    TRY(gpu_start_copy(context, chunk->pinned[part], from, size, queue));
  }
  gpu_end_stage(context, chunk->slot, GPU_DOWNLOAD);
  return ZEST_OK;
}

void gpu_deliver(zest_context *context, const gpu_chunk *chunk, gpu_part part,
                 const gpu_array *to) {
  if (chunk->download_staged) {
    gpu_unpack(context, to, chunk->pinned[part]);
  }
}
