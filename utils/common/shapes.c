#include "common/shapes.h"

#include <string.h>

zest_array array_of_field(const zest_field *field) {
  zest_array array = {.type = field->type, .dims = field->dims};
  memcpy(array.size, field->size, sizeof field->size);
  memcpy(array.stride, field->stride, sizeof field->stride);
  return array;
}

zest_field field_of_array(const zest_array *array) {
  zest_field field = {.type = array->type, .dims = array->dims};
  memcpy(field.size, array->size, sizeof field.size);
  memcpy(field.stride, array->stride, sizeof field.stride);
  return field;
}

bool is_plain(const zest_array *array) {
  return is_field_type(array->type) && array->dims >= 1 && array->dims <= FIELD_AXES &&
         !array->separate && array_values(array) && !(array->layout & ZEST_LAYOUT_MASKED);
}

bool has_countable_bytes(const zest_array *array) {
  int64_t bytes = (int64_t)zest_type_size(array->type);
  for (unsigned axis = 0; axis < array->dims; axis++) {
    if (__builtin_mul_overflow(bytes, larger(array->size[axis], 1), &bytes)) {
      return false;
    }
  }
  return true;
}

uint64_t array_values(const zest_array *array) {
  uint64_t count = 1;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    count *= array->size[axis];
  }
  return count;
}

unsigned coded_axes(const zest_array *array) {
  return array->dims - (unsigned)__builtin_popcount(array->separate);
}

zest_array reversed(const zest_array *array) {
  zest_array mirror = *array;
  reverse_lengths(mirror.size, mirror.dims);
  mirror.separate = 0;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    mirror.separate = mirror.separate << 1 | is_separate(array, axis);
  }
  return mirror;
}

short_text array_text(const zest_array *array) {
  zest_array shown = as_shown(array);
  return lengths_text(shown.size, shown.dims, 'x');
}

zest_array without_unit_axes(const zest_array *array) {
  zest_array squeezed = {.type = array->type};
  for (unsigned axis = 0; axis < array->dims; axis++) {
    if (array->size[axis] != 1) {
      squeezed.size[squeezed.dims++] = array->size[axis];
    }
  }
  return squeezed;
}

bool same_lengths(const zest_array *a, const zest_array *b) {
  return a->dims == b->dims && memcmp(a->size, b->size, a->dims * sizeof a->size[0]) == 0;
}
