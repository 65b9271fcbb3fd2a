#include "gpu/walk.h"

#include "gpu/memory.h"
#include "gpu/plan.h"

enum {
  SEGMENT_BLOCKS = 32,
  SEGMENT_VALUES = 512,
  /* So few leave the GPU waiting for one parse, so they may be half as long. */
  FEW_SEGMENTS = 16 << 10,
  /* Places in a segment, and in a tile when guessing, take 32 bits. */
  LONGEST_SEGMENT_BITS = 1 << 24,
  /* A later pass mends what lay across the tiles of the one before. */
  SETTLING_PASSES = 3,
  FIRST_ROUNDS = 2,
  FEWEST_ROUNDS = 4,
  MOST_ROUNDS = 16,
  /* The groups that a processor is given at once. */
  GUESSING_GROUPS = 3,
  TRACING_GROUPS = 5,
  FEWEST_GUESSED = 16,
  MOST_NOTES = 16 << 20,
  DECLARED_SHARED_BYTES = 1 << 10,
  MOST_WINDOW_BYTES = 128 << 20
};

static uint64_t most_bytes(const zest_coding *coding, uint64_t blocks) {
  return zest_divide_up(blocks * zest_block_max_bits(coding), 8) + 1;
}

/* Enough to fill a large GPU. Each costs a guess, which takes as long as parsing many blocks: most
 * for long reversible ones, and least in 1D and 2D. */
static uint64_t most_segments(const zest_coding *coding) {
  return coding->dims < 3 ? 80 << 10 : zest_is_reversible(coding) ? 32 << 10 : 64 << 10;
}

/* Tracing pays for each stretch, and waits for each block of one, about as much. A stretch has a
 * thread for each segment. */
static uint32_t count_stretches(const gpu_walk_launch *launch) {
  uint64_t stretches = 1;
  while (2 * stretches * stretches <= launch->blocks) {
    stretches *= 2;
  }
  stretches = zest_max(stretches, zest_divide_up(launch->segment_count, GPU_SMALLEST_GROUP));
  return (uint32_t)zest_min(stretches, launch->segment_count);
}

/* Of one field: room for twice the usual blocks in a segment. In 1D and 2D that would be larger
 * than the start bits. */
static uint64_t note_count(const gpu_walk_launch *launch) {
  uint64_t wanted = launch->coding.dims < 3 ? 0 : zest_divide_up(launch->blocks, 2) * 4;
  return zest_min(wanted, MOST_NOTES);
}

size_t gpu_plan_walk(gpu_walk_launch *launch, uint64_t size, uint64_t fields) {
  const zest_coding *coding = &launch->coding;
  ZEST_ASSERT(zest_block_max_bits(coding) <= GPU_LONGEST_WALKED);
  uint64_t bits = 8 * zest_min(size, most_bytes(coding, launch->blocks));
  uint64_t blocks = zest_max(SEGMENT_BLOCKS, SEGMENT_VALUES / zest_block_values(coding->dims));
  uint64_t wanted =
      zest_max(launch->blocks / blocks, zest_min(2 * launch->blocks / blocks, FEW_SEGMENTS));
  uint64_t count = zest_min(bits / zest_max(GPU_SEGMENT_BITS, zest_block_max_bits(coding)), wanted);
  launch->segment_count = (uint32_t)zest_max(zest_min(count + 1, most_segments(coding)),
                                             bits / LONGEST_SEGMENT_BITS + 1);
  uint32_t tiles = gpu_walk_tiles(launch);
  launch->progress_words = GPU_WALK_POSTS + tiles + count_stretches(launch);
  uint64_t words =
      launch->progress_words + gpu_start_bit_count(coding, launch->phase, launch->blocks);
  return fields * (launch->segment_count * sizeof(gpu_segment) + tiles * sizeof(gpu_walked_tile) +
                   8 * words + 2 * note_count(launch));
}

static gpu_block_rules rules_of(const zest_coding *coding) {
  bool reversible = zest_is_reversible(coding), floating = coding->floating;
  unsigned width = coding->width;
  unsigned count_bits = reversible ? zest_precision_bits(width)
                        : floating ? zest_exponent_bits(width)
                                   : 0;
  int offset = reversible ? 1
               : floating
                   ? zest_planes_wanted(-zest_exponent_bias(width), coding->minexp, coding->dims)
                   : (int)width;
  return (gpu_block_rules){.coded_flag = floating,
                           .patterns_flag = floating && reversible ? 2 : 0,
                           .count_at = zest_block_header_bits(coding) - count_bits,
                           .patterns_count_at = 2,
                           .count_bits = count_bits,
                           .count_mask = (1U << count_bits) - 1,
                           .count_offset = offset,
                           .most_planes = reversible ? width : zest_min(coding->maxprec, width),
                           .values = zest_block_values(coding->dims),
                           .content_bits = zest_block_content_bits(coding),
                           .opening_bits = zest_block_header_bits(coding) + 3 * width + 48,
                           .least_bits = zest_block_min_bits(coding)};
}

/* The nearest exponent that a header can hold. */
static int exponent_that_wants(const zest_coding *coding, int planes) {
  int bias = zest_exponent_bias(coding->width);
  int exponent = planes - zest_planes_wanted(0, coding->minexp, coding->dims);
  return exponent <= -bias ? 1 - bias : exponent > bias ? bias : exponent;
}

