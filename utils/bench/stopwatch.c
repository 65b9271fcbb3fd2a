#include "bench/stopwatch.h"

#include "common/program.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

double call_seconds(timed_call *call, void *argument) {
  double start = seconds_now();
  call(argument);
  return seconds_now() - start;
}

static int compare_numbers(const void *a, const void *b) {
  double first = *(const double *)a;
  double second = *(const double *)b;
  return (first > second) - (first < second);
}

double median(double *numbers, unsigned count) {
  qsort(numbers, count, sizeof *numbers, compare_numbers);
  return (numbers[count / 2] + numbers[(count - 1) / 2]) / 2;
}

double median_seconds(timed_call *call, void *argument, const effort *limits) {
  double *times = resize_memory(NULL, limits->most * sizeof *times);
  double deadline = seconds_now() + limits->seconds;
  unsigned count = 0;
  do {
    times[count++] = call_seconds(call, argument);
  } while (count < limits->least || (count < limits->most && seconds_now() < deadline));
  double seconds = median(times, count);
  free(times);
  return seconds;
}

static double thread_seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double hasty_seconds(timed_call *call, void *argument, const effort *limits, bool on_this_thread) {
  double (*now)(void) = on_this_thread ? thread_seconds_now : seconds_now;
  double deadline = now() + limits->seconds;
  double fastest = INFINITY;
  unsigned count = 0;
  do {
    double start = now();
    call(argument);
    fastest = fmin(fastest, now() - start);
    count++;
  } while (fastest < LONG_CALL_SECONDS &&
           (count < limits->least || (count < limits->most && now() < deadline)));
  return fastest;
}
