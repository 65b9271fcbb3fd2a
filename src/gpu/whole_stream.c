#include "gpu/whole_stream.h"

#include <string.h>

#include "codec/fit.h"
#include "gpu/extras.h"
#include "gpu/launch/trailer.h"
#include "gpu/memory.h"
#include "gpu/plan.h"
#include "gpu/walk.h"

/* A job's launches, and where they run. */
typedef struct whole_call {
  const zest_whole_stream_job *job;
  uint64_t fields;
  gpu_box box;
  gpu_buffer buffer;
  gpu_queue queue;
  char *workspace;
} whole_call;

static whole_call describe(const zest_whole_stream_job *job) {
  whole_call described = {.job = job,
                          .fields = job->items || job->count ? job->count : 1,
                          .box = gpu_make_box(&job->view, &job->coding, NULL),
                          .buffer = {job->buffer, job->size, job->items, job->compressed,
                                     job->results, .header_bits = job->header_bits},
                          .queue = job->gpu_stream};
  memcpy(described.buffer.header, job->header, sizeof described.buffer.header);
  return described;
}

/* Replaces `*pointer` with the address that kernels use for its bytes [low, high). */
static zest_status reach(zest_context *context, const char *name, void *pointer, int64_t low,
                         int64_t high) {
  char *address;
  memcpy(&address, pointer, sizeof address);
  if (!address || low == high) {
    return ZEST_OK;
  }
  gpu_pointer first;
  TRY(gpu_locate(context, address + low, &first));
  if (first.kind == GPU_PAGEABLE ||
      (first.kind == GPU_PINNED &&
       (!first.on_device || gpu_query_pointer(address + high - 1).kind == GPU_PAGEABLE))) {
    return gpu_fail(context, ZEST_ERROR_UNSUPPORTED,
                    "The %s of an asynchronous call is in pageable memory: use device, managed or "
                    "pinned memory.",
                    name);
  }
  address = first.kind == GPU_PINNED ? (char *)first.on_device - low : address;
  memcpy(pointer, &address, sizeof address);
  return ZEST_OK;
}

static zest_status reach_everything(zest_context *context, whole_call *call) {
  gpu_buffer *buffer = &call->buffer;
  int64_t fields = (int64_t)call->fields;
  int64_t low = 0;
  int64_t high = call->job->coding.width / 8;
  for (unsigned axis = 0; axis < 4; axis++) {
    int64_t extent = call->box.stride[axis] * (int64_t)(call->job->view.size[axis] - 1);
    *(extent < 0 ? &low : &high) += extent;
  }
  if (!buffer->items) {
    TRY(reach(context, "data", &call->box.data, low, high));
    TRY(reach(context, "buffer", &buffer->bytes, 0, (int64_t)buffer->size));
  }
  TRY(reach(context, "list of items", &buffer->items, 0,
            fields * (int64_t)sizeof(zest_batch_item)));
  TRY(reach(context, "earlier result", &buffer->compressed, 0,
            fields * (int64_t)sizeof(zest_result)));
  return reach(context, "result", &buffer->results, 0, fields * (int64_t)sizeof(zest_result));
}

static zest_status begin_asynchronous(zest_context *context, whole_call *call, size_t workspace) {
  const gpu_reservation *reserved = gpu_state_of(context)->reserved;
  if (workspace > (reserved ? reserved->arena.size : 0)) {
    return gpu_fail(context, ZEST_ERROR_UNSUPPORTED,
                    "An asynchronous call cannot allocate the %zu bytes that it needs: call "
                    "zest_stream_reserve first.",
                    workspace);
  }
  call->workspace = reserved ? reserved->arena.bytes : NULL;
  if (call->buffer.compressed == call->buffer.results) {
    return gpu_fail(context, ZEST_ERROR_ARGUMENT,
                    "A call cannot write its result over the one that it reads.");
  }
  TRY(reach_everything(context, call));
  if (gpu_has_extras(call->job)) {
    return ZEST_OK;
  }
  gpu_clear_launch results = {(uint64_t *)call->buffer.results,
                              call->fields * (sizeof(zest_result) / 8)};
  gpu_plan clear = {gpu_clear_kernel(), zest_divide_up(results.count, GPU_SMALLEST_GROUP),
                    .threads = GPU_SMALLEST_GROUP};
  return gpu_start(context, &clear, &results, call->queue);
}

