#include "core/box.h"

#include <inttypes.h>
#include <string.h>

zest_box zest_whole_box(const zest_plan *field) {
  zest_box box = {0};
  memcpy(box.size, field->view.size, sizeof box.size);
  memcpy(box.field_size, field->view.size, sizeof box.field_size);
  return box;
}

zest_status zest_place_box(zest_stream *stream, const zest_plan *field, const zest_plan *part,
                           const uint64_t origin[4], zest_box *box) {
  if (part->type != field->type || part->coding.dims != field->coding.dims) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The box is %uD %s, but its field is %uD %s.",
                     part->coding.dims, zest_type_name(part->type), field->coding.dims,
                     zest_type_name(field->type));
  }
  *box = zest_whole_box(field);
  for (unsigned axis = 0; axis < field->coding.dims; axis++) {
    uint64_t limit = box->field_size[axis];
    box->origin[axis] = origin[axis];
    box->size[axis] = part->view.size[axis];
    if (origin[axis] > limit || box->size[axis] > limit - origin[axis]) {
      return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                       "The box lies outside the field: along %c it takes %" PRIu64
                       " values from %" PRIu64 ", of %" PRIu64 ".",
                       "xyzw"[axis], box -> size[axis], origin[axis], limit);
    }
  }
  return ZEST_OK;
}

zest_status zest_select_box(zest_stream *stream, const zest_plan *field, const zest_field *shape,
                            const uint64_t origin[4], zest_selection *chosen) {
  ZEST_TRY(zest_plan_shape(stream, shape, &chosen->plan));
  ZEST_TRY(zest_place_box(stream, field, &chosen->plan, origin, &chosen->box));
  chosen->plan.params = field->params;
  chosen->plan.coding = field->coding;
  return ZEST_OK;
}

zest_block_run zest_box_blocks(const zest_box *box) {
  uint64_t first = 0;
  uint64_t last = 0;
  for (unsigned axis = 4; axis-- > 0;) {
    uint64_t along = zest_blocks_along(box->field_size[axis]);
    first = first * along + box->origin[axis] / 4;
    last = last * along + (box->origin[axis] + box->size[axis] - 1) / 4;
  }
  return (zest_block_run){first, last + 1};
}

zest_status zest_check_consecutive(zest_stream *stream, const zest_box *box) {
  for (unsigned axis = 0; axis < 4; axis++) {
    uint64_t end = box->origin[axis] + box->size[axis];
    if (box->origin[axis] % 4 || (end % 4 && end != box->field_size[axis])) {
      return ZEST_FAIL(
          stream, ZEST_ERROR_ARGUMENT,
          "A slab or piece starts and ends at multiples of 4, or at the field's edge; along "
          "%c this one runs from %" PRIu64 " to %" PRIu64 ".",
          "xyzw"[axis], box -> origin[axis], end);
    }
  }
  zest_block_run blocks = zest_box_blocks(box);
  if (blocks.end - blocks.first != zest_block_count(box->size)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The blocks of this slab or piece are not consecutive in the stream: cut the "
                     "field along its slowest axis.");
  }
  return ZEST_OK;
}

uint64_t zest_span_length(const zest_box *box) {
  uint64_t length = box->size[0];
  for (unsigned axis = 1; axis < 4 && box->size[axis - 1] == box->field_size[axis - 1]; axis++) {
    length *= box->size[axis];
  }
  return length;
}

uint64_t zest_place_in_field(const zest_box *box, uint64_t place) {
  uint64_t in_field = 0;
  uint64_t stride = 1;
  for (unsigned axis = 0; axis < 4; axis++) {
    in_field += (box->origin[axis] + place % box->size[axis]) * stride;
    place /= box->size[axis];
    stride *= box->field_size[axis];
  }
  return in_field;
}

static void resize(zest_selection *box, unsigned axis, uint64_t size) {
  zest_plan *plan = &box->plan;
  plan->values = plan->values / plan->view.size[axis] * size;
  plan->view.size[axis] = box->box.size[axis] = size;
  plan->blocks = zest_block_count(plan->view.size);
}

bool zest_halve(zest_selection *box, zest_selection *second_half) {
  for (unsigned axis = box->plan.coding.dims; axis-- > 0;) {
    uint64_t blocks = zest_blocks_touched_along(&box->box, axis);
    if (blocks > 1) {
      uint64_t half = blocks / 2 * 4 - box->box.origin[axis] % 4;
      zest_view *view = &second_half->plan.view;
      *second_half = *box;
      second_half->box.origin[axis] += half;
      int64_t offset = (int64_t)half * view->stride[axis] * (box->plan.coding.width / 8);
      view->data = view->data ? (uint8_t *)view->data + offset : NULL;
      resize(second_half, axis, box->box.size[axis] - half);
      resize(box, axis, half);
      return true;
    }
  }
  return false;
}
