#include "bench/stopwatch.h"

#include "common/program.h"

#include <stdlib.h>

double call_seconds(timed_call *call, void *argument) {
  double start = seconds_now();
  call(argument);
  return seconds_now() - start;
}

static int compare_times(const void *a, const void *b) {
  double first = *(const double *)a;
  double second = *(const double *)b;
  return (first > second) - (first < second);
}

double median_seconds(timed_call *call, void *argument, const effort *limits) {
  double *times = resize_memory(NULL, limits->most * sizeof *times);
  double deadline = seconds_now() + limits->seconds;
  unsigned count = 0;
  do {
    times[count++] = call_seconds(call, argument);
  } while (count < limits->least || (count < limits->most && seconds_now() < deadline));
  qsort(times, count, sizeof *times, compare_times);
  double median = (times[count / 2] + times[(count - 1) / 2]) / 2;
  free(times);
  return median;
}
