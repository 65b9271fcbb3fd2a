/* Starting a thread takes as long as its share of a call, so a steady caller must keep its own. */
#include <dirent.h>
#include <math.h>

#include "round_trip.h"

/* Threads that are started again have new numbers. */
static long sum_of_thread_numbers(void) {
  long sum = 0;
  DIR *threads = opendir("/proc/self/task");
  if (CHECK(threads)) {
    for (const struct dirent *entry; (entry = readdir(threads));) {
      sum += strtol(entry->d_name, NULL, 10);
    }
    closedir(threads);
  }
  return sum;
}

/* The first slabs of the search for missing values, and the stream, have too few chunks for all
 * threads. A chunk that is given also keeps busy cores from deciding the team. */
static void scans_and_checksums_keep_the_threads(void) {
  enum { SIDE = 128 };
  static float values[SIDE * SIDE * SIDE];
  for (size_t place = 0; place < sizeof values / sizeof *values; place++) {
    values[place] = sinf((float)place / 50);
  }
  settings chosen = {ZEST_MODE_RATE, .number = 4,          .threads = 8,
                     .chunk = 2048,  .keep_missing = true, .checksum = ZEST_CHECKSUM_PARALLEL};
  sample given = sample_of(zest_field_3d(ZEST_FLOAT, SIDE, SIDE, SIDE), values, chosen);
  long sums[2];
  for (unsigned turn = 0; turn < 2; turn++) {
    round_trip trip = subject_trip(&given);
    sums[turn] = sum_of_thread_numbers();
    free_trip(&trip);
  }
  CHECK(sums[0] == sums[1]);
  free_array(&given.values);
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(scans_and_checksums_keep_the_threads),
                                      CU_TEST_INFO_NULL};
  return run_on_policy(argc, argv, (const CU_TestInfo *const[]){tests, NULL});
}
