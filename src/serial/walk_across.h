/* Finds the lengths of the next few thousand blocks of a stream with no index, across lanes.
 *
 * Each lane takes a stretch of the stream, and guesses where a block starts in it: at a header like
 * those seen lately, whose block is followed by another such header. A lane's blocks are used only
 * from a start that the true blocks before have led to, so a wrong guess costs nothing but time. */
#ifndef ZEST_SERIAL_WALK_ACROSS_H
#define ZEST_SERIAL_WALK_ACROSS_H

#include "serial/block_stream.h"

enum { ZEST_WALK_ROUNDS = 160, ZEST_WALKED_BLOCKS = ZEST_WALK_ROUNDS * ZEST_BUNDLE_BLOCKS };

/* What the last blocks that were walked were like. */
typedef struct zest_block_habits {
  uint32_t mean_bits;  /* 0 if that is not known */
  bool exponents[256]; /* that occurred, by their low bits */
} zest_block_habits;

typedef struct zest_walk_across {
  uint64_t next_block; /* at which there is something to do */
  uint64_t pause;      /* blocks to leave alone after the next failure */
  zest_block_habits habits;
  uint16_t lengths[ZEST_WALKED_BLOCKS];
} zest_walk_across;

void zest_walk_across_open(zest_walk_across *walk, const zest_block_stream *stream);

/* Call this before each bundle of whole size, up to block `end`. It lends the stream the lengths
 * that it finds, and takes them back when they are used up. */
void zest_walk_across_step(zest_walk_across *walk, zest_block_stream *stream, uint64_t end);

/* Takes back lengths that an error has left unused. */
void zest_walk_across_close(const zest_walk_across *walk, zest_block_stream *stream);

#endif
