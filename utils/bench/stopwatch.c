#include "bench/stopwatch.h"

#include "common/program.h"

#include <stdlib.h>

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