static zest_status begin(zest_context *context, whole_call *call, size_t workspace) {
  if (!call->job->synchronous) {
    return begin_asynchronous(context, call, workspace);
  }
  if (workspace > context->device_memory) {
    return ZEST_ERROR_UNSUPPORTED;
  }
  gpu_state *state = gpu_state_of(context);
  gpu_pointer found;
  TRY(gpu_locate(context, call->box.data, &found));
  TRY(gpu_locate(context, call->buffer.bytes, &found));
  TRY(gpu_ensure_scratch(context, workspace));
  call->workspace = state->scratch.bytes;
  call->queue = state->slots->queue;
  call->buffer.results = memset(state->mailbox->results, 0, sizeof(zest_result));
  gpu_begin_stage(context, state->slots, GPU_KERNELS);
  return ZEST_OK;
}

/* `status` is that of the launches, some of which may be running even if it is a failure. */
static zest_status end(zest_context *context, const whole_call *call, zest_status status) {
  if (!call->job->synchronous) {
    return status;
  }
  gpu_slot *slot = gpu_state_of(context)->slots;
  gpu_end_stage(context, slot, GPU_KERNELS);
  TRY(gpu_finish(context, slot));
  const zest_result *landed = call->buffer.results;
  uint32_t raised = landed->warnings | (landed->reserved[GPU_PRIVATE_BITS] & ZEST_FIT_REFUSALS);
  *call->job->results = (zest_result){landed->size, landed->bits, landed->status, raised, {0}};
  return status;
}

static gpu_trailer_launch describe_trailer(const whole_call *call) {
  return (gpu_trailer_launch){call->buffer, call->job->tie, call->box.blocks,
                              .unit_shift = zest_unit_shift(call->job->coding.dims)};
}

/* Their workspace follows `before` bytes of the codec's. */
static gpu_extras describe_extras(const whole_call *call, size_t before) {
  ZEST_ASSERT(before % 8 == 0 && !call->buffer.items);
  return (gpu_extras){call->job, call->buffer, call->box.data, call->workspace + before,
                      call->queue};
}

typedef struct compression {
  gpu_encode_launch launch;
  gpu_plan blocks;
  gpu_plan index;
  size_t cleared_bytes; /* the workspace starts with the progress of both launches */
  size_t workspace_bytes;
} compression;

static void plan_compression(const zest_context *context, const whole_call *call,
                             compression *work) {
  const zest_whole_stream_job *job = call->job;
  *work = (compression){.launch = {.coding = job->coding,
                                   .box = call->box,
                                   .start = job->header_bits,
                                   .padding_mask = 63,
                                   .warnings = job->warnings}};
  work->blocks = gpu_plan_encoding(gpu_state_of(context)->device, &work->launch, call->fields);
  if (!zest_is_fixed_rate(&job->coding)) {
    work->cleared_bytes = gpu_progress_bytes(&work->blocks);
  }
  if (job->indexed) {
    uint64_t listed = gpu_start_bit_count(&job->coding, 0, call->box.blocks);
    work->index = (gpu_plan){
        gpu_index_kernel(GPU_INDEX_WRITE),
        zest_divide_up(zest_index_pages(listed - 1) * GPU_INDEX_PACKERS, GPU_LARGEST_GROUP),
        .threads = GPU_LARGEST_GROUP};
    work->cleared_bytes += gpu_progress_bytes(&work->index);
    work->workspace_bytes = 8 * listed;
  }
  work->workspace_bytes += work->cleared_bytes;
}

static zest_status start_compression(zest_context *context, const whole_call *call,
                                     compression *work) {
  work->launch.box = call->box;
  work->launch.buffer = call->buffer;
  if (work->cleared_bytes) {
    work->launch.progress = (uint64_t *)call->workspace;
    TRY(gpu_start_clear(context, call->workspace, work->cleared_bytes, call->queue));
  }
  if (!call->job->indexed) {
    return gpu_start(context, &work->blocks, &work->launch, call->queue);
  }
  gpu_trailer_launch trailer = describe_trailer(call);
  trailer.start_bits = work->launch.start_bits =
      (uint64_t *)(call->workspace + work->cleared_bytes);
  trailer.progress = (uint64_t *)(call->workspace + gpu_progress_bytes(&work->blocks));
  TRY(gpu_start(context, &work->blocks, &work->launch, call->queue));
  return gpu_start(context, &work->index, &trailer, call->queue);
}

static zest_status start_writing(zest_context *context, whole_call call, compression *work) {
  if (!gpu_has_extras(call.job)) {
    return start_compression(context, &call, work);
  }
  gpu_extras extras = describe_extras(&call, work->workspace_bytes);
  TRY(gpu_begin_writing_extras(context, &extras, &call.buffer, &work->launch.coding));
  TRY(start_compression(context, &call, work));
  return gpu_end_writing_extras(context, &extras);
}

zest_status gpu_compress_whole(zest_context *context, const zest_whole_stream_job *job) {
  whole_call call = describe(job);
  compression work;
  plan_compression(context, &call, &work);
  TRY(begin(context, &call, work.workspace_bytes + gpu_extras_writing_bytes(context, job)));
  return end(context, &call, start_writing(context, call, &work));
}

