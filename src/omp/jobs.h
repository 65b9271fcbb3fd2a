/* The back end's jobs on a team of more than one thread. */
#ifndef ZEST_OMP_JOBS_H
#define ZEST_OMP_JOBS_H

#include "omp/team.h"
#include "serial/block_runs.h"

zest_status zest_omp_encode(const zest_engine *engine, zest_team team, const zest_encode_job *job,
                            zest_outcome *outcome);

zest_status zest_omp_decode(const zest_engine *engine, zest_team team, const zest_decode_job *job,
                            zest_outcome *outcome);

zest_status zest_omp_walk(const zest_engine *engine, zest_team team, const zest_walk_job *job,
                          zest_outcome *outcome);

#endif