/* The least and the greatest exponent are left out as runs of equal bits, which are common
 * everywhere. No encoder flags a block that has no planes, and few tolerances ask for more than
 * there are. */
static void expect_exponents(gpu_walk_launch *launch) {
  const zest_coding *coding = &launch->coding;
  if (!coding->floating) {
    launch->possible = launch->usual = (gpu_interval){0, GPU_MOST_LEADING_ZEROS};
    return;
  }
  int bias = zest_exponent_bias(coding->width);
  launch->possible = launch->usual = (gpu_interval){1 - bias, bias};
  if (coding->minexp > ZEST_MIN_EXPONENT) {
    launch->possible.least = launch->usual.least = exponent_that_wants(coding, 1);
    launch->usual.most = exponent_that_wants(coding, (int)coding->width);
  }
}

static unsigned crossing_bytes(uint32_t segments) { return 2 * GPU_SQUAD * (segments + 1); }

/* `share` is the segments of each group. */
static zest_status start_walker(zest_context *context, gpu_walker kind, gpu_walk_launch *launch,
                                uint32_t share, uint64_t fields, gpu_queue queue) {
  launch->share = share;
  launch->groups = (uint32_t)zest_divide_up(launch->segment_count, share);
  gpu_plan plan = {gpu_walk_kernel(kind), launch->groups * fields, .threads = GPU_GROUP};
  if (kind == GPU_WALK_TRACE) {
    /* More threads thin the paths sooner, but then idle while other groups wait to start. */
    bool has_room = plan.groups <= TRACING_GROUPS * gpu_state_of(context)->device->processors;
    bool is_large = has_room || launch->coding.dims == 4 || GPU_SHORT_ROWS;
    plan.threads = is_large ? GPU_TRACING_GROUP : GPU_SMALLEST_GROUP;
    plan.shared_bytes = 4 * launch->places + crossing_bytes(share);
  }
  plan.shared_bytes += GPU_WALK_ROW_PITCH * plan.threads;
  return gpu_start(context, &plan, launch, queue);
}

/* A stretch that is entered beyond these has to wait for the one before it, and is then parsed by
 * one thread. */
static uint32_t places_to_trace(const gpu_device *device, const zest_coding *coding) {
  unsigned room = device->shared_bytes - DECLARED_SHARED_BYTES -
                  GPU_WALK_ROW_PITCH * GPU_TRACING_GROUP - crossing_bytes(GPU_SMALLEST_GROUP);
  return (uint32_t)zest_min(zest_block_max_bits(coding), room / 4);
}

/* By one group. With fewer, more threads search each: where the GPU would else be idle, and in 4D,
 * which has many candidates in a block. */
static uint32_t segments_to_guess(const gpu_device *device, const gpu_walk_launch *launch,
                                  uint64_t fields) {
  uint64_t even =
      zest_divide_up(fields * launch->segment_count, GUESSING_GROUPS * device->processors);
  return (uint32_t)zest_min(zest_max(even, FEWEST_GUESSED),
                            launch->coding.dims == 4 ? GPU_SQUAD : GPU_GROUP);
}

zest_status gpu_start_walk(zest_context *context, gpu_walk_launch *launch, uint64_t fields,
                           char *workspace, gpu_queue queue) {
  uint32_t count = launch->segment_count;
  uint32_t stretch = (uint32_t)zest_divide_up(count, count_stretches(launch));
  launch->segments = (gpu_segment *)workspace;
  launch->tiles = (gpu_walked_tile *)(launch->segments + fields * count);
  launch->notes = (uint16_t *)(launch->tiles + fields * gpu_walk_tiles(launch));
  launch->noted_steps = (uint32_t)(note_count(launch) / count);
  launch->progress = (uint64_t *)(launch->notes + fields * note_count(launch));
  launch->start_bits = launch->progress + fields * launch->progress_words;
  launch->rules = rules_of(&launch->coding);
  expect_exponents(launch);
  launch->places = places_to_trace(gpu_state_of(context)->device, &launch->coding);
  uint32_t sites = segments_to_guess(gpu_state_of(context)->device, launch, fields);
  TRY(start_walker(context, GPU_WALK_GUESS, launch, sites, fields, queue));
  for (launch->pass = 0; launch->pass < SETTLING_PASSES; launch->pass++) {
    launch->rounds =
        launch->pass ? zest_max(zest_min(stretch / 2, MOST_ROUNDS), FEWEST_ROUNDS) : FIRST_ROUNDS;
    TRY(start_walker(context, GPU_WALK_SETTLE, launch, GPU_GROUP, fields, queue));
  }
  TRY(start_walker(context, GPU_WALK_JUDGE, launch, count, fields, queue));
  TRY(start_walker(context, GPU_WALK_TRACE, launch, stretch, fields, queue));
  return start_walker(context, GPU_WALK_MARK, launch, GPU_GROUP, fields, queue);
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
                         gpu_job_memory(context) / 32 << zest_unit_shift(coding->dims)),
      .phase = gpu_unit_phase(coding, &job->lengths, done->blocks),
      .walked = &state->mailbox->count};
  uint64_t rest = zest_min(job->source.size - done->bit / 8, most_bytes(coding, launch.blocks));
  uint64_t size = zest_min(rest, zest_min(gpu_job_memory(context) / 2, MOST_WINDOW_BYTES));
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
