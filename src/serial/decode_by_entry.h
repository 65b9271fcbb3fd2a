/* Decodes with one entry of the index in each lane. Only an entry's first block has a
 * known start, so a bundle takes the first block of every entry, the next bundle the second, and so
 * on. */
#ifndef ZEST_SERIAL_DECODE_BY_ENTRY_H
#define ZEST_SERIAL_DECODE_BY_ENTRY_H

#include "serial/block_cursor.h"
#include "serial/block_stream.h"

/* In 3D, entries of one block need none of this, and long ones jump about too much in memory. */
static inline bool zest_entries_suit_lanes(const zest_block_stream *stream) {
  unsigned shift = stream->index ? stream->index->entry_shift : 0;
  return stream->across && shift && (stream->coding->dims < 3 || shift <= 2);
}

/* Decodes up to `blocks` consecutive blocks at `stream` and `cursor`, and gives their number in
 * `done`. It leaves both where they are if the lanes would be no faster, or if anything is amiss.
 */
zest_status zest_decode_entries(const zest_lanes *lanes, zest_block_stream *stream,
                                zest_block_cursor *cursor, zest_bundle *bundle, uint64_t blocks,
                                uint64_t *done);

#endif
