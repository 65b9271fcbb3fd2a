/* Notices when threads do not get cores of their own, so that one thread would be faster. It
 * compares the time that passes with the processor time that the threads spend on the work. */
#ifndef ZEST_OMP_CROWDING_H
#define ZEST_OMP_CROWDING_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Some threads' work since `start`. All times are in nanoseconds. */
typedef struct zest_pace {
  int64_t start;
  _Atomic int64_t worked;
} zest_pace;

int64_t zest_wall_time(void);
int64_t zest_thread_time(void);

/* Adds the calling thread's work since it read `*since` from zest_thread_time, and moves that on.
 */
void zest_add_work(zest_pace *pace, int64_t *since);

/* A job is not given up before one part in so many is done, since crowding may soon pass. */
enum { ZEST_TRIAL_SHARE = 8 };

/* Whether the threads have had so few cores that a walk ahead of the decoding does not pay. */
bool zest_is_too_slow_to_walk(const zest_pace *pace);

/* A parallel region ends only when every thread has had a core, which can take several of the
 * system's time slices. So once the calling thread's teams have lost to one thread more than once,
 * jobs that are too short to bear that are done alone for a while. Before its first team, they
 * are done alone while other processes have all the other cores. */
void zest_judge_team(const zest_pace *finished, uint64_t values);
bool zest_is_better_alone(uint64_t values);

#endif
