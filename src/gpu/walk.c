#include "gpu/walk.h"

#include "gpu/memory.h"
#include "gpu/plan.h"

enum {
  MOST_SEGMENTS = 64 << 10,
  /* Passes over all groups at once, before one group settles what is left between them. The first
   * two are guided, where the mode allows that. */
  WIDE_PASSES = 4,
  GUIDED_PASSES = 2,
  MOST_WINDOW_BYTES = 128 << 20
};

static uint64_t most_bytes(const zest_coding *coding, uint64_t blocks) {
  return zest_divide_up(blocks * zest_block_max_bits(coding), 8) + 1;
}

size_t gpu_plan_walk(gpu_walk_launch *launch, uint64_t size, uint64_t fields) {
  uint64_t bytes = zest_min(size, most_bytes(&launch->coding, launch->blocks));
  uint64_t values = launch->blocks * zest_block_values(launch->coding.dims);
  launch->segment_count = (uint32_t)zest_min(
      zest_min(bytes / GPU_SEGMENT_BYTES, values / GPU_SEGMENT_VALUES) + 1, MOST_SEGMENTS);
  uint64_t words =
      gpu_walk_groups(launch) + gpu_start_bit_count(&launch->coding, launch->phase, launch->blocks);
  return fields * (launch->segment_count * sizeof(gpu_segment) + 8 * words) + 8;
}

static zest_status start_pass(zest_context *context, gpu_walker kind, gpu_walk_launch *launch,
                              uint32_t groups, uint64_t fields, gpu_queue queue) {
  gpu_plan plan = {gpu_walk_kernel(kind), groups * fields, GPU_GROUP,
                   .shared_bytes = 4 * GPU_GROUP * GPU_WALK_PITCH};
  launch->groups = groups;
  zest_status status = gpu_start(context, &plan, launch, queue);
  launch->pass++;
  return status;
}

/* Only a tolerance makes some exponents more likely than others. */
static bool can_guide(const zest_coding *coding) {
  return coding->floating && coding->minbits <= 1 && coding->minexp > ZEST_MIN_EXPONENT;
}

/* The nearest exponent that a header can hold. */
static int exponent_that_wants(const zest_coding *coding, int planes) {
  int bias = zest_exponent_bias(coding->width);
  int exponent = planes - zest_planes_wanted(0, coding->minexp, coding->dims);
  return exponent < -bias ? -bias : exponent > bias ? bias + 1 : exponent;
}

/* No encoder flags a block that has no planes, and few tolerances ask for more than there are. But
 * a fitted stream overstates its exponents until maxprec cuts in. With a tolerance alone it goes up
 * to a level an axis beyond that, and with other bounds by up to as many planes again. */
static void expect_exponents(gpu_walk_launch *launch) {
  const zest_coding *coding = &launch->coding;
  int width = (int)coding->width, dims = (int)coding->dims, cut = (int)coding->maxprec;
  launch->usual =
      (gpu_exponents){exponent_that_wants(coding, 1), exponent_that_wants(coding, width)};
  launch->possible = launch->usual;
  if (2 * cut > width && cut <= width) { /* with every plane, maxprec tells nothing */
    launch->possible.most = exponent_that_wants(coding, cut < width ? 2 * cut : INT32_MAX / 2);
  }
  if (cut >= 2 * dims + 2 && cut <= width - 2 * dims) {
    launch->usual = (gpu_exponents){exponent_that_wants(coding, 2 * dims + 2),
                                    exponent_that_wants(coding, cut + dims)};
  }
}

zest_status gpu_start_walk(zest_context *context, gpu_walk_launch *launch, uint64_t fields,
                           char *workspace, gpu_queue queue) {
  uint32_t groups = gpu_walk_groups(launch);
  launch->segments = (gpu_segment *)workspace;
  launch->progress = (uint64_t *)(launch->segments + fields * launch->segment_count);
  launch->start_bits = launch->progress + 1 + fields * groups;
  expect_exponents(launch);
  for (launch->pass = 0; groups > 1 && launch->pass < WIDE_PASSES;) {
    launch->guided = launch->pass < GUIDED_PASSES && can_guide(&launch->coding);
    TRY(start_pass(context, GPU_WALK_SETTLE, launch, groups, fields, queue));
  }
  TRY(start_pass(context, GPU_WALK_SETTLE, launch, 1, fields, queue));
  return start_pass(context, GPU_WALK_LIST, launch, groups, fields, queue);
}

