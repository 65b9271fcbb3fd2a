/* Joins the missing values of a field's pieces into the one list that a trailer stores. The joined
 * text is never held: one pass measures it, and another writes it. */
#ifndef ZEST_TRAILER_JOIN_RUNS_H
#define ZEST_TRAILER_JOIN_RUNS_H

#include "trailer/missing_runs.h"

/* Leaves the counts and the directory in `joined`, a new builder. Its text goes to `text`, unless
 * that is NULL. Runs that overlap are ZEST_ERROR_CORRUPT; no sentence is left. */
zest_status zest_join_runs(const zest_runs_builder *lists, size_t count, zest_runs_builder *joined,
                           zest_staged_output *text);

#endif
