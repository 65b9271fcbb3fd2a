#include "bench/ghosts.h"

#include "common/names.h"

#include <string.h>

layout lay_out(const zest_field *field, bool ghosts) {
  if (!ghosts) {
    return (layout){*field, 0, zest_field_bytes(field)};
  }
  size_t width = zest_type_size(field->type);
  layout array = {*field, 0, width};
  for (unsigned axis = 0; axis < field->dims; axis++) {
    array.field.stride[axis] = (int64_t)(array.bytes / width);
    array.origin += array.bytes;
    array.bytes *= field->size[axis] + 2;
  }
  return array;
}

/* The field's line that this line of the array holds, or -1. */
static int64_t inner_line(const zest_field *field, uint64_t line) {
  uint64_t inner = 0;
  uint64_t stride = 1;
  for (unsigned axis = 1; axis < field->dims; axis++) {
    uint64_t size = field->size[axis];
    uint64_t place = line % (size + 2);
    if (place == 0 || place > size) {
      return -1;
    }
    inner += (place - 1) * stride;
    stride *= size;
    line /= size + 2;
  }
  return (int64_t)inner;
}

void *spread_values(const zest_field *field, const void *values, buffer *array) {
  size_t width = zest_type_size(field->type);
  size_t inner_bytes = field->size[0] * width;
  size_t line_bytes = inner_bytes + 2 * width;
  size_t bytes = lay_out(field, true).bytes;
  char *lines = buffer_reserve(array, bytes);
#pragma omp parallel for schedule(static) if (value_count(field) >= PARALLEL_VALUES)
  for (uint64_t line = 0; line < bytes / line_bytes; line++) {
    char *to = lines + line * line_bytes;
    int64_t inner = inner_line(field, line);
    if (inner < 0) {
      memset(to, SPOILED_BYTE, line_bytes);
    } else {
      memset(to, SPOILED_BYTE, width);
      memcpy(to + width, (const char *)values + (size_t)inner * inner_bytes, inner_bytes);
      memset(to + width + inner_bytes, SPOILED_BYTE, width);
    }
  }
  return lines;
}
