#include "io/slabs.h"

#include "core/dispatch.h"

zest_status zest_select_slab(zest_stream *stream, const zest_plan *field, uint64_t first,
                             const zest_field *shape, const void *data, zest_selection *slab) {
  ZEST_REQUIRE(stream, shape);
  if (first == field->blocks) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The field, %s, has no more slabs.",
                     zest_describe_field(field).text);
  }
  uint64_t origin[4];
  for (unsigned axis = 0; axis < 4; axis++) {
    uint64_t along = zest_blocks_along(field->view.size[axis]);
    origin[axis] = 4 * (first % along);
    first /= along;
  }
  ZEST_TRY(zest_select_box(stream, field, shape, origin, slab));
  ZEST_TRY(zest_check_consecutive(stream, &slab->box));
  return zest_plan_data(stream, data, &slab->plan);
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
      view->data =
          (uint8_t *)view->data + (int64_t)half * view->stride[axis] * (box->plan.coding.width / 8);
      resize(second_half, axis, box->box.size[axis] - half);
      resize(box, axis, half);
      return true;
    }
  }
  return false;
}

zest_status zest_for_each_part(const zest_selection *slab, zest_part_task *task, void *shared) {
  zest_selection first = *slab;
  zest_selection second;
  if (zest_most_bits(&slab->plan) / 8 <= ZEST_WINDOW_BYTES || !zest_halve(&first, &second)) {
    return task(shared, slab);
  }
  ZEST_TRY(zest_for_each_part(&first, task, shared));
  return zest_for_each_part(&second, task, shared);
}
