/* The shapes of arrays. x is the fastest axis, unless a comment says otherwise. */
#ifndef UTILS_SHAPES_H
#define UTILS_SHAPES_H

#include "common/names.h"

enum { FIELD_AXES = 4 };

zest_array array_of_field(const zest_field *field);

/* The array has at most FIELD_AXES. */
zest_field field_of_array(const zest_array *array);

/* Whether its stream is zfp's own. */
bool is_plain(const zest_array *array);

/* Whether its bytes, with 1 for each length of 0, can be counted in 63 bits. */
bool has_countable_bytes(const zest_array *array);

uint64_t array_values(const zest_array *array);

static inline uint64_t array_parts(const zest_array *array) {
  return array_values(array) * part_count(array->type);
}

static inline uint64_t array_bytes(const zest_array *array) {
  return array_values(array) * zest_type_size(array->type);
}

static inline bool is_separate(const zest_array *array, unsigned axis) {
  return array->separate >> axis & 1;
}

/* The axes that a block spans, once the library has completed `separate`. */
unsigned coded_axes(const zest_array *array);

/* Its axes in the opposite order, the separate ones too. */
zest_array reversed(const zest_array *array);

static inline bool has_fortran_order(const zest_array *array) {
  return array->layout & ZEST_LAYOUT_X_FIRST;
}

/* Between the order of storage and that of flags and messages, where x is always NumPy's last
 * axis. It is its own inverse. */
static inline zest_array as_shown(const zest_array *array) {
  return has_fortran_order(array) ? reversed(array) : *array;
}

/* "100x48x20", as shown. */
short_text array_text(const zest_array *array);

/* An array of one value is left with no axes. */
zest_array without_unit_axes(const zest_array *array);

bool same_lengths(const zest_array *a, const zest_array *b);

#endif
