#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

#include <stdbool.h>

/* A call is repeated `least` times, then until `seconds` have passed or `most` is reached. */
typedef struct effort {
  unsigned least;
  unsigned most;
  double seconds;
  bool hasty; /* see hasty_seconds */
} effort;

typedef void timed_call(void *argument);

double call_seconds(timed_call *call, void *argument);
double median_seconds(timed_call *call, void *argument, const effort *limits);

/* Beyond this, what a first call spends on warming up is of little weight. */
#define LONG_CALL_SECONDS 0.02

/* The fastest call, the first included, which is the only one if it is long. Of work that stays on
 * this thread, the time in which other programs had the core is left out. */
double hasty_seconds(timed_call *call, void *argument, const effort *limits, bool on_this_thread);

/* Sorts the numbers. */
double median(double *numbers, unsigned count);

#endif
