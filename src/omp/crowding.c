#include "omp/crowding.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "omp/process.h"

enum {
  MILLISECOND = 1000000,
  /* Waking threads takes less than this, and waiting for a time slice more. */
  LEAST_LOSS = MILLISECOND,
  /* So trying a team again costs a sixteenth of the time, and happens at least once a second. */
  REST_FACTOR = 16,
  MOST_DEBT = 1000 * MILLISECOND / REST_FACTOR,
  /* Threads that are still starting look like threads without cores. */
  LEAST_TIME_TO_JUDGE = 4 * MILLISECOND,
  /* One thread codes this many in a few time slices. */
  SHORT_JOB_VALUES = 1 << 23
};

/* Walking and then decoding is up to twice the work of decoding. */
static const double LEAST_CORES_TO_WALK = 1.7;

/* Each calling thread has its own OpenMP threads, and so its own experience of them. */
static _Thread_local struct {
  bool any;
  int64_t debt; /* time that teams have lost, and not yet won back */
  int64_t alone_until;
  double fewest_values; /* of a job that would have borne the last loss */
} history;

static int64_t time_on(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (int64_t)now.tv_sec * 1000 * MILLISECOND + now.tv_nsec;
}

int64_t zest_wall_time(void) { return time_on(CLOCK_MONOTONIC); }
int64_t zest_thread_time(void) { return time_on(CLOCK_THREAD_CPUTIME_ID); }

void zest_add_work(zest_pace *pace, int64_t *since) {
  int64_t now = zest_thread_time();
  pace->worked += now - *since;
  *since = now;
}

/* Where a thread's clock moves only in ticks, no work may show, which proves nothing. */
bool zest_is_too_slow_to_walk(const zest_pace *pace) {
  int64_t elapsed = zest_wall_time() - pace->start, worked = pace->worked;
  return elapsed > LEAST_TIME_TO_JUDGE && worked &&
         (double)worked < LEAST_CORES_TO_WALK * (double)elapsed;
}

void zest_judge_team(const zest_pace *finished, uint64_t values) {
  int64_t now = zest_wall_time(), elapsed = now - finished->start, worked = finished->worked;
  int64_t loss = elapsed - worked;
  history.any = true;
  if (!worked || (loss > 0 && loss < LEAST_LOSS)) {
    return;
  }
  if (loss > 0) {
    history.alone_until = now + REST_FACTOR * history.debt;
    history.fewest_values = (double)values * (double)elapsed / (double)worked;
  }
  int64_t debt = history.debt + loss;
  history.debt = debt < 0 ? 0 : debt < MOST_DEBT ? debt : MOST_DEBT;
}

/* The process's own threads may be OpenMP's, spinning as they wait for work. */
static bool others_leave_one_core(void) {
  long others = zest_runnable_threads() - zest_process_threads();
  return others > 0 && others + 1 >= sysconf(_SC_NPROCESSORS_ONLN);
}

/* With no experience yet, the machine's load decides, unless the user has asked for threads. */
bool zest_is_better_alone(uint64_t values) {
  if (!history.any && values < SHORT_JOB_VALUES && zest_wall_time() >= history.alone_until &&
      !getenv("OMP_NUM_THREADS") && others_leave_one_core()) {
    history.alone_until = zest_wall_time() + LEAST_TIME_TO_JUDGE;
    history.fewest_values = SHORT_JOB_VALUES;
  }
  return (double)values < history.fewest_values && zest_wall_time() < history.alone_until;
}
