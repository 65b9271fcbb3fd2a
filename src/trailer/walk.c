#include "trailer/walk.h"

#include "core/dispatch.h"
#include "trailer/index.h"

#include <stdlib.h>
#include <string.h>

/* A walk takes about this much at once: enough to share among threads. */
enum { WALKED_AT_ONCE_BYTES = 4 << 20, LEAST_GUESS_BYTES = 4096 };

/* The likely length of the next blocks, or 0 if there is no telling. */
static uint64_t guess_block_bits(const zest_reading *reading, const zest_position *at) {
  if (at->recent_block_bits || reading->file.is_pipe) {
    return at->recent_block_bits;
  }
  uint64_t bits = 8 * zest_min(zest_blocks_limit(reading), ZEST_BIT_LIMIT / 8);
  return zest_min(zest_divide_up(bits, reading->plan.blocks),
                  zest_block_max_bits(&reading->plan.coding));
}

/* The blocks' length is known only afterwards. Their bound can be a hundred times that, all of
 * which would be read and, by a parallel decoder, parsed. So a guess comes first. */
static uint64_t guess_bytes(const zest_reading *reading, const zest_plan *plan,
                            const zest_position *at) {
  uint64_t bits = reading->file.io ? guess_block_bits(reading, at) * plan->blocks : 0;
  return bits ? bits / 8 * 3 / 2 + LEAST_GUESS_BYTES : UINT64_MAX;
}

zest_status zest_pass_blocks(zest_reading *reading, const zest_plan *plan,
                             zest_unit_lengths lengths, zest_position *at) {
  zest_stream *stream = reading->file.stream;
  uint64_t offset = at->bit / 8;
  uint64_t most = zest_min(zest_whole_bytes(at->bit % 8 + zest_most_bits(plan)),
                           zest_blocks_limit(reading) - offset);
  uint64_t wanted = zest_min(guess_bytes(reading, plan, at), most);
  for (;; wanted = zest_min(4 * wanted, most)) {
    uint64_t size = wanted;
    uint64_t end_bit = 0;
    const uint8_t *bytes;
    ZEST_TRY(zest_file_view(&reading->file, offset, &size, &bytes));
    zest_source source = zest_source_at(bytes, size, at->bit % 8);
    zest_status status = plan->view.data
                             ? zest_decode_blocks(stream, plan, &source, NULL, &end_bit)
                             : zest_walk_blocks(stream, plan, &source, lengths, &end_bit);
    if (status == ZEST_OK) {
      at->recent_block_bits = zest_divide_up(end_bit - at->bit % 8, plan->blocks);
      at->block += plan->blocks;
      at->bit = 8 * offset + end_bit;
      return ZEST_OK;
    }
    if (status != ZEST_ERROR_TRUNCATED || size < wanted || wanted == most) {
      return zest_judge_blocks(reading, status);
    }
    if (lengths.bits) {
      memset(lengths.bits, 0, zest_unit_count(plan) * sizeof *lengths.bits);
    }
  }
}

/* Whole units, so that no two runs share a length. */
static uint64_t blocks_to_walk(const zest_reading *reading, const zest_position *at) {
  const zest_coding *coding = &reading->plan.coding;
  unsigned shift = zest_unit_shift(coding->dims);
  uint64_t left = reading->plan.blocks - at->block;
  if (!reading->file.io) {
    return left;
  }
  uint64_t likely_bits = zest_max(guess_block_bits(reading, at), 1);
  uint64_t blocks = zest_min(8 * (uint64_t)WALKED_AT_ONCE_BYTES / likely_bits,
                             8 * (uint64_t)ZEST_WINDOW_BYTES / zest_block_max_bits(coding));
  return zest_min(zest_shift_up(blocks, shift) << shift, left);
}

zest_status zest_walk_reading(zest_reading *reading, uint32_t *unit_bits) {
  ZEST_ASSERT(!reading->file.is_pipe && !zest_is_fixed_rate(&reading->plan.coding));
  zest_plan run = reading->plan;
  unsigned shift = zest_unit_shift(run.coding.dims);
  zest_position at = zest_first_position(reading);
  run.view.data = NULL;
  while (at.block < reading->plan.blocks) {
    zest_unit_lengths lengths = {unit_bits ? unit_bits + (at.block >> shift) : NULL, 0};
    run.blocks = blocks_to_walk(reading, &at);
    ZEST_TRY(zest_pass_blocks(reading, &run, lengths, &at));
  }
  return zest_reach_end(reading, at.bit);
}

static zest_status make_index(zest_reading *reading, uint32_t *unit_bits) {
  ZEST_TRY(zest_walk_reading(reading, unit_bits));
  free(reading->index_copy);
  reading->index_copy = NULL;
  return zest_make_index(reading->file.stream, &reading->plan, unit_bits, reading->end_bit,
                         &reading->index_copy, &reading->trailer.index);
}

zest_status zest_provide_index(zest_reading *reading, const zest_index **index) {
  ZEST_TRY(zest_load_index(reading, index));
  if (*index || zest_is_fixed_rate(&reading->plan.coding)) {
    return ZEST_OK;
  }
  uint32_t *unit_bits = zest_new_unit_bits(reading->file.stream, &reading->plan);
  zest_status status = unit_bits ? make_index(reading, unit_bits)
                                 : ZEST_FAIL_PLAINLY(reading->file.stream, ZEST_ERROR_MEMORY);
  free(unit_bits);
  *index = &reading->trailer.index;
  return status;
}
