#ifndef ZEST_STORAGE_DECODE_H
#define ZEST_STORAGE_DECODE_H

#include "frame.h"

/* Gives all of a frame's values, little-endian. */
zest_status zest_decode_frame(zest_chunk_coder *coder, const zest_frame *frame, void *data);

#endif
