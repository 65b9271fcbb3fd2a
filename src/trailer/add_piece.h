/* Adds pieces, in any order, to a trailer. */
#ifndef ZEST_TRAILER_ADD_PIECE_H
#define ZEST_TRAILER_ADD_PIECE_H

#include "trailer/trailer.h"

/* One piece's contribution, which takes effect whole or not at all. */
typedef struct zest_addition {
  zest_trailer *trailer;
  zest_block_run blocks;
  zest_unit_lengths lengths; /* for the back end to fill */
  uint32_t shared_bits[2];   /* what other pieces gave the first and the last unit */
  zest_runs_builder runs;    /* for the caller to fill */
} zest_addition;

/* Refuses blocks that the trailer already has. */
zest_status zest_check_new_blocks(zest_stream *stream, const zest_trailer *trailer,
                                  zest_block_run blocks);

/* After a successful beginning, the end keeps the piece if `status` is ZEST_OK, and returns it. */
zest_status zest_begin_addition(zest_stream *stream, zest_trailer *trailer, zest_block_run blocks,
                                zest_addition *piece);
zest_status zest_end_addition(zest_addition *piece, zest_status status);

#endif
