/* Visits the blocks that a view touches, x fastest, and presents each bundle of them as lines.
 * Whole blocks with x contiguous are used where they lie; a vector with any other block goes
 * through a copy. */
#ifndef ZEST_SERIAL_BLOCK_CURSOR_H
#define ZEST_SERIAL_BLOCK_CURSOR_H

#include "backend/backend.h"
#include "serial/common/bundle.h"

typedef struct zest_block_cursor {
  const zest_view *view;
  unsigned dims;
  unsigned value_bytes;
  unsigned lanes;
  unsigned lead[4];   /* places of the first block along each axis that lie before the view */
  uint64_t blocks[4]; /* along each axis */
  uint64_t place[4];  /* of the next block */
  uint64_t ahead[4];  /* of the next block to prefetch */
  uintptr_t step[4];  /* bytes between neighbouring values, modulo the address space */
  uintptr_t view_offsets[ZEST_MAX_LINES];
  uintptr_t copy_offsets[ZEST_MAX_LINES];

  unsigned count;  /* blocks in the bundle */
  uint32_t ragged; /* one bit for each of them that is not whole */
  zest_lines lines;
  uintptr_t origin[ZEST_BUNDLE_BLOCKS]; /* the corner in the view, for a block that is copied */
  _Alignas(ZEST_VECTOR_ALIGNMENT) uint8_t copies[ZEST_BUNDLE_BYTES];
} zest_block_cursor;

/* The blocks along one axis that `size` places from `origin` touch. */
static inline uint64_t zest_blocks_touched(uint64_t origin, uint64_t size) {
  return zest_blocks_along(origin % 4 + size);
}

/* Starts at block `first` of those touched. `origin` is the view's place in its field. */
void zest_block_cursor_open(zest_block_cursor *cursor, const zest_coding *coding,
                            const zest_view *view, const uint64_t origin[4], unsigned lanes,
                            uint64_t first);

static inline void zest_block_cursor_clear(zest_block_cursor *cursor) {
  cursor->count = 0;
  cursor->ragged = 0;
}

/* A strip is the blocks that differ only in x. */
static inline uint64_t zest_block_cursor_strip_left(const zest_block_cursor *cursor) {
  return cursor->blocks[0] - cursor->place[0];
}

/* Adds the next blocks to the bundle, or only the first of every 2^shift. */
void zest_block_cursor_add(zest_block_cursor *cursor, unsigned count);
void zest_block_cursor_add_spaced(zest_block_cursor *cursor, unsigned count, unsigned shift);

typedef struct zest_block_cursor_mark {
  uint64_t place[4];
} zest_block_cursor_mark;

static inline zest_block_cursor_mark zest_block_cursor_here(const zest_block_cursor *cursor) {
  return (zest_block_cursor_mark){
      {cursor->place[0], cursor->place[1], cursor->place[2], cursor->place[3]}};
}

/* Goes to the block that is `blocks` after the mark. */
void zest_block_cursor_return(zest_block_cursor *cursor, const zest_block_cursor_mark *mark,
                              uint64_t blocks);

/* Makes the bundle's lines ready for reading, completing blocks that overhang. */
void zest_block_cursor_gather(zest_block_cursor *cursor);

/* Makes them ready for writing, and afterwards moves what was written to the view. */
void zest_block_cursor_prepare(zest_block_cursor *cursor);
void zest_block_cursor_scatter(const zest_block_cursor *cursor);

#endif
