#ifndef BENCH_STOPWATCH_H
#define BENCH_STOPWATCH_H

/* A call is repeated `least` times, then until `seconds` have passed or `most` is reached. */
typedef struct effort {
  unsigned least;
  unsigned most;
  double seconds;
} effort;

typedef void timed_call(void *argument);

double call_seconds(timed_call *call, void *argument);
double median_seconds(timed_call *call, void *argument, const effort *limits);

/* Sorts the numbers. */
double median(double *numbers, unsigned count);

#endif
