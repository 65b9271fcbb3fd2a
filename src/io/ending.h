/* Ends a stream that is being written to a file. */
#ifndef ZEST_IO_ENDING_H
#define ZEST_IO_ENDING_H

#include "trailer/write.h"

/* Pads a stream of `bits` bits, whose bytes are in the file and in the trailer's hash, and adds the
 * trailer if it is wanted. Fills all of the summary but the warnings. */
zest_status zest_write_ending(zest_stream *stream, const zest_io *io, uint64_t bits,
                              zest_trailer *trailer, bool with_trailer, zest_summary *summary);

#endif
