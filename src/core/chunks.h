/* Passes an array's values through a workspace of bounded size, as boxes of its stack. */
#ifndef ZEST_CORE_CHUNKS_H
#define ZEST_CORE_CHUNKS_H

#include "core/array.h"

typedef struct zest_chunk {
  zest_conversion conversion; /* with the workspace; it widens */
  zest_field field;           /* as that is laid out */
} zest_chunk;

typedef zest_status zest_chunk_task(void *shared, const zest_chunk *chunk);

/* A box of an array in memory, and the workspace for it, which is in the same kind of memory. */
typedef struct zest_chunker {
  zest_stream *stream;
  zest_chunk chunk;
  zest_plan stack;
  uint64_t most_values;
  bool on_device;
  zest_chunk_task *task;
  void *shared;
} zest_chunker;

/* Checks that the caller's pointer can be an array's of this type. */
zest_status zest_check_array_data(zest_stream *stream, uint32_t type, const void *data);

/* The box is not empty. Close the chunker whether this fails or not, and before its stream
 * has another. */
zest_status zest_open_chunker(zest_stream *stream, const zest_array_plan *plan,
                              const zest_stacking *box, zest_chunk_task *task, void *shared,
                              zest_chunker *chunker);
void zest_close_chunker(zest_chunker *chunker);

/* Runs the task, in the stream's order, on the box's share of the stack's strata [first, end). */
zest_status zest_run_chunks(zest_chunker *chunker, uint64_t first, uint64_t end);

/* All three, for the whole array, which may be empty. */
zest_status zest_for_each_chunk(zest_stream *stream, const zest_array_plan *plan, const void *data,
                                zest_chunk_task *task, void *shared);

/* Fills the workspace, and plans a scan of it. */
zest_status zest_widen_for_scan(zest_stream *stream, const zest_chunk *chunk, zest_plan *plan);

/* An unsigned 8- or 16-bit zero is carried as -2^30, which no mode wipes, so the encoder cannot
 * tell that such values are too small. This raises for a filled workspace what it would have. */
zest_status zest_judge_unsigned(zest_stream *stream, const zest_chunk *chunk, uint32_t *raised);

#endif
