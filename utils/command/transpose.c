#include "command/transpose.h"

#include "common/values.h"

#include <math.h>
#include <stdlib.h>

/* Grown from both ends of the axes, so that runs are long in both files. */
static tiling plan_tiles(const zest_array *whole, uint64_t limit) {
  if (array_bytes(whole) <= limit) {
    return tile_array(whole, whole);
  }
  uint64_t side = (uint64_t)sqrt((double)limit / (double)zest_type_size(whole->type));
  zest_array tile = *whole;
  uint64_t left = side;
  for (unsigned axis = 0; axis < whole->dims; axis++) {
    tile.size[axis] = larger(1, smaller(whole->size[axis], left));
    left /= tile.size[axis];
  }
  left = side;
  for (unsigned axis = whole->dims; axis-- > 0;) {
    uint64_t size = larger(1, smaller(whole->size[axis], left));
    tile.size[axis] = larger(tile.size[axis], size);
    left /= size;
  }
  return tile_array(whole, &tile);
}

static box mirrored(box part) {
  part.shape = reversed(&part.shape);
  reverse_lengths(part.origin, part.shape.dims);
  return part;
}

ALWAYS_INLINE void gather(size_t width, const char *from, uint64_t stride, char *to,
                          uint64_t count) {
  for (uint64_t at = 0; at < count; at++) {
    memcpy(to + at * width, from + at * stride * width, width);
  }
}

/* `from` holds the array with x slowest. */
static void transpose(const zest_array *shape, const char *from, char *to) {
  uint64_t nx = shape->size[0];
  uint64_t rows = array_values(shape) / nx;
  size_t width = zest_type_size(shape->type);
#pragma omp parallel for schedule(static) if (rows * nx >= PARALLEL_VALUES)
  for (uint64_t source = 0; source < rows; source++) {
    uint64_t row = 0;
    uint64_t rest = source;
    for (unsigned axis = shape->dims; --axis > 0; rest /= shape->size[axis]) {
      row = row * shape->size[axis] + rest % shape->size[axis];
    }
    const char *first = from + source * width;
    char *line = to + row * nx * width;
    if (width == sizeof(float)) {
      gather(sizeof(float), first, rows, line, nx);
    } else if (width == sizeof(double)) {
      gather(sizeof(double), first, rows, line, nx);
    } else {
      gather(width, first, rows, line, nx);
    }
  }
}

void transpose_to_scratch(array_reader *array, uint64_t limit) {
  array_allow_seeking(array);
  tiling tiles = plan_tiles(&array->layout.shape, limit);
  output scratch = output_scratch(tiles.count == 1);
  array_writer copy = {&scratch, {.shape = tiles.whole}};
  void *from = resize_memory(NULL, array_bytes(&tiles.tile));
  void *to = resize_memory(NULL, array_bytes(&tiles.tile));
  array->layout.shape = reversed(&tiles.whole);
  for (uint64_t number = 0; number < tiles.count; number++) {
    box part = tile_at(&tiles, number);
    box stored = mirrored(part);
    array_read(array, &stored, from);
    output_wait(&scratch);
    transpose(&part.shape, from, to);
    array_write(&copy, &part, to);
  }
  output_wait(&scratch);
  free(from);
  free(to);
  scratch.name = array->file.name;
  input_close(&array->file);
  array->file = output_take_back(&scratch);
  array->layout = copy.layout;
  array->has_x_slowest = false;
}
