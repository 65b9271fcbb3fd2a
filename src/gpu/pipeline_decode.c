/* Decoding through the pipeline. From a stream in host memory, each chunk uploads only the bytes of
 * its own runs of blocks, so a region costs in proportion to its size. */
#include <stdlib.h>
#include <string.h>

#include "gpu/jobs.h"
#include "gpu/memory.h"
#include "gpu/pipeline.h"
#include "gpu/plan.h"
#include "gpu/start_bits.h"
#include "gpu/walk.h"
#include "gpu/whole_stream.h"

typedef struct decoding {
  gpu_pipeline pipeline;
  const zest_decode_job *job;
  gpu_entry_table table;
  unsigned entry_shift;
  bool source_resident;
  bool index_resident;
} decoding;

static gpu_runs runs_of(const decoding *work, const gpu_chunk *chunk) {
  uint64_t corner[4];
  for (unsigned axis = 0; axis < 4; axis++) {
    corner[axis] = chunk->origin[axis] / 4;
  }
  return gpu_make_runs(&chunk->box, corner, work->job->field_size, work->entry_shift);
}

static gpu_addressing addressing_of(const decoding *work, const gpu_runs *runs) {
  if (zest_is_fixed_rate(&work->job->coding)) {
    return work->source_resident || runs->count == 1 ? GPU_BY_RATE : GPU_BY_LIST;
  }
  return work->index_resident ? GPU_BY_INDEX : GPU_BY_LIST;
}

/* A later chunk's runs may each start later in an entry or a byte than those of the first. */
static void measure(const gpu_pipeline *pipeline, const gpu_chunk *chunk,
                    uint64_t bytes[GPU_PARTS]) {
  const decoding *work = (const decoding *)pipeline;
  gpu_runs runs = runs_of(work, chunk);
  uint64_t entries = runs.entries.value + 1;
  if (addressing_of(work, &runs) == GPU_BY_LIST) {
    bytes[GPU_START_BITS] = 8 * runs.count * (entries + 1);
  }
  if (!work->source_resident) {
    bytes[GPU_BITS] =
        runs.count *
        ((entries << runs.entry_shift) * zest_block_max_bits(pipeline->coding) / 8 + 2);
  }
}

static gpu_array source_bytes(const zest_source *source, uint64_t start_bit, uint64_t end_bit) {
  return gpu_byte_array(source->bytes + (start_bit / 8 - source->offset),
                        zest_divide_up(end_bit, 8) - start_bit / 8);
}

/* Makes bits [start_bit, end_bit) of the stream the launch's buffer. */
static zest_status upload_span(decoding *work, gpu_chunk *chunk, gpu_decode_launch *launch,
                               uint64_t start_bit, uint64_t end_bit) {
  gpu_array bytes = source_bytes(&work->job->source, start_bit, end_bit);
  launch->buffer.size = bytes.values;
  launch->start -= start_bit / 8 * 8;
  return gpu_upload(work->pipeline.context, chunk, GPU_BITS, &bytes);
}

/* Appends a run's bytes to the chunk's pinned bits, and moves its start bits with them. */
static void gather_run(const decoding *work, gpu_chunk *chunk, uint64_t *start_bits,
                       uint64_t entries, uint64_t *gathered) {
  gpu_array bytes = source_bytes(&work->job->source, start_bits[0], start_bits[entries]);
  uint64_t moved = 8 * *gathered - start_bits[0] / 8 * 8;
  memcpy(chunk->pinned[GPU_BITS] + *gathered, bytes.data, bytes.values);
  *gathered += bytes.values;
  for (uint64_t i = 0; i <= entries; i++) {
    start_bits[i] += moved;
  }
}

static zest_status upload_start_bits(decoding *work, gpu_chunk *chunk, gpu_decode_launch *launch) {
  zest_context *context = work->pipeline.context;
  const gpu_runs *runs = &launch->runs;
  uint64_t *start_bits = (uint64_t *)chunk->pinned[GPU_START_BITS];
  for (uint64_t run = 0; run < runs->count; run++, start_bits += runs->entries.value + 1) {
    uint64_t first = gpu_run_start(runs, &chunk->box, run, launch->coding.dims);
    uint64_t entry = first >> runs->entry_shift;
    uint64_t entries = zest_shift_up(first + runs->blocks, runs->entry_shift) - entry;
    TRY(gpu_list_start_bits(&work->table, entry, entries, start_bits));
    if (!work->source_resident && runs->count == 1) {
      TRY(upload_span(work, chunk, launch, start_bits[0], start_bits[entries]));
    } else if (!work->source_resident) {
      gather_run(work, chunk, start_bits, entries, &launch->buffer.size);
    }
  }
  if (!work->source_resident && runs->count > 1) {
    TRY(gpu_start_copy(context, chunk->device[GPU_BITS], chunk->pinned[GPU_BITS],
                       launch->buffer.size, chunk->slot->queue));
  }
  launch->start_bits = (const uint64_t *)chunk->device[GPU_START_BITS];
  return gpu_start_copy(context, chunk->device[GPU_START_BITS], chunk->pinned[GPU_START_BITS],
                        (size_t)((char *)start_bits - chunk->pinned[GPU_START_BITS]),
                        chunk->slot->queue);
}

