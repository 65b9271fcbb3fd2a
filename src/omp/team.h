/* How a job is shared among threads. */
#ifndef ZEST_OMP_TEAM_H
#define ZEST_OMP_TEAM_H

#include "backend/backend.h"

typedef struct zest_team {
  unsigned threads;
  uint64_t chunk; /* blocks that a thread takes at once; whole units of the index */
} zest_team;

/* One thread means that the job is better left to the serial back end. */
zest_team zest_plan_team(const zest_context *context, unsigned dims, uint64_t blocks);

/* Runs tasks 0 to `count` - 1 in the default floating-point environment, starting them in order.
 * Returns the status of the first that fails, as one thread would. */
zest_status zest_run_tasks(unsigned threads, uint64_t count, zest_task *task, void *shared);

#endif
