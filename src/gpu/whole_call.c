#include "gpu/whole_call.h"

#include <string.h>

#include "codec/fit.h"
#include "gpu/extras.h"
#include "gpu/memory.h"
#include "gpu/plan.h"

gpu_whole_call gpu_describe_call(const zest_context *context, const zest_whole_stream_job *job) {
  gpu_whole_call described = {.job = job,
                              .fields = job->items || job->count ? job->count : 1,
                              .box = gpu_make_box(&job->view, &job->coding, NULL),
                              .buffer = {job->buffer, job->size, job->items, job->compressed,
                                         job->results, .header_bits = job->header_bits},
                              .queue = job->gpu_stream};
  memcpy(described.buffer.header, job->header, sizeof described.buffer.header);
  described.buffer.shapes = job->shapes_differ ? gpu_state_of(context)->shapes.table : NULL;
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

static zest_status reach_everything(zest_context *context, gpu_whole_call *call) {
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

static zest_status begin_asynchronous(zest_context *context, gpu_whole_call *call,
                                      size_t workspace) {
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
  return reach_everything(context, call);
}

zest_status gpu_begin_call(zest_context *context, gpu_whole_call *call, size_t workspace) {
  if (!call->job->synchronous) {
    return begin_asynchronous(context, call, workspace);
  }
  if (workspace > gpu_job_memory(context)) {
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

zest_status gpu_clear_for_call(zest_context *context, const gpu_whole_call *call,
                               gpu_words progress) {
  gpu_clear_launch launch = {.progress = progress};
  if (!call->job->synchronous) { /* each replay of a graph has the same stamps */
    launch.notes = (gpu_words){gpu_state_of(context)->news.notes, GPU_NOTES};
  }
  if (!call->job->synchronous && !gpu_has_extras(call->job)) {
    launch.results =
        (gpu_words){(uint64_t *)call->buffer.results, call->fields * (sizeof(zest_result) / 8)};
  }
  gpu_plan plan = {gpu_clear_kernel(),
                   zest_divide_up(zest_max(launch.results.count, progress.count), GPU_LARGE_GROUP),
                   .threads = GPU_LARGE_GROUP};
  return plan.groups ? gpu_start(context, &plan, &launch, call->queue) : ZEST_OK;
}

zest_status gpu_end_call(zest_context *context, const gpu_whole_call *call, zest_status status) {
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