static zest_status provide_bits(decoding *work, gpu_chunk *chunk, gpu_decode_launch *launch) {
  const zest_decode_job *job = work->job;
  launch->buffer.bytes = (uint8_t *)chunk->device[GPU_BITS];
  if (work->source_resident) {
    launch->buffer.bytes = (uint8_t *)job->source.bytes;
    launch->buffer.size = job->source.size;
    launch->start = -(8 * job->source.offset);
  }
  if (launch->addressing == GPU_BY_LIST) {
    return upload_start_bits(work, chunk, launch);
  }
  if (launch->addressing == GPU_BY_INDEX) {
    launch->index = *job->index;
    return ZEST_OK;
  }
  launch->start += job->source.first_block_bit;
  uint64_t start_bit = job->source.first_block_bit + launch->runs.first_block * job->coding.maxbits;
  return work->source_resident ? ZEST_OK
                               : upload_span(work, chunk, launch, start_bit,
                                             start_bit + launch->runs.blocks * job->coding.maxbits);
}

static zest_status submit(gpu_pipeline *pipeline, gpu_chunk *chunk) {
  decoding *work = (decoding *)pipeline;
  zest_context *context = pipeline->context;
  gpu_decode_launch launch = {
      .coding = *pipeline->coding,
      .box = chunk->box,
      .buffer = {.results = memset(chunk->result, 0, sizeof *chunk->result)},
      .runs = runs_of(work, chunk)};
  launch.addressing = addressing_of(work, &launch.runs);
  TRY(provide_bits(work, chunk, &launch));
  gpu_plan plan = gpu_plan_decoding(gpu_state_of(context)->device, &launch, 1);
  gpu_begin_stage(context, chunk->slot, GPU_KERNELS);
  TRY(gpu_start(context, &plan, &launch, chunk->slot->queue));
  gpu_end_stage(context, chunk->slot, GPU_KERNELS);
  gpu_array values = gpu_simplify(&chunk->view, pipeline->coding->width / 8);
  return pipeline->values_resident ? ZEST_OK : gpu_download(context, chunk, GPU_VALUES, 0, &values);
}

static zest_status retire(gpu_pipeline *pipeline, gpu_chunk *chunk) {
  gpu_array values = gpu_simplify(&chunk->view, pipeline->coding->width / 8);
  gpu_deliver(pipeline->context, chunk, GPU_VALUES, &values);
  return chunk->result->status;
}

/* The walk's start bits stay on the device. ZEST_ERROR_UNSUPPORTED if they do not fit there. */
static zest_status decode_resident_unindexed(zest_context *context, const zest_decode_job *job,
                                             zest_outcome *outcome) {
  zest_result result;
  zest_whole_stream_job whole = {.coding = job->coding,
                                 .view = job->view,
                                 .buffer = (uint8_t *)job->source.bytes,
                                 .size = job->source.size,
                                 .lead_bits = job->source.first_block_bit,
                                 .results = &result,
                                 .synchronous = true};
  TRY(gpu_decompress_whole(context, &whole));
  outcome->end_bit = result.bits;
  return result.status;
}

static zest_status decode_unindexed(decoding *work, zest_outcome *outcome) {
  zest_context *context = work->pipeline.context;
  const zest_decode_job *job = work->job;
  if (work->source_resident && work->pipeline.values_resident) {
    zest_status status = decode_resident_unindexed(context, job, outcome);
    if (status != ZEST_ERROR_UNSUPPORTED) {
      return status;
    }
  }
  zest_walk_job walk = {job->coding, zest_block_count(job->field_size), job->source, {0}};
  work->entry_shift = zest_unit_shift(job->coding.dims);
  walk.lengths.bits = calloc(zest_shift_up(walk.blocks, work->entry_shift), sizeof(uint32_t));
  if (!walk.lengths.bits) {
    return ZEST_ERROR_MEMORY;
  }
  work->table.lengths = walk.lengths.bits;
  zest_status status = gpu_walk(context, &walk, outcome);
  status = status == ZEST_OK ? gpu_run_pipeline(&work->pipeline) : status;
  free(walk.lengths.bits);
  return status;
}

zest_status gpu_decode(zest_context *context, const zest_decode_job *job, zest_outcome *outcome) {
  gpu_pointer values;
  gpu_pointer source;
  TRY(gpu_locate(context, job->view.data, &values));
  TRY(gpu_locate(context, job->source.bytes, &source));
  if (!gpu_is_resident(source.kind)) {
    TRY(gpu_await_caller(context));
  }
  decoding work = {.pipeline = {context, &job->coding, &job->view, job->origin,
                                gpu_is_resident(values.kind), measure, submit, NULL, retire},
                   .job = job,
                   .table = {.job = job, .unit_bit = job->source.first_block_bit},
                   .source_resident = gpu_is_resident(source.kind)};
  *outcome = (zest_outcome){0};
  if (zest_is_fixed_rate(&job->coding)) {
    outcome->end_bit =
        job->source.first_block_bit + zest_block_count(job->field_size) * job->coding.maxbits;
  } else if (job->index) {
    outcome->end_bit = job->index->end;
    work.entry_shift = job->index->entry_shift;
    work.index_resident =
        work.source_resident && gpu_is_resident(gpu_query_pointer(job->index->bytes).kind);
  } else {
    return decode_unindexed(&work, outcome);
  }
  return gpu_run_pipeline(&work.pipeline);
}
