#include "command/boxes.h"

/* Enough work for many cores. Larger slabs only cost page faults and cache misses. */
enum { PREFERRED_SLAB_BYTES = 32 << 20 };

static uint64_t tiles_along(const tiling *tiles, unsigned axis) {
  return divide_up(tiles->whole.size[axis], tiles->tile.size[axis]);
}

tiling tile_field(const zest_field *whole, const zest_field *tile) {
  tiling tiles = {*whole, *tile, 1};
  for (unsigned axis = 0; axis < whole->dims; axis++) {
    tiles.tile.size[axis] = smaller(tile->size[axis], whole->size[axis]);
    tiles.count *= tiles_along(&tiles, axis);
  }
  return tiles;
}

box tile_at(const tiling *tiles, uint64_t number) {
  box part = {.field = tiles->tile};
  for (unsigned axis = 0; axis < part.field.dims; axis++) {
    part.origin[axis] = number % tiles_along(tiles, axis) * tiles->tile.size[axis];
    part.field.size[axis] =
        smaller(part.field.size[axis], tiles->whole.size[axis] - part.origin[axis]);
    number /= tiles_along(tiles, axis);
  }
  return part;
}

static uint64_t blocks_along(const zest_field *field, unsigned axis) {
  return divide_up(axis_size(field, axis), 4);
}

uint64_t block_count(const zest_field *field) {
  return blocks_along(field, 0) * blocks_along(field, 1) * blocks_along(field, 2) *
         blocks_along(field, 3);
}

tiling plan_slabs(const zest_field *whole, uint64_t block_bytes, uint64_t limit) {
  zest_field slab = *whole;
  unsigned cut = 0;
  uint64_t layer_bytes = block_bytes; /* of one block's thickness along `cut` */
  while (cut + 1 < whole->dims && blocks_along(whole, cut) <= limit / layer_bytes) {
    layer_bytes *= blocks_along(whole, cut++);
  }
  /* A power of two, so that slabs tend to start where entries of an index do. */
  uint64_t layers = 1;
  while (2 * layers * layer_bytes <= smaller(limit, PREFERRED_SLAB_BYTES)) {
    layers *= 2;
  }
  for (unsigned axis = cut; axis < whole->dims; axis++) {
    slab.size[axis] = axis == cut ? 4 * layers : 4;
  }
  return tile_field(whole, &slab);
}

uint64_t run_length(const zest_field *whole, const box *part) {
  const uint64_t *size = part->field.size;
  uint64_t length = size[0];
  for (unsigned axis = 1; axis < whole->dims && size[axis - 1] == whole->size[axis - 1]; axis++) {
    length *= size[axis];
  }
  return length;
}

bool tiles_are_in_order(const tiling *tiles) {
  box first = tile_at(tiles, 0);
  return run_length(&tiles->whole, &first) == value_count(&first.field);
}

uint64_t place_in_array(const zest_field *whole, const box *part, uint64_t place) {
  uint64_t in_array = 0;
  uint64_t stride = 1;
  for (unsigned axis = 0; axis < whole->dims; axis++) {
    in_array += (part->origin[axis] + place % part->field.size[axis]) * stride;
    place /= part->field.size[axis];
    stride *= whole->size[axis];
  }
  return in_array;
}
