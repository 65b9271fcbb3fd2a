/* Cuts an array into boxes that fit in memory. */
#ifndef COMMAND_BOXES_H
#define COMMAND_BOXES_H

#include "common/shapes.h"

typedef struct box {
  uint64_t origin[ZEST_MAX_AXES];
  zest_array shape; /* its type and size */
} box;

/* Boxes of the tile's size, smaller at the far edges, taken x fastest. An empty array has none. */
typedef struct tiling {
  zest_array whole;
  zest_array tile;
  uint64_t count;
} tiling;

tiling tile_array(const zest_array *whole, const zest_array *tile);
box tile_at(const tiling *tiles, uint64_t number);

/* Slabs are tiles whose blocks follow each other in the stream. They are whole layers of blocks
 * unless one layer takes more than `limit` bytes, at `block_bytes` a block, and the library lets it
 * be cut. */
tiling plan_slabs(const zest_array *whole, uint64_t block_bytes, uint64_t limit);

/* Whether the tiles also follow each other in an array. */
bool tiles_are_in_order(const tiling *tiles);

/* A box lies in its array as runs of this many consecutive values. */
uint64_t run_length(const zest_array *whole, const box *part);

/* The place in the array of the box's value number `place`. */
uint64_t place_in_array(const zest_array *whole, const box *part, uint64_t place);

#endif
