/* Decodes 1D and 2D with one entry of the index in each lane. Only an entry's first block has a
 * known start, so a batch takes the first block of every entry, the next batch the second, and so
 * on. */
#ifndef ZEST_SERIAL_ENTRIES_H
#define ZEST_SERIAL_ENTRIES_H

#include "serial/cursor.h"
#include "serial/reader.h"

/* Decodes up to `blocks` consecutive blocks at the reader and the cursor, and gives their number in
 * `done`. It leaves both where they are if the lanes do not suit, or if anything is amiss. */
zest_status zest_decode_entries(const zest_lanes *lanes, zest_reader *reader, zest_cursor *cursor,
                                zest_batch *batch, uint64_t blocks, uint64_t *done);

#endif
