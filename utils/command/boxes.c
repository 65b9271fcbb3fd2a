#include "command/boxes.h"

/* Enough work for many cores. Larger slabs only cost page faults and cache misses. */
enum { PREFERRED_SLAB_BYTES = 32 << 20 };

static uint64_t tiles_along(const tiling *tiles, unsigned axis) {
  return divide_up(tiles->whole.size[axis], tiles->tile.size[axis]);
}

tiling tile_array(const zest_array *whole, const zest_array *tile) {
  tiling tiles = {*whole, *tile, 1};
  for (unsigned axis = 0; axis < whole->dims; axis++) {
    tiles.tile.size[axis] = larger(1, smaller(tile->size[axis], whole->size[axis]));
    tiles.count *= tiles_along(&tiles, axis);
  }
  return tiles;
}

box tile_at(const tiling *tiles, uint64_t number) {
  box part = {.shape = tiles->tile};
  for (unsigned axis = 0; axis < part.shape.dims; axis++) {
    part.origin[axis] = number % tiles_along(tiles, axis) * tiles->tile.size[axis];
    part.shape.size[axis] =
        smaller(part.shape.size[axis], tiles->whole.size[axis] - part.origin[axis]);
    number /= tiles_along(tiles, axis);
  }
  return part;
}

static uint64_t block_side(const zest_array *array, unsigned axis) {
  return is_separate(array, axis) ? 1 : 4;
}

static uint64_t blocks_along(const zest_array *array, unsigned axis) {
  return divide_up(larger(array->size[axis], 1), block_side(array, axis));
}

static unsigned slowest_coded_axis(const zest_array *array) {
  unsigned slowest = 0;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    slowest = is_separate(array, axis) ? slowest : axis;
  }
  return slowest;
}

/* The stream then takes a whole layer of one component before it turns to the next. */
static bool has_interleaved_parts(const zest_array *array) {
  bool interleaved = part_count(array->type) > 1;
  for (unsigned axis = 0; axis < slowest_coded_axis(array); axis++) {
    interleaved |= is_separate(array, axis) && array->size[axis] > 1;
  }
  return interleaved;
}

tiling plan_slabs(const zest_array *whole, uint64_t block_bytes, uint64_t limit) {
  uint64_t preferred = smaller(limit, PREFERRED_SLAB_BYTES);
  uint64_t layer_limit = has_interleaved_parts(whole) ? UINT64_MAX : limit;
  unsigned cut = 0;
  uint64_t layer_bytes = block_bytes; /* of one block's thickness along `cut` */
  while (cut + 1 < whole->dims &&
         blocks_along(whole, cut) <=
             (cut < slowest_coded_axis(whole) ? layer_limit : preferred) / layer_bytes) {
    layer_bytes *= blocks_along(whole, cut++);
  }
  /* A power of two, so that slabs tend to start where entries of an index do. */
  uint64_t layers = 1;
  while (2 * layers <= preferred / layer_bytes) {
    layers *= 2;
  }
  zest_array slab = *whole;
  for (unsigned axis = cut; axis < whole->dims; axis++) {
    slab.size[axis] = block_side(whole, axis) * (axis == cut ? layers : 1);
  }
  return tile_array(whole, &slab);
}

uint64_t run_length(const zest_array *whole, const box *part) {
  const uint64_t *size = part->shape.size;
  uint64_t length = 1;
  for (unsigned axis = 0; axis < whole->dims && (!axis || size[axis - 1] == whole->size[axis - 1]);
       axis++) {
    length *= size[axis];
  }
  return length;
}

bool tiles_are_in_order(const tiling *tiles) {
  if (!tiles->count) {
    return true;
  }
  box first = tile_at(tiles, 0);
  return run_length(&tiles->whole, &first) == array_values(&first.shape);
}

uint64_t place_in_array(const zest_array *whole, const box *part, uint64_t place) {
  uint64_t in_array = 0;
  uint64_t stride = 1;
  for (unsigned axis = 0; axis < whole->dims; axis++) {
    in_array += (part->origin[axis] + place % part->shape.size[axis]) * stride;
    place /= part->shape.size[axis];
    stride *= whole->size[axis];
  }
  return in_array;
}
