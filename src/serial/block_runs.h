/* The back end's jobs over a run of their blocks or values, on the calling thread. The serial
 * back end takes each job as one run; OpenMP cuts it into chunks. */
#ifndef ZEST_SERIAL_BLOCK_RUNS_H
#define ZEST_SERIAL_BLOCK_RUNS_H

#include "backend/backend.h"
#include "serial/block_stream.h"

/* Appends blocks [first, end) of the job's view to `output`, adds their lengths to the job's, and
 * returns warnings. */
uint32_t zest_encode_run(const zest_engine *engine, const zest_encode_job *job, uint64_t first,
                         uint64_t end, zest_output *output);

/* The number of blocks that the job's box touches. */
uint64_t zest_blocks_to_decode(const zest_decode_job *job);

/* Decodes blocks [first, end) of those. `stream` is placed at the first, or able to seek. */
zest_status zest_decode_run(const zest_engine *engine, const zest_decode_job *job, uint64_t first,
                            uint64_t end, zest_block_stream *stream);

/* Passes blocks up to `end`, adding their lengths to `lengths`. */
zest_status zest_walk_run(zest_block_stream *stream, uint64_t end,
                          const zest_unit_lengths *lengths);

static inline uint64_t zest_view_values(const zest_view *view) {
  return view->size[0] * view->size[1] * view->size[2] * view->size[3];
}

/* Adds values [first, end) of the view, in an order of its own, to `found`. */
void zest_scan_values(const zest_engine *engine, const zest_coding *coding, const zest_view *view,
                      uint64_t first, uint64_t end, zest_extremes *found);

zest_range zest_range_of(const zest_coding *coding, const zest_extremes *found);

#endif
