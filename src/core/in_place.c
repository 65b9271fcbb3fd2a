#include "core/in_place.h"

#include "core/dispatch.h"

/* False unless each of these axes continues the one before. */
static bool join_axes(const zest_axis *axis, const zest_axis *end, int64_t *stride) {
  int64_t next = 0;
  for (*stride = 0; axis < end; axis++) {
    if (axis->size == 1) {
      continue;
    }
    if (*stride && axis->stride != next) {
      return false;
    }
    *stride = *stride ? *stride : axis->stride;
    next = axis->stride * (int64_t)axis->size;
  }
  return true;
}

bool zest_view_in_place(const zest_stream *stream, const zest_array_plan *plan,
                        const zest_array *array, const void *data, zest_in_place *how,
                        zest_plan *stack) {
  int64_t bytes = (int64_t)zest_type_size(zest_real_type(array->type));
  if (!zest_codes_in_place(&stack->coding) || plan->widening.kind > ZEST_WIDEN_BFLOAT16 ||
      plan->widening.has_fill || !zest_array_values(array) || stack->blocks > INT32_MAX ||
      (uintptr_t)data % bytes || !zest_on_device(stream, data)) {
    return false;
  }
  zest_stacking whole = zest_stack_box(plan, array, NULL, data);
  const zest_axis *outer = whole.separate + whole.inner_axes;
  int64_t inner_stride;
  int64_t outer_stride;
  if (!join_axes(whole.separate, outer, &inner_stride) ||
      !join_axes(outer, whole.separate + whole.separate_axes, &outer_stride)) {
    return false;
  }
  *how = (zest_in_place){plan->widening.kind, whole.coded[whole.dims - 1].size,
                         whole.parts > 1 ? whole.inner : 0, inner_stride / bytes,
                         outer_stride / bytes};
  stack->view.data = whole.data;
  stack->view.in_place = how;
  for (unsigned axis = 0; axis < whole.dims; axis++) {
    stack->view.stride[axis] = whole.coded[axis].stride / bytes;
  }
  return true;
}
