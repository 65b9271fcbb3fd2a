/* Cuts a field into boxes that fit in memory. */
#ifndef COMMAND_BOXES_H
#define COMMAND_BOXES_H

#include "common/names.h"

typedef struct box {
  uint64_t origin[4];
  zest_field field; /* its type and size */
} box;

/* Boxes of the tile's size, smaller at the far edges, taken x fastest. */
typedef struct tiling {
  zest_field whole;
  zest_field tile;
  uint64_t count;
} tiling;

tiling tile_field(const zest_field *whole, const zest_field *tile);
box tile_at(const tiling *tiles, uint64_t number);

/* Slabs are tiles whose blocks follow each other in the stream. They are whole layers of blocks
 * unless one layer takes more than `limit` bytes, at `block_bytes` a block. */
tiling plan_slabs(const zest_field *whole, uint64_t block_bytes, uint64_t limit);

/* Whether the tiles also follow each other in an array. */
bool tiles_are_in_order(const tiling *tiles);

/* A box lies in its array as runs of this many consecutive values. */
uint64_t run_length(const zest_field *whole, const box *part);

/* The place in the array of the box's value number `place`. */
uint64_t place_in_array(const zest_field *whole, const box *part, uint64_t place);

uint64_t block_count(const zest_field *field);

static inline unsigned block_values(const zest_field *field) { return 1U << (2 * field->dims); }

#endif
