#ifndef ZEST_API_DECOMPRESS_H
#define ZEST_API_DECOMPRESS_H

#include "trailer/reading.h"

/* Decodes all the blocks of a stream in a buffer to the view of `plan`, which is otherwise the
 * reading's. It verifies any checksum, and leaves the missing values to the caller. */
zest_status zest_decode_reading(zest_reading *reading, const zest_plan *plan);

#endif
