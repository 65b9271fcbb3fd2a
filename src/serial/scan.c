/* The range of a view's values. */
#include <string.h>

#include "codec/plain_block.h"
#include "serial/block_runs.h"

/* Starting and ending a scan costs more than copying a line below the shortest. */
enum { LONGEST_RUN = 1 << 24, SHORTEST_RUN = 256, GATHERED_VALUES = 2048 };

/* The same values, with axes joined where they continue the first. */
static zest_view flatten(const zest_view *view) {
  zest_view flat = *view;
  for (unsigned axis = 1; axis < 4; axis++) {
    if ((uint64_t)flat.stride[axis] == flat.size[0] * (uint64_t)flat.stride[0]) {
      flat.size[0] *= flat.size[axis];
      flat.size[axis] = 1;
    }
  }
  return flat;
}

static const uint8_t *value_at(const zest_view *view, uint64_t value, int64_t bytes) {
  int64_t offset = 0;
  for (unsigned axis = 0; axis < 4 && value; axis++) {
    offset += (int64_t)(value % view->size[axis]) * view->stride[axis];
    value /= view->size[axis];
  }
  return (const uint8_t *)view->data + offset * bytes;
}

static void gather(uint8_t *to, const uint8_t *from, int64_t count, int64_t stride, int64_t bytes) {
  if (stride == 1) {
    memcpy(to, from, (size_t)(count * bytes));
    return;
  }
  for (int64_t i = 0; i < count; i++) {
    if (bytes == 4) {
      memcpy(to + 4 * i, from + 4 * i * stride, 4);
    } else {
      memcpy(to + 8 * i, from + 8 * i * stride, 8);
    }
  }
}

void zest_scan_values(const zest_engine *engine, const zest_coding *coding, const zest_view *view,
                      uint64_t first, uint64_t end, zest_extremes *found) {
  const zest_lanes *lanes = zest_lanes_for(engine, coding);
  zest_view flat = flatten(view);
  bool in_place = flat.stride[0] == 1 && flat.size[0] >= SHORTEST_RUN;
  uint64_t gathered[GATHERED_VALUES], held = 0, bytes = coding->width / 8;
  while (first < end) {
    uint64_t left_along_x = zest_min(flat.size[0] - first % flat.size[0], end - first);
    uint64_t run = zest_min(left_along_x, in_place ? LONGEST_RUN : GATHERED_VALUES - held);
    const uint8_t *values = value_at(&flat, first, (int64_t)bytes);
    first += run;
    if (in_place) {
      lanes->scan(coding, values, run, found);
      continue;
    }
    gather((uint8_t *)gathered + held * bytes, values, (int64_t)run, flat.stride[0],
           (int64_t)bytes);
    held += run;
    if (held == GATHERED_VALUES || first == end) {
      lanes->scan(coding, gathered, held, found);
      held = 0;
    }
  }
}

static double value_of(const zest_coding *coding, int64_t key) {
  return coding->floating
             ? zest_plain_real(zest_ordered_bits((uint64_t)key, coding->width), coding->width)
             : (double)key;
}

zest_range zest_range_of(const zest_coding *coding, const zest_extremes *found) {
  zest_range range = {.missing = found->missing};
  if (found->least <= found->most) {
    range.min = value_of(coding, found->least);
    range.max = value_of(coding, found->most);
  }
  return range;
}
