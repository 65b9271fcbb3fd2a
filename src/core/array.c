/* An array's shape, and that of its stack. */
#include "core/array.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* The strata of parts that are one slice thick take four times the values. */
static const uint64_t most_bytes = INT64_MAX / 64;

zest_status zest_check_array(zest_stream *stream, const zest_array *array) {
  if (!array) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The argument `array` is NULL.");
  }
  ZEST_TRY(zest_check_type(stream, array->type));
  ZEST_TRY(zest_check_reserved(stream, array->reserved, sizeof array->reserved, "zest_array"));
  if (array->dims > ZEST_MAX_AXES) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT, "An array has at most %d axes, not %u.",
                     ZEST_MAX_AXES, array->dims);
  }
  uint64_t most = most_bytes / zest_type_size(array->type);
  uint64_t values = 1;
  uint64_t span = 1;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    uint64_t size = zest_max(array->size[axis], 1);
    int64_t stride = array->stride[axis];
    uint64_t step = stride < 0 ? -(uint64_t)stride : stride ? (uint64_t)stride : values;
    if (size > most / values || (size > 1 && step > (most - span) / (size - 1))) {
      return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                       "The array's sizes or strides are too large: it would span 2^57 bytes.");
    }
    values *= size;
    span += step * (size - 1);
  }
  return ZEST_OK;
}

uint64_t zest_array_values(const zest_array *array) {
  uint64_t values = 1;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    values *= array->size[axis];
  }
  return values;
}

static void complete_separate_axes(zest_array *array, bool drops_unit_axes) {
  unsigned coded = 0;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    if ((drops_unit_axes && array->size[axis] == 1) || coded == 4) {
      array->separate |= 1U << axis;
    }
    coded += !(array->separate >> axis & 1);
  }
}

static zest_field stack_of(const zest_array_plan *plan) {
  zest_field stack = {.dims = 1, .size = {1, 1, 1, 1}};
  if (zest_array_values(&plan->array)) {
    zest_stacking whole = zest_stack_box(plan, &plan->array, NULL, NULL);
    stack.dims = whole.dims;
    for (unsigned axis = 0; axis < whole.dims; axis++) {
      stack.size[axis] = whole.coded[axis].size;
    }
    if (whole.parts > 1) {
      stack.size[whole.dims - 1] = 4 * whole.strata * whole.parts;
    }
  }
  return stack;
}

zest_status zest_plan_array(zest_stream *stream, const zest_array *array, bool drops_unit_axes,
                            zest_array_plan *plan) {
  ZEST_TRY(zest_check_array(stream, array));
  if (array->separate >> array->dims) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The separate axes 0x%x include one that an array of %u axes lacks.",
                     array->separate, array->dims);
  }
  if (array->layout >= 2 * ZEST_LAYOUT_MASKED) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "There is no layout 0x%x.", array->layout);
  }
  *plan = (zest_array_plan){!zest_is_zfp_type(array->type) || array->separate || !array->dims ||
                                array->dims > 4 || !zest_array_values(array) ||
                                array->layout & ZEST_LAYOUT_MASKED,
                            .array = *array};
  if (plan->is_stacked) {
    complete_separate_axes(&plan->array, drops_unit_axes);
    plan->stack = stack_of(plan);
  }
  return ZEST_OK;
}

zest_field zest_field_of_array(const zest_array *array) {
  zest_field field = {.type = array->type, .dims = array->dims};
  memcpy(field.size, array->size, sizeof field.size);
  memcpy(field.stride, array->stride, sizeof field.stride);
  return field;
}

zest_array zest_array_of_field(const zest_field *field) {
  zest_array array = {.type = field->type, .dims = field->dims};
  for (unsigned axis = 0; axis < ZEST_MAX_AXES; axis++) {
    bool used = axis < zest_min(field->dims, 4);
    array.size[axis] = used ? field->size[axis] : 1;
    array.stride[axis] = used ? field->stride[axis] : 0;
  }
  return array;
}

zest_field_text zest_describe_array(const zest_array *array) {
  zest_field_text made;
  size_t length = 0;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    length += snprintf(made.text + length, sizeof made.text - length, "%s%" PRIu64, axis ? "x" : "",
                       array->size[axis]);
  }
  snprintf(made.text + length, sizeof made.text - length, "%s %s", length ? "" : "a single",
           zest_type_name(array->type));
  return made;
}

static void add_separate_axis(zest_stacking *made, zest_axis along) {
  made->separate[made->separate_axes++] = along;
  made->parts *= along.size;
}

static void add_coded_axis(zest_stacking *made, zest_axis along) {
  made->coded[made->dims++] = along;
  made->inner_axes = made->separate_axes;
  made->inner = made->parts;
  made->strata = zest_blocks_along(along.size);
}

zest_stacking zest_stack_box(const zest_array_plan *plan, const zest_array *box,
                             const uint64_t *origin, const void *data) {
  const zest_array *whole = &plan->array;
  int64_t bytes = (int64_t)zest_type_size(whole->type);
  zest_stacking made = {.data = (uint8_t *)data, .parts = 1};
  if (zest_real_type(whole->type) != whole->type) {
    add_separate_axis(&made, (zest_axis){2, 0, 2, bytes / 2});
  }
  if (whole->separate + 1 == 1U << whole->dims) { /* each value is a part */
    add_coded_axis(&made, (zest_axis){1, 0, 1, bytes});
  }
  int64_t contiguous = 1;
  for (unsigned axis = 0; axis < whole->dims; axis++) {
    uint64_t count = box->size[axis];
    zest_axis along = {whole->size[axis], origin ? origin[axis] : 0, count,
                       bytes * (box->stride[axis] && count > 1 ? box->stride[axis] : contiguous)};
    (whole->separate >> axis & 1 ? add_separate_axis : add_coded_axis)(&made, along);
    contiguous *= (int64_t)count;
  }
  return made;
}

uint64_t zest_own_places_below(const zest_stacking *whole, uint64_t place) {
  uint64_t slice_values = 1;
  for (unsigned axis = 0; axis + 1 < whole->dims; axis++) {
    slice_values *= whole->coded[axis].size;
  }
  uint64_t length = whole->coded[whole->dims - 1].size;
  zest_stratum at = zest_identify_stratum(whole, place / slice_values / 4);
  uint64_t thickness = zest_min(length - 4 * at.number, 4);
  uint64_t slices = (at.part / whole->inner * length + 4 * at.number) * whole->inner +
                    at.part % whole->inner * thickness;
  return slices * slice_values + zest_min(place % (4 * slice_values), thickness * slice_values);
}
