#include "gpu/plan.h"

enum {
  /* A bound on what the kernels declare themselves: tables, cursors and the store's passage. */
  DECLARED_SHARED_BYTES = 12 << 10,
  /* Above these, shared memory rather than registers limits the groups on a multiprocessor. */
  ROUNDS_SHARED_BYTES = 17 << 10,
  TEAMS_SHARED_BYTES = 72 << 10,
  /* Fewer groups than this for each multiprocessor leave it waiting. */
  GROUPS_WANTED = 4
};

gpu_box gpu_make_box(const zest_view *view, const zest_coding *coding, const uint64_t origin[4]) {
  gpu_box box = {.data = view->data, .blocks = 1, .packed_rows = view->stride[0] == 1};
  for (unsigned axis = 0; axis < 4; axis++) {
    bool used = axis < coding->dims;
    box.stride[axis] = used && view->size[axis] > 1 ? view->stride[axis] * (coding->width / 8) : 0;
    box.skew[axis] = used && origin ? origin[axis] % 4 : 0;
    box.data = (char *)((uintptr_t)box.data - box.skew[axis] * (uint64_t)box.stride[axis]);
    uint64_t end = box.skew[axis] + view->size[axis];
    box.along[axis] = gpu_make_divisor(zest_blocks_along(end));
    box.last_places[axis] = (end - 1) % 4 + 1;
    box.blocks *= box.along[axis].value;
    box.packed_rows &= axis == 0 || box.stride[axis] % 16 == 0;
  }
  box.whole_lines = box.skew[0] == 0 && box.last_places[0] == 4;
  return box;
}

gpu_runs gpu_make_runs(const gpu_box *box, const uint64_t corner[4], const uint64_t field_size[4],
                       unsigned entry_shift) {
  gpu_runs runs = {.blocks = 1, .field_blocks = 1, .entry_shift = entry_shift};
  bool spans_field = true;
  for (unsigned axis = 0; axis < 4; axis++) {
    uint64_t along = zest_blocks_along(field_size[axis]);
    runs.block_stride[axis] = runs.field_blocks;
    runs.first_block += corner[axis] * runs.field_blocks;
    runs.field_blocks *= along;
    runs.blocks *= spans_field ? box->along[axis].value : 1;
    spans_field &= box->along[axis].value == along;
  }
  runs.count = box->blocks / runs.blocks;
  uint64_t last_in_entry = ((uint64_t)1 << entry_shift) - 1;
  uint64_t lead = runs.count == 1 ? runs.first_block & last_in_entry : last_in_entry;
  runs.entries = gpu_make_divisor(zest_shift_up(lead + runs.blocks, entry_shift));
  return runs;
}

/* What a kernel asks of its tiles. */
typedef struct demand {
  const zest_coding *coding;
  uint64_t work; /* blocks or entries, in one field */
  uint64_t fields;
  unsigned row_words;
  unsigned slack;
  bool in_rounds;
  bool keeps_lengths;
} demand;

static unsigned shared_bytes(const demand *need, const gpu_tile *tile) {
  unsigned rows = tile->seats * tile->rounds;
  unsigned teams = need->coding->dims == 4 ? tile->seats * 256 * need->coding->width / 8 : 0;
  return teams + 4 * (rows * tile->pitch + (need->keeps_lengths ? rows + 1 : 0));
}

static bool too_large(const gpu_device *device, const demand *need, const gpu_tile *tile,
                      unsigned most_bytes) {
  uint64_t rows = tile->seats * tile->rounds;
  return shared_bytes(need, tile) >
             zest_min(most_bytes, device->shared_bytes - DECLARED_SHARED_BYTES) ||
         need->work <= rows / 2 ||
         need->work * need->fields < rows * GROUPS_WANTED * device->processors;
}

static uint32_t reciprocal_of(uint32_t value) { return (uint32_t)zest_divide_up(1U << 31, value); }

