/* Encoding through the pipeline. A chunk's first bit depends on the chunk before it, so each kernel
 * reads that from its predecessor's result and the host never has to wait for it. */
#include <string.h>

#include "codec/invariant.h"
#include "gpu/jobs.h"
#include "gpu/memory.h"
#include "gpu/pipeline.h"
#include "gpu/plan.h"
#include "gpu/walk.h"

typedef struct encoding {
  gpu_pipeline pipeline;
  const zest_encode_job *job;
  bool buffer_resident;
  const gpu_chunk *submitted;
  zest_outcome outcome; /* its end is that of the chunks collected */
} encoding;

static uint64_t list_bytes(const encoding *work, const gpu_chunk *chunk) {
  const zest_encode_job *job = work->job;
  uint32_t phase = gpu_unit_phase(&job->coding, &job->lengths, chunk->first_block);
  return job->lengths.bits ? 8 * gpu_start_bit_count(&job->coding, phase, chunk->box.blocks) : 0;
}

/* A staged chunk starts at its own place in a byte, so that its bytes can be copied as they are. */
static uint64_t staged_bytes(const encoding *work, const gpu_chunk *chunk) {
  return zest_divide_up(7 + chunk->box.blocks * zest_block_max_bits(&work->job->coding), 8);
}

static void measure(const gpu_pipeline *pipeline, const gpu_chunk *chunk,
                    uint64_t bytes[GPU_PARTS]) {
  const encoding *work = (const encoding *)pipeline;
  const zest_coding *coding = pipeline->coding;
  bytes[GPU_BITS] = work->buffer_resident ? 0 : staged_bytes(work, chunk);
  if (!zest_is_fixed_rate(coding)) {
    bytes[GPU_START_BITS] = list_bytes(work, chunk) + 8;
    bytes[GPU_PROGRESS] = 8 * (1 + gpu_most_tiles(coding, chunk->box.blocks));
  }
}

static gpu_encode_launch describe(const encoding *work, const gpu_chunk *chunk) {
  const zest_encode_job *job = work->job;
  gpu_encode_launch launch = {.coding = job->coding,
                              .box = chunk->box,
                              .buffer = {job->buffer, job->capacity, .results = chunk->result},
                              .start = job->start_bit,
                              .previous_mask = work->buffer_resident ? UINT64_MAX : 7,
                              .padding_mask = 7};
  if (zest_is_fixed_rate(&job->coding)) {
    launch.start += chunk->first_block * job->coding.maxbits;
  } else {
    launch.progress = (uint64_t *)chunk->device[GPU_PROGRESS];
    launch.previous = work->submitted ? work->submitted->result : NULL;
    launch.start_bits = job->lengths.bits ? (uint64_t *)chunk->device[GPU_START_BITS] : NULL;
    launch.phase = gpu_unit_phase(&job->coding, &job->lengths, chunk->first_block);
  }
  launch.start &= launch.previous_mask;
  if (!work->buffer_resident) {
    launch.buffer.bytes = (uint8_t *)chunk->device[GPU_BITS];
    launch.buffer.size = staged_bytes(work, chunk);
  }
  return launch;
}

static zest_status submit(gpu_pipeline *pipeline, gpu_chunk *chunk) {
  encoding *work = (encoding *)pipeline;
  zest_context *context = pipeline->context;
  gpu_queue queue = chunk->slot->queue;
  gpu_encode_launch launch = describe(work, chunk);
  launch.news = gpu_take_stamps(context, 1);
  gpu_plan plan = gpu_plan_encoding(gpu_state_of(context)->device, &launch, 1);
  memset(chunk->result, 0, sizeof *chunk->result);
  if (launch.progress) {
    TRY(gpu_start_clear(context, launch.progress, gpu_progress_bytes(&plan), queue));
  }
  if (!pipeline->values_resident) {
    gpu_array values = gpu_simplify(&chunk->view, pipeline->coding->width / 8);
    TRY(gpu_upload(context, chunk, GPU_VALUES, &values));
  }
  if (work->submitted) {
    TRY_GPU(context, GPU(StreamWaitEvent)(queue, work->submitted->slot->coded, 0),
            "order its work");
  }
  gpu_begin_stage(context, chunk->slot, GPU_KERNELS);
  TRY(gpu_start(context, &plan, &launch, queue));
  gpu_end_stage(context, chunk->slot, GPU_KERNELS);
  TRY_GPU(context, GPU(EventRecord)(chunk->slot->coded, queue), "order its work");
  work->submitted = chunk;
  return launch.start_bits ? gpu_start_copy(context, chunk->pinned[GPU_START_BITS],
                                            launch.start_bits, list_bytes(work, chunk), queue)
                           : ZEST_OK;
}

