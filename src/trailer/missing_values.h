/* Moves missing values between an array, in any memory, and a list of its whole field. */
#ifndef ZEST_TRAILER_MISSING_VALUES_H
#define ZEST_TRAILER_MISSING_VALUES_H

#include "core/box.h"
#include "trailer/missing_runs.h"

/* Scans the data of a plan that keeps missing values, and drops that from the plan if none is. The
 * same scan serves a plan that awaits its magnitude. */
zest_status zest_look_for_missing(zest_stream *stream, zest_plan *plan);

/* In both, the plan's view is `box` of the list's field. The builder is a new one. A list to
 * restore is in host memory, or in that of the view. */
zest_status zest_find_missing(zest_stream *stream, const zest_plan *plan, const zest_box *box,
                              zest_runs_builder *builder);
zest_status zest_restore_missing(zest_stream *stream, const zest_plan *plan, const zest_box *box,
                                 const zest_missing_runs *missing);

static inline zest_status zest_fail_for_runs(zest_stream *stream) {
  return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT, "The trailer's list of missing values is damaged.");
}

#endif
