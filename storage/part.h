/* The stream of one part of a chunk: in the coder's mode, or lossless if that would do harm. */
#ifndef ZEST_STORAGE_PART_H
#define ZEST_STORAGE_PART_H

#include "frame.h"

/* Stores the frame with one more part, for a box of the chunk's little-endian values. */
zest_status zest_add_part(zest_chunk_coder *coder, const zest_frame *frame,
                          const zest_chunk_box *box, const void *data, void **bytes, size_t *size);

#endif