void gpu_add_lengths(const zest_coding *coding, const zest_unit_lengths *lengths, uint64_t first,
                     uint64_t blocks, const uint64_t *start_bits) {
  uint32_t *bits = lengths->bits + ((lengths->phase + first) >> zest_unit_shift(coding->dims));
  uint64_t units = gpu_start_bit_count(coding, gpu_unit_phase(coding, lengths, first), blocks) - 1;
  for (uint64_t unit = 0; unit < units; unit++) {
    bits[unit] += (uint32_t)(start_bits[unit + 1] - start_bits[unit]);
  }
}

/* How far a walk has come. */
typedef struct progress {
  uint64_t blocks;
  uint64_t bit; /* of the source's bytes */
} progress;

/* Walks as much as the limit on device memory allows: half of it for the stream, a quarter for
 * start bits. */
static zest_status walk_window(zest_context *context, const zest_walk_job *job, bool resident,
                               progress *done) {
  gpu_state *state = gpu_state_of(context);
  const zest_coding *coding = &job->coding;
  gpu_walk_launch launch = {
      .coding = *coding,
      .start = done->bit % 8,
      .blocks = zest_min(job->blocks - done->blocks,
                         context->device_memory / 32 << zest_unit_shift(coding->dims)),
      .phase = gpu_unit_phase(coding, &job->lengths, done->blocks),
      .walked = &state->mailbox->count};
  uint64_t rest = zest_min(job->source.size - done->bit / 8, most_bytes(coding, launch.blocks));
  uint64_t size = zest_min(rest, zest_min(context->device_memory / 2, MOST_WINDOW_BYTES));
  launch.margin = size < rest ? zest_block_content_bits(coding) : 0;
  launch.buffer = (gpu_buffer){(uint8_t *)job->source.bytes + done->bit / 8, size,
                               .results = state->mailbox->results};

  size_t workspace = gpu_plan_walk(&launch, size, 1);
  TRY(gpu_ensure_scratch(context, workspace + (resident ? 0 : size)));
  if (!resident) {
    TRY(gpu_copy(context, state->scratch.bytes + workspace, launch.buffer.bytes, size));
    launch.buffer.bytes = (uint8_t *)state->scratch.bytes + workspace;
  }
  gpu_begin_stage(context, state->slots, GPU_KERNELS);
  TRY(gpu_start_walk(context, &launch, 1, state->scratch.bytes, state->slots->queue));
  gpu_end_stage(context, state->slots, GPU_KERNELS);
  TRY(gpu_finish(context, state->slots));

  uint64_t walked = state->mailbox->count;
  done->bit += state->mailbox->results->bits - launch.start;
  if (!walked || done->bit > 8 * job->source.size) {
    return ZEST_ERROR_TRUNCATED;
  }
  if (job->lengths.bits) {
    size_t bytes = 8 * gpu_start_bit_count(coding, launch.phase, walked);
    TRY(gpu_ensure_staging(context, bytes));
    TRY(gpu_copy(context, state->staging.bytes, launch.start_bits, bytes));
    gpu_add_lengths(coding, &job->lengths, done->blocks, walked,
                    (const uint64_t *)state->staging.bytes);
  }
  done->blocks += walked;
  return ZEST_OK;
}

zest_status gpu_walk(zest_context *context, const zest_walk_job *job, zest_outcome *outcome) {
  gpu_pointer source;
  TRY(gpu_locate(context, job->source.bytes, &source));
  progress done = {0, job->source.first_block_bit - 8 * job->source.offset};
  if (done.bit > 8 * job->source.size) {
    return ZEST_ERROR_TRUNCATED;
  }
  while (done.blocks < job->blocks) {
    TRY(walk_window(context, job, gpu_is_resident(source.kind), &done));
  }
  *outcome = (zest_outcome){done.bit + 8 * job->source.offset, 0};
  return ZEST_OK;
}