static gpu_plan plan_tiles(const gpu_device *device, const demand *need, gpu_tile *tile) {
  unsigned dims = need->coding->dims;
  unsigned team = gpu_team_size(dims);
  *tile = (gpu_tile){.seats = (dims == 4 ? GPU_GROUP_4D : GPU_GROUP) / team,
                     .rounds = need->in_rounds ? 1U << zest_unit_shift(dims) : 1,
                     .row_words = need->row_words,
                     .row_reciprocal = reciprocal_of(need->row_words),
                     .pitch = (need->row_words + need->slack) | 1,
                     .content_bits = zest_block_content_bits(need->coding)};
  while (tile->rounds > 1 && too_large(device, need, tile, ROUNDS_SHARED_BYTES)) {
    tile->rounds /= 2;
  }
  while (tile->seats * team > GPU_SMALLEST_GROUP &&
         too_large(device, need, tile, TEAMS_SHARED_BYTES)) {
    tile->seats /= 2;
  }
  tile->rows = tile->seats * tile->rounds;
  tile->row_step = (uint32_t)zest_max(tile->seats * team / tile->row_words, 1);
  tile->step_reciprocal = reciprocal_of(tile->row_step);
  uint64_t tiles = zest_divide_up(need->work, tile->rows);
  tile->per_field = (uint32_t)tiles;
  return (gpu_plan){NULL, tiles * need->fields, tile->seats * team, shared_bytes(need, tile)};
}

static unsigned words_for(unsigned bits) { return (bits + 31) / 32; }

gpu_plan gpu_plan_encoding(const gpu_device *device, gpu_encode_launch *launch, uint64_t fields) {
  const zest_coding *coding = &launch->coding;
  demand need = {coding,
                 launch->box.blocks,
                 fields,
                 words_for(zest_block_content_bits(coding)),
                 gpu_encoder_slack(coding->dims),
                 .in_rounds = true,
                 .keeps_lengths = true};
  gpu_plan plan = plan_tiles(device, &need, &launch->tile);
  gpu_encoder kind = zest_is_reversible(coding)                            ? GPU_ENCODE_REVERSIBLE
                     : zest_is_fixed_rate(coding) && !coding->keep_missing ? GPU_ENCODE_FIXED
                                                                           : GPU_ENCODE_LOSSY;
  plan.kernel = (coding->width == 32 ? gpu_encoder_32 : gpu_encoder_64)(coding->dims, kind);
  return plan;
}

/* A row keeps its block's place in the word, so blocks that start on words need a word less. */
static bool starts_on_words(const gpu_decode_launch *launch) {
  return launch->coding.maxbits % 32 == 0 && !launch->buffer.items &&
         (8 * (uintptr_t)launch->buffer.bytes + launch->start) % 32 == 0;
}

gpu_plan gpu_plan_decoding(const gpu_device *device, gpu_decode_launch *launch, uint64_t fields) {
  const zest_coding *coding = &launch->coding;
  const gpu_runs *runs = &launch->runs;
  gpu_decoder kind = zest_is_reversible(coding) ? GPU_DECODE_REVERSIBLE : GPU_DECODE_LOSSY;
  unsigned last_bit = zest_block_content_bits(coding) + 31;
  demand need = {coding, runs->count * runs->entries.value, fields, .keeps_lengths = false};
  if (kind == GPU_DECODE_LOSSY && launch->addressing == GPU_BY_RATE && runs->count == 1) {
    kind = GPU_DECODE_CONSECUTIVE;
    launch->start += runs->first_block * coding->maxbits;
    last_bit -= starts_on_words(launch) ? 31 : 0;
    need.in_rounds = true;
  }
  need.row_words = words_for(last_bit);
  need.slack = last_bit / 32 + 1 - need.row_words + gpu_decoder_slack(coding->dims);
  gpu_plan plan = plan_tiles(device, &need, &launch->tile);
  plan.kernel = (coding->width == 32 ? gpu_decoder_32 : gpu_decoder_64)(coding->dims, kind);
  return plan;
}

zest_status gpu_start(zest_context *context, const gpu_plan *plan, void *launch, gpu_queue queue) {
  if (plan->groups > UINT32_MAX / plan->threads) { /* HIP counts a launch's threads in 32 bits */
    return gpu_fail(context, ZEST_ERROR_LIMIT,
                    "The work needs more than 2^32 GPU threads: code it in pieces.");
  }
  dim3 groups = {(unsigned)plan->groups, 1, 1};
  dim3 threads = {plan->threads, 1, 1};
  return gpu_check(
      context, GPU(LaunchKernel)(plan->kernel, groups, threads, &launch, plan->shared_bytes, queue),
      "launch a kernel");
}