/* Returns the bytes of workspace. */
static size_t plan_decompression(const whole_call *call, uint64_t size, gpu_walk_launch *walk) {
  const zest_whole_stream_job *job = call->job;
  if (zest_is_fixed_rate(&job->coding) || job->indexed) {
    return job->indexed ? sizeof(zest_index) : 0;
  }
  *walk = (gpu_walk_launch){.coding = job->coding, .blocks = call->box.blocks};
  return zest_padded_bytes(8 * gpu_plan_walk(walk, size, call->fields));
}

/* `found_index` is set if a launch has already looked for it. */
static zest_status start_decompression(zest_context *context, const whole_call *call,
                                       uint64_t start, gpu_walk_launch *walk,
                                       const zest_index *found_index) {
  const zest_whole_stream_job *job = call->job;
  const uint64_t corner[4] = {0};
  bool fixed = zest_is_fixed_rate(&job->coding);
  gpu_decode_launch launch = {.coding = job->coding,
                              .box = call->box,
                              .buffer = call->buffer,
                              .runs = gpu_make_runs(&call->box, corner, job->view.size,
                                                    fixed ? 0 : zest_unit_shift(job->coding.dims))};
  if (fixed) {
    launch.addressing = GPU_BY_RATE;
    launch.start = start;
  } else if (found_index) {
    launch.addressing = GPU_BY_INDEX;
    launch.found_index = found_index;
  } else if (job->indexed) {
    gpu_trailer_launch trailer = describe_trailer(call);
    gpu_plan find = {gpu_index_kernel(GPU_INDEX_FIND), 1, .threads = GPU_SMALLEST_GROUP};
    launch.addressing = GPU_BY_INDEX;
    launch.found_index = trailer.found = (zest_index *)call->workspace;
    TRY(gpu_start(context, &find, &trailer, call->queue));
  } else {
    walk->buffer = call->buffer;
    walk->start = start;
    TRY(gpu_start_walk(context, walk, call->fields, call->workspace, call->queue));
    launch.addressing = GPU_BY_LIST;
    launch.buffer.found_start = NULL; /* the start bits include it */
    launch.start_bits = walk->start_bits;
  }
  gpu_plan plan = gpu_plan_decoding(gpu_state_of(context)->device, &launch, call->fields);
  return gpu_start(context, &plan, &launch, call->queue);
}

static zest_status start_reading(zest_context *context, whole_call call, uint64_t start,
                                 gpu_walk_launch *walk, size_t workspace) {
  if (!gpu_has_extras(call.job)) {
    return start_decompression(context, &call, start, walk, NULL);
  }
  gpu_extras extras = describe_extras(&call, workspace);
  TRY(gpu_begin_reading_extras(context, &extras, &call.buffer));
  TRY(start_decompression(context, &call, start, walk,
                          call.job->indexed ? &gpu_ledger_of(&extras)->index : NULL));
  return gpu_end_reading_extras(context, &extras);
}

zest_status gpu_decompress_from(zest_context *context, const zest_whole_stream_job *job,
                                uint64_t start) {
  whole_call call = describe(job);
  gpu_walk_launch walk;
  size_t workspace = plan_decompression(&call, job->items ? UINT64_MAX : job->size, &walk);
  TRY(begin(context, &call, workspace + gpu_extras_reading_bytes(job)));
  return end(context, &call, start_reading(context, call, start, &walk, workspace));
}

zest_status gpu_decompress_whole(zest_context *context, const zest_whole_stream_job *job) {
  return gpu_decompress_from(context, job, job->header_bits);
}

zest_status gpu_reserve(zest_context *context, const zest_whole_stream_job *job) {
  whole_call call = describe(job);
  compression work;
  gpu_walk_launch walk;
  plan_compression(context, &call, &work);
  /* Fewer fields are cut into smaller tiles, so allow for the smallest. */
  size_t tiles = call.fields * gpu_most_tiles(&job->coding, call.box.blocks);
  size_t bytes = work.cleared_bytes ? work.workspace_bytes + 8 * (tiles - work.blocks.groups) : 0;
  zest_whole_stream_job reading = *job;
  reading.coding = zest_coding_for_reading(job->coding);
  call.job = &reading;
  bytes = zest_max(bytes + gpu_extras_writing_bytes(context, job),
                   plan_decompression(&call, UINT64_MAX, &walk) + gpu_extras_reading_bytes(job));
  if (bytes > context->device_memory) {
    return gpu_fail(context, ZEST_ERROR_MEMORY,
                    "The workspace takes %zu bytes, more than ZEST_OPTION_DEVICE_MEMORY allows.",
                    bytes);
  }
  return gpu_ensure_reserved(context, bytes);
}
