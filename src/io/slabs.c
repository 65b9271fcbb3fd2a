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

zest_status zest_for_each_part(const zest_selection *slab, zest_part_task *task, void *shared) {
  zest_selection first = *slab;
  zest_selection second;
  if (zest_most_bits(&slab->plan) / 8 <= ZEST_WINDOW_BYTES || !zest_halve(&first, &second)) {
    return task(shared, slab);
  }
  ZEST_TRY(zest_for_each_part(&first, task, shared));
  return zest_for_each_part(&second, task, shared);
}
