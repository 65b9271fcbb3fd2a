/* How a job is shared among threads. */
#ifndef ZEST_OMP_TEAM_H
#define ZEST_OMP_TEAM_H

#include "backend/backend.h"

typedef struct zest_team {
  unsigned threads;
  uint64_t chunk;  /* blocks that a thread takes at once; whole units of the index */
  uint64_t values; /* of the job, if its speed may decide how later ones are run; else 0 */
} zest_team;

/* One thread means that the job is better left to the serial back end. */
zest_team zest_plan_team(const zest_context *context, unsigned dims, uint64_t blocks);
zest_team zest_plan_encoders(const zest_context *context, const zest_coding *coding,
                             uint64_t blocks);

/* For work that goes with coding, such as a scan of part of the field. A team smaller than the one
 * before makes the runtime end threads, and the next start them again, so this keeps that size. */
zest_team zest_plan_helpers(const zest_context *context, unsigned dims, uint64_t blocks);

/* The same threads for a short step of a job, whose speed says nothing about the job's. */
static inline zest_team zest_unjudged(zest_team team) {
  team.values = 0;
  return team;
}

/* Runs tasks 0 to `count` - 1 in the default floating-point environment, starting them in order.
 * Returns the status of the first that fails, as one thread would. */
zest_status zest_run_tasks(zest_team team, uint64_t count, zest_task *task, void *shared);

#endif
