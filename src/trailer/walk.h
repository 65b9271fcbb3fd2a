/* Passes a stream's blocks in order, where no index says how many bytes they take. */
#ifndef ZEST_TRAILER_WALK_H
#define ZEST_TRAILER_WALK_H

#include "trailer/reading.h"

/* A file's window never needs to hold more than this, unless one block does. */
enum { ZEST_WINDOW_BYTES = 64 << 20 };

typedef struct zest_position {
  uint64_t block; /* the next one */
  uint64_t bit;
  uint64_t recent_block_bits; /* the mean of the latest blocks; 0 at first */
} zest_position;

static inline zest_position zest_first_position(const zest_reading *reading) {
  return (zest_position){.bit = reading->header_bits};
}

/* Passes the plan's number of blocks: decodes them if it has data, and otherwise adds their lengths
 * to `lengths`. */
zest_status zest_pass_blocks(zest_reading *reading, const zest_plan *plan,
                             zest_unit_lengths lengths, zest_position *at);

/* Walks the whole of a variable-rate stream that is not a pipe's, and reaches its end. `unit_bits`,
 * zeros for the lengths of all units, may be NULL. */
zest_status zest_walk_reading(zest_reading *reading, uint32_t *unit_bits);

/* As zest_load_index, but a variable-rate stream that has none is walked to make one. */
zest_status zest_provide_index(zest_reading *reading, const zest_index **index);

#endif
