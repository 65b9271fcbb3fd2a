#include "command/given_shape.h"

#include <inttypes.h>

void require_agreement(const options *chosen, const zest_array *stored, const char *name) {
  const zest_array *given = &chosen->given;
  zest_array shown = as_shown(stored);
  zest_array squeezed[] = {without_unit_axes(given), without_unit_axes(&shown)};
  if ((given->type && given->type != stored->type) ||
      (chosen->has_shape && !same_lengths(squeezed, squeezed + 1))) {
    fail("the header of %s says %s %s (x first), which is not what was given; it needs no type or "
         "shape",
         name, array_text(stored).text, type_names[stored->type]);
  }
}

zest_array as_given(const options *chosen, const zest_array *stored) {
  zest_array shown = chosen->has_shape && !chosen->region.dims ? chosen->given : as_shown(stored);
  shown.type = stored->type;
  shown.layout = stored->layout;
  shown.separate = 0;
  return as_shown(&shown);
}

zest_array with_separate_axes(const options *chosen, const zest_array *array) {
  zest_array shown = as_shown(array);
  int64_t dims = shown.dims;
  for (unsigned at = 0; at < chosen->separate.count; at++) {
    int64_t number = chosen->separate.axes[at];
    if (number < -dims || number >= dims) {
      fail("--separate: a %uD array has no axis %" PRId64 "; the first is 0, and the last -1",
           shown.dims, number);
    }
    unsigned axis = (unsigned)(number < 0 ? -1 - number : dims - 1 - number);
    if (is_separate(&shown, axis)) {
      fail("--separate names axis %u twice", shown.dims - 1 - axis);
    }
    shown.separate |= 1U << axis;
  }
  return as_shown(&shown);
}

unsigned list_separate_axes(const zest_array *array, uint64_t numbers[ZEST_MAX_AXES]) {
  zest_array shown = as_shown(array);
  unsigned count = 0;
  for (unsigned number = 0; number < shown.dims; number++) {
    if (is_separate(&shown, shown.dims - 1 - number)) {
      numbers[count++] = number;
    }
  }
  return count;
}

short_text separate_text(const zest_array *array) {
  uint64_t numbers[ZEST_MAX_AXES];
  return lengths_text(numbers, list_separate_axes(array, numbers), ',');
}

bool wants_header(const options *chosen, const zest_array *array) {
  return chosen->header || (!chosen->no_header && !is_plain(array));
}

bool expects_header(const options *chosen) {
  if (!chosen->given.type && !chosen->has_shape) {
    return !chosen->no_header;
  }
  /* Where the description is incomplete, a plain array's stands in. */
  zest_array described = chosen->has_shape ? chosen->given : (zest_array){.dims = 1, .size = {1}};
  described.type = chosen->given.type ? chosen->given.type : ZEST_FLOAT;
  described.separate = chosen->separate.count > 0;
  return wants_header(chosen, &described);
}
