/* An array in host memory as places, counted x fastest, in parts that threads can share. */
#ifndef ZEST_TRAILER_VALUE_PARTS_H
#define ZEST_TRAILER_VALUE_PARTS_H

#include "core/plan.h"

enum { ZEST_MOST_VALUE_PARTS = 64, ZEST_FEWEST_PART_VALUES = 1 << 16 };

static inline uint64_t zest_value_parts(const zest_stream *stream, const zest_plan *plan) {
  uint64_t parts = zest_min(plan->values / ZEST_FEWEST_PART_VALUES, ZEST_MOST_VALUE_PARTS);
  return parts && stream->exec != ZEST_EXEC_SERIAL ? parts : 1;
}

/* The part after the last starts at the array's end. */
static inline uint64_t zest_part_start(const zest_plan *plan, uint64_t part, uint64_t parts) {
  return part < parts ? part * (plan->values / parts) : plan->values;
}

/* The first value of a line along x; lines are counted y fastest. */
static inline uint8_t *zest_line_start(const zest_plan *plan, uint64_t line) {
  const zest_view *view = &plan->view;
  int64_t offset = 0;
  for (unsigned axis = 1; axis < plan->coding.dims; axis++) {
    offset += (int64_t)(line % view->size[axis]) * view->stride[axis];
    line /= view->size[axis];
  }
  return (uint8_t *)view->data + offset * (plan->coding.width / 8);
}

#endif
