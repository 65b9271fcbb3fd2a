#include "command/transpose.h"

#include "common/values.h"

#include <math.h>
#include <stdlib.h>

/* Grown from both ends of the axes, so that runs are long in both files. */
static tiling plan_tiles(const zest_field *whole, uint64_t limit) {
  if (zest_field_bytes(whole) <= limit) {
    return tile_field(whole, whole);
  }
  uint64_t side = (uint64_t)sqrt((double)limit / (double)zest_type_size(whole->type));
  zest_field tile = *whole;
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
  return tile_field(whole, &tile);
}

static box mirrored(box part) {
  box original = part;
  reverse_axes(&part.field);
  for (unsigned axis = 0; axis < part.field.dims; axis++) {
    part.origin[axis] = original.origin[part.field.dims - 1 - axis];
  }
  return part;
}

/* `from` holds the field with x slowest. */
static void transpose(const zest_field *field, const void *from, void *to) {
  uint64_t nx = field->size[0];
  uint64_t rows = value_count(field) / nx;
  bool narrow = zest_type_size(field->type) == sizeof(uint32_t);
#pragma omp parallel for schedule(static) if (rows * nx >= PARALLEL_VALUES)
  for (uint64_t source = 0; source < rows; source++) {
    uint64_t row = 0;
    uint64_t rest = source;
    for (unsigned axis = field->dims; --axis > 0; rest /= field->size[axis]) {
      row = row * field->size[axis] + rest % field->size[axis];
    }
    for (uint64_t x = 0; x < nx; x++) {
      if (narrow) {
        ((uint32_t *)to)[row * nx + x] = ((const uint32_t *)from)[x * rows + source];
      } else {
        ((uint64_t *)to)[row * nx + x] = ((const uint64_t *)from)[x * rows + source];
      }
    }
  }
}

void transpose_to_scratch(array_reader *array, uint64_t limit) {
  array_allow_seeking(array);
  tiling tiles = plan_tiles(&array->layout.field, limit);
  output scratch = output_scratch(tiles.count == 1);
  array_writer copy = {&scratch, {.field = tiles.whole}};
  void *from = resize_memory(NULL, zest_field_bytes(&tiles.tile));
  void *to = resize_memory(NULL, zest_field_bytes(&tiles.tile));
  reverse_axes(&array->layout.field);
  for (uint64_t number = 0; number < tiles.count; number++) {
    box part = tile_at(&tiles, number);
    box stored = mirrored(part);
    array_read(array, &stored, from);
    output_wait(&scratch);
    transpose(&part.field, from, to);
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
