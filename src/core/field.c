/* Fields: their constructors, and the checks on their shape. */
#include "core/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static zest_field make_field(zest_type type, uint32_t dims, size_t nx, size_t ny, size_t nz,
                             size_t nw) {
  return (zest_field){.type = type, .dims = dims, .size = {nx, ny, nz, nw}};
}

zest_field zest_field_1d(zest_type type, size_t nx) { return make_field(type, 1, nx, 1, 1, 1); }

zest_field zest_field_2d(zest_type type, size_t nx, size_t ny) {
  return make_field(type, 2, nx, ny, 1, 1);
}

zest_field zest_field_3d(zest_type type, size_t nx, size_t ny, size_t nz) {
  return make_field(type, 3, nx, ny, nz, 1);
}

zest_field zest_field_4d(zest_type type, size_t nx, size_t ny, size_t nz, size_t nw) {
  return make_field(type, 4, nx, ny, nz, nw);
}

zest_field_text zest_describe_field(const zest_plan *plan) {
  zest_field_text made;
  size_t length = 0;
  for (unsigned axis = 0; axis < plan->coding.dims; axis++) {
    length += snprintf(made.text + length, sizeof made.text - length, "%s%" PRIu64, axis ? "x" : "",
                       plan->view.size[axis]);
  }
  snprintf(made.text + length, sizeof made.text - length, " %s", zest_type_name(plan->type));
  return made;
}

/* Adds an axis to the plan, and its extent in elements to `span`. False on overflow. */
static bool add_axis(const zest_field *field, unsigned axis, zest_plan *plan, uint64_t *span) {
  uint64_t most = plan->coding.width == 32 ? INT64_MAX / 4 : INT64_MAX / 8;
  uint64_t size = field->size[axis];
  int64_t stride = field->stride[axis] ? field->stride[axis] : (int64_t)plan->values;
  uint64_t step = stride < 0 ? -(uint64_t)stride : (uint64_t)stride;
  uint64_t extent;
  plan->view.size[axis] = size;
  /* The stride of an axis of one value is never used, so it must not hide a contiguous array. */
  plan->view.stride[axis] = size > 1 ? stride : (int64_t)plan->values;
  if (__builtin_mul_overflow(plan->values, size, &plan->values) ||
      __builtin_mul_overflow(step, size - 1, &extent) ||
      __builtin_add_overflow(*span, extent, span)) {
    return false;
  }
  return plan->values <= most && *span <= most;
}

zest_status zest_plan_shape(zest_stream *stream, const zest_field *field, zest_plan *plan) {
  if (!field) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The argument `field` is NULL.");
  }
  ZEST_TRY(zest_check_type(stream, field->type));
  if (!zest_is_zfp_type(field->type)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "This call takes int32, int64, float or double; %s needs a zest_array.",
                     zest_type_name(field->type));
  }
  if (field->dims < 1 || field->dims > 4) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "A field has 1 to 4 dimensions, not %u.",
                     field->dims);
  }
  ZEST_TRY(zest_check_reserved(stream, field->reserved, sizeof field->reserved, "zest_field"));
  plan->type = field->type;
  plan->warnings = 0;
  plan->is_fitted = plan->awaits_magnitude = false;
  plan->coding =
      (zest_coding){.width = field->type == ZEST_INT32 || field->type == ZEST_FLOAT ? 32 : 64,
                    .dims = field->dims,
                    .floating = field->type == ZEST_FLOAT || field->type == ZEST_DOUBLE};
  plan->view.data = NULL;
  plan->view.in_place = NULL;
  plan->values = 1;
  uint64_t span = 1;
  for (unsigned axis = 0; axis < 4; axis++) {
    if (axis >= field->dims) {
      plan->view.size[axis] = 1;
      plan->view.stride[axis] = (int64_t)plan->values;
    } else if (!field->size[axis]) {
      return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The field is empty: its %c axis has length 0.",
                       "xyzw"[axis]);
    } else if (!add_axis(field, axis, plan, &span)) {
      return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                       "The field's sizes or strides are too large: it would span 2^63 bytes.");
    }
  }
  plan->blocks = zest_block_count(plan->view.size);
  return ZEST_OK;
}

zest_field zest_field_of_plan(const zest_plan *plan) {
  zest_field field = {.type = plan->type, .dims = plan->coding.dims};
  memcpy(field.size, plan->view.size, sizeof field.size);
  memcpy(field.stride, plan->view.stride, sizeof field.stride);
  return field;
}

size_t zest_field_bytes(const zest_field *field) {
  zest_plan plan;
  return zest_plan_shape(NULL, field, &plan) == ZEST_OK ? plan.values * (plan.coding.width / 8) : 0;
}
