#include "target/sample.h"

#include "codec/values.h"

#include <string.h>

enum { FEWEST_VALUES = 1 << 14, MOST_VALUES = 1 << 20, LEAST_STRETCH = 8 };

bool zest_is_worth_sampling(const zest_plan *field) {
  return field->values / LEAST_STRETCH >= FEWEST_VALUES;
}

/* Scattered, since a fixed step could fall in with the field's shape and see one face of it. */
static uint64_t chosen_block(const zest_sample *sample, uint64_t number) {
  uint64_t mixed = (number + 1) * 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15U;
  return number * sample->stretch + (mixed >> 16) % sample->stretch;
}

/* A block at an edge is completed as the encoder would. */
static void copy_block(const zest_plan *part, uint64_t block, const zest_plan *sample,
                       uint64_t number) {
  const zest_view *from = &part->view, *to = &sample->view;
  unsigned dims = part->coding.dims;
  size_t bytes = part->coding.width / 8;
  uint64_t corner[4];
  for (unsigned axis = 0; axis < dims; axis++) {
    corner[axis] = block % zest_blocks_along(from->size[axis]) * 4;
    block /= zest_blocks_along(from->size[axis]);
  }
  for (unsigned value = 0; value < zest_block_values(dims); value++) {
    uint64_t source = 0, target = 4 * number;
    for (unsigned axis = 0; axis < dims; axis++) {
      unsigned along = value >> 2 * axis & 3;
      unsigned count = (unsigned)zest_min(from->size[axis] - corner[axis], 4);
      source += (corner[axis] + zest_completion_source(along, count)) * from->stride[axis];
      target += along * to->stride[axis];
    }
    memcpy((uint8_t *)to->data + target * bytes, (uint8_t *)from->data + source * bytes, bytes);
  }
}

static zest_status take_from_part(void *shared, const zest_selection *part) {
  const zest_sample *sample = shared;
  zest_block_run run = zest_box_blocks(&part->box);
  uint64_t end = zest_min(zest_divide_up(run.end, sample->stretch), sample->plan.blocks);
  for (uint64_t number = run.first / sample->stretch; number < end; number++) {
    uint64_t block = chosen_block(sample, number);
    if (block >= run.first && block < run.end) {
      copy_block(&part->plan, block - run.first, &sample->plan, number);
    }
  }
  return ZEST_OK;
}

zest_status zest_take_sample(zest_field_source *source, zest_sample *sample) {
  const zest_plan *field = &source->field;
  unsigned dims = field->coding.dims;
  uint64_t stretch = zest_max(field->blocks / (MOST_VALUES >> 2 * dims), LEAST_STRETCH);
  zest_field shape = {
      .type = field->type, .dims = dims, .size = {field->blocks / stretch * 4, 4, 4, 4}};
  *sample = (zest_sample){.stretch = stretch};
  ZEST_TRY(zest_plan_shape(source->stream, &shape, &sample->plan));
  ZEST_TRY(zest_reserve_scratch(source->stream, &sample->values, zest_field_bytes(&shape)));
  sample->plan.view.data = sample->values.bytes;
  return zest_for_each_host_part(source, take_from_part, sample);
}
