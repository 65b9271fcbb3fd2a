/* The process's memory of chunks that were decoded while part of them was still unwritten.
 *
 * To write more of a chunk, a store decodes it, changes the values and has them encoded, with no
 * word that the two calls belong together. Coding decoded values again would add to their errors,
 * so the encoder looks here for the bytes that they came from. */
#ifndef ZEST_STORAGE_UNFINISHED_H
#define ZEST_STORAGE_UNFINISHED_H

#include "frame.h"

/* Keeps a copy of the frame, if its parts leave room for more. `values` are what it decodes to. */
zest_status zest_remember_frame(zest_chunk_coder *coder, const zest_frame *frame,
                                const void *values);

/* A chunk also agrees with its own earlier states, and perhaps with a few of another's values, so
 * the frame with the most bytes comes first. */
typedef struct zest_memo_rank {
  size_t bytes;
  uint64_t number;
} zest_memo_rank;

/* Gives the best frame of the coder's settings, below `*limit`, that `values` may have come from,
 * and lowers the limit to it. `*parts` holds the frame's parts and is the caller's to free; it is
 * NULL if there is no such frame. */
zest_status zest_recall_frame(zest_chunk_coder *coder, const zest_array *chunk, const void *values,
                              zest_memo_rank *limit, zest_frame *frame, void **parts);

#endif
