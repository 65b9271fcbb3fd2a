#include "common/names.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const policy_names[] = {"serial", "omp", "cuda", "hip"};
const char *const type_codes[] = {"none", "i32", "i64", "f32", "f64"};
const char *const type_names[] = {"none", "int32", "int64", "float", "double"};

short_text short_format(const char *format, ...) {
  short_text result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

short_text shape_text(const zest_field *field) {
  short_text shape = short_format("%" PRIu64, field->size[0]);
  for (unsigned axis = 1; axis < field->dims; axis++) {
    shape = short_format("%sx%" PRIu64, shape.text, field->size[axis]);
  }
  return shape;
}

void reverse_axes(zest_field *field) {
  zest_field original = *field;
  for (unsigned axis = 0; axis < field->dims; axis++) {
    field->size[axis] = original.size[field->dims - 1 - axis];
  }
}

zest_field without_unit_axes(const zest_field *field) {
  zest_field squeezed = {.type = field->type};
  for (unsigned axis = 0; axis < field->dims; axis++) {
    if (field->size[axis] > 1) {
      squeezed.size[squeezed.dims++] = field->size[axis];
    }
  }
  return squeezed;
}

bool same_shape(const zest_field *a, const zest_field *b) {
  return a->dims == b->dims && memcmp(a->size, b->size, a->dims * sizeof a->size[0]) == 0;
}
