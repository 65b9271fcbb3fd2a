/* Makes one list of missing values from lists that follow each other, on the stream's threads. */
#ifndef ZEST_TRAILER_SPLICE_RUNS_H
#define ZEST_TRAILER_SPLICE_RUNS_H

#include "trailer/missing_runs.h"

typedef struct zest_splice_part {
  zest_runs_builder found; /* finished; splicing replaces it */
  zest_status status;      /* of finding it */

  /* The splice's own. A run that crosses parts belongs to the one in which it starts. */
  bool continues;     /* its first run belongs to an earlier part */
  uint64_t extension; /* of its last run, by later parts */
  uint64_t runs_before;
  zest_run run_before;
} zest_splice_part;

/* Fills a new builder and finishes it, or gives a part's failure. Frees the parts' lists, and
 * leaves no sentence. The plan's blocks decide the number of threads. */
zest_status zest_splice_runs(const zest_stream *stream, const zest_plan *plan,
                             zest_splice_part *parts, size_t count, zest_runs_builder *whole);

#endif