static bool goes_to_host(const encoding *work, const gpu_chunk *chunk) {
  return !work->buffer_resident && zest_divide_up(chunk->end_bit, 8) <= work->job->capacity;
}

/* The bytes that the chunk does not share with the one before. */
static gpu_array own_bytes(const encoding *work, const gpu_chunk *chunk) {
  uint64_t first = zest_divide_up(chunk->start_bit, 8);
  return gpu_byte_array(work->job->buffer + first, zest_divide_up(chunk->end_bit, 8) - first);
}

static uint8_t *shared_byte(const gpu_pipeline *pipeline, const gpu_chunk *chunk) {
  return &gpu_state_of(pipeline->context)->mailbox->first_bytes[chunk->number % GPU_SLOTS];
}

static zest_status collect(gpu_pipeline *pipeline, gpu_chunk *chunk) {
  encoding *work = (encoding *)pipeline;
  zest_context *context = pipeline->context;
  TRY_GPU(context, GPU(EventSynchronize)(chunk->slot->coded), "finish a kernel");
  chunk->start_bit = work->outcome.end_bit;
  chunk->end_bit = chunk->result->bits + (work->buffer_resident ? 0 : chunk->start_bit / 8 * 8);
  ZEST_ASSERT(chunk->end_bit > chunk->start_bit);
  work->outcome.end_bit = chunk->end_bit;
  work->outcome.warnings |=
      chunk->result->warnings | (uint32_t)chunk->result->reserved[GPU_PRIVATE_BITS];
  if (!goes_to_host(work, chunk)) {
    return ZEST_OK;
  }
  bool shares = chunk->start_bit % 8 != 0;
  if (shares) {
    TRY(gpu_start_copy(context, shared_byte(pipeline, chunk), chunk->device[GPU_BITS], 1,
                       chunk->slot->queue));
  }
  gpu_array bytes = own_bytes(work, chunk);
  return bytes.values ? gpu_download(context, chunk, GPU_BITS, shares, &bytes) : ZEST_OK;
}

static zest_status retire(gpu_pipeline *pipeline, gpu_chunk *chunk) {
  const encoding *work = (const encoding *)pipeline;
  const zest_encode_job *job = work->job;
  if (goes_to_host(work, chunk)) {
    gpu_array bytes = own_bytes(work, chunk);
    gpu_deliver(pipeline->context, chunk, GPU_BITS, &bytes);
    unsigned earlier = (1U << chunk->start_bit % 8) - 1;
    if (earlier) {
      uint8_t *byte = job->buffer + chunk->start_bit / 8;
      *byte = (*byte & earlier) | (*shared_byte(pipeline, chunk) & ~earlier);
    }
  }
  if (job->lengths.bits && !zest_is_fixed_rate(&job->coding)) {
    gpu_add_lengths(&job->coding, &job->lengths, chunk->first_block, chunk->box.blocks,
                    (const uint64_t *)chunk->pinned[GPU_START_BITS]);
  }
  return ZEST_OK;
}

zest_status gpu_encode(zest_context *context, const zest_encode_job *job, zest_outcome *outcome) {
  static const uint64_t origin[4] = {0};
  gpu_pointer values;
  gpu_pointer buffer;
  TRY(gpu_locate(context, job->view.data, &values));
  TRY(gpu_locate(context, job->buffer, &buffer));
  if (!gpu_is_resident(values.kind)) {
    TRY(gpu_await_caller(context));
  }
  encoding work = {.pipeline = {context, &job->coding, &job->view, origin,
                                gpu_is_resident(values.kind), measure, submit, collect, retire},
                   .job = job,
                   .buffer_resident = gpu_is_resident(buffer.kind),
                   .outcome = {.end_bit = job->start_bit}};
  TRY(gpu_run_pipeline(&work.pipeline));
  *outcome = work.outcome;
  return zest_divide_up(outcome->end_bit, 8) > job->capacity ? ZEST_ERROR_CAPACITY : ZEST_OK;
}
