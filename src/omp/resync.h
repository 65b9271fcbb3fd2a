/* Finds block boundaries of a variable-rate stream in parallel, with no index.
 *
 * A parse that starts at an arbitrary bit soon falls onto true boundaries and stays on them. So the
 * stream is cut into segments, each is parsed from its first bit, and the parse that leaves one
 * segment is continued until it meets that of the next. Only boundaries reached in this way from a
 * known one are used; where parses never meet, as in periodic data, this becomes a serial walk.
 * Parsing is extra work, so it is given up where the threads turn out to share their cores. */
#ifndef ZEST_OMP_RESYNC_H
#define ZEST_OMP_RESYNC_H

#include "omp/team.h"
#include "serial/engine.h"

typedef struct zest_boundary {
  uint64_t block;
  uint64_t bit;
  const uint16_t *lengths; /* of the blocks in the stretch that starts here, if they were kept */
} zest_boundary;

/* Does the work on blocks from a boundary up to `end`. It is also what finds a stream cut short. */
typedef zest_status zest_stretch_task(void *shared, zest_boundary start, uint64_t end);

/* Covers the job's blocks with calls of `task`, from several threads. The source's size must be
 * real. */
zest_status zest_resynchronize(const zest_engine *engine, zest_team team, const zest_walk_job *job,
                               zest_stretch_task *task, void *shared);

#endif
