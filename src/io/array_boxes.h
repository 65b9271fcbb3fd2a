/* Places a caller's slab or region in its array, and among the strata of that array's stack. */
#ifndef ZEST_IO_ARRAY_BOXES_H
#define ZEST_IO_ARRAY_BOXES_H

#include "core/chunks.h"
#include "trailer/missing_runs.h"

/* Refuses a box of another kind than its array. `origin` may be NULL. */
zest_status zest_check_array_box(zest_stream *stream, const zest_array *whole,
                                 const zest_array *box, const uint64_t *origin);

/* Runs the task on the chunks of the checked slab that starts with this block of the stack. */
zest_status zest_run_on_slab(zest_stream *stream, const zest_array_plan *plan, uint64_t block,
                             const zest_array *slab, const void *data, zest_chunk_task *task,
                             void *shared);

/* The same for any checked box. Its chunks may have other values too. */
zest_status zest_run_on_region(zest_stream *stream, const zest_array_plan *plan,
                               const uint64_t *origin, const zest_array *box, void *data,
                               zest_chunk_task *task, void *shared);

/* Whether the stack repeats some of the array's values, so that its list overstates those missing.
 */
bool zest_repeats_values(const zest_array_plan *plan);

/* The values in a list of the stack's that are the array's own. */
uint64_t zest_count_own_missing(const zest_array_plan *plan, const zest_missing_runs *missing);

#endif
