/* OpenMP in forked processes. Each case is a list of steps, which a new process carries out:
 *
 *   zest-test-fork [STEP...] */
#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cunit_main.h"
#include "library.h"
#include "zest.h"

enum { VALUES = 1 << 17, THREADS = 3, CHUNK = 1024, WATCHDOG_SECONDS = 120, MOST_STEPS = 16 };

static void *libzest;
static zest_stream *stream;
#define ZEST(name) (*(__typeof__(zest_##name) *)symbol_of(libzest, "zest_" #name))

static int32_t values[VALUES], decoded[VALUES];
static uint8_t buffer[2 * sizeof values];

static bool load(void) { return (libzest = open_library(LIBZEST)) != NULL; }
static bool load_emulated(void) { return (libzest = open_library(EMULATED_LIBZEST)) != NULL; }

/* With a chunk size, threads are used however busy the machine is. */
static bool open_on(zest_exec exec) {
  stream = ZEST(stream_open)();
  return !ZEST(stream_set_option)(stream, ZEST_OPTION_THREADS, THREADS) &&
         !ZEST(stream_set_option)(stream, ZEST_OPTION_CHUNK, CHUNK) &&
         !ZEST(stream_set_reversible)(stream) && !ZEST(stream_set_execution)(stream, exec);
}

static bool open_omp(void) { return open_on(ZEST_EXEC_OMP); }
static bool open_gpu(void) { return open_on(ZEST_EXEC_CUDA); }

static bool round_trip(void) {
  zest_field field = {.type = ZEST_INT32, .dims = 1, .size = {VALUES}};
  zest_result result;
  zest_range range;
  bool right = true;
  for (unsigned indexed = 0; indexed < 2; indexed++) {
    memset(decoded, 0, sizeof decoded);
    right &= !ZEST(stream_set_option)(stream, ZEST_OPTION_INDEX, indexed) &&
             !ZEST(compress)(stream, &field, values, buffer, sizeof buffer, &result) &&
             !ZEST(decompress)(stream, &field, decoded, buffer, result.size, NULL) &&
             !memcmp(values, decoded, sizeof values);
  }
  return right && !ZEST(field_range)(stream, &field, values, &range) && range.max == VALUES - 1;
}

static bool round_trip_in_libzfp(void) {
  library = open_library(LIBZFP);
  zfp_stream *zfp = ZFP(zfp_stream_open)(ZFP(stream_open)(buffer, sizeof buffer));
  ZFP(zfp_stream_set_reversible)(zfp);
  memset(decoded, 0, sizeof decoded);
  bool written = ZFP(zfp_stream_set_omp_threads)(zfp, THREADS) &&
                 ZFP(zfp_stream_set_omp_chunk_size)(zfp, CHUNK) &&
                 ZFP(zfp_compress)(zfp, ZFP(zfp_field_1d)(values, zfp_type_int32, VALUES));
  ZFP(zfp_stream_rewind)(zfp);
  return written && ZFP(zfp_decompress)(zfp, ZFP(zfp_field_1d)(decoded, zfp_type_int32, VALUES)) &&
         !memcmp(values, decoded, sizeof values);
}

static bool run_own_region(void) {
  unsigned count = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : count)
  count++;
  return count == THREADS;
}

static unsigned count_threads(void) {
  unsigned count = 0;
  DIR *folder = opendir("/proc/self/task");
  for (struct dirent *entry; folder && (entry = readdir(folder));) {
    count += entry->d_name[0] != '.';
  }
  if (folder) {
    closedir(folder);
  }
  return count;
}

static bool is_alone(void) { return count_threads() == 1; }
static bool has_threads(void) { return count_threads() >= THREADS; }

static bool succeeds(pid_t child) {
  int status;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* The child takes the later steps. */
static bool become_child(void) {
  pid_t child = fork();
  if (child) {
    _exit(!succeeds(child));
  }
  alarm(WATCHDOG_SECONDS);
  return true;
}

/* The parent takes them. */
static bool stay_parent(void) {
  pid_t child = fork();
  if (!child) {
    _exit(EXIT_SUCCESS);
  }
  return succeeds(child);
}

static bool take_step(const char *name) {
  static const struct {
    const char *name;
    bool (*take)(void);
  } steps[] = {{"load", load},          {"load-emulated", load_emulated},
               {"open", open_omp},      {"open-gpu", open_gpu},
               {"code", round_trip},    {"libzfp", round_trip_in_libzfp},
               {"own", run_own_region}, {"child", become_child},
               {"parent", stay_parent}, {"alone", is_alone},
               {"threads", has_threads}};
  for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
    if (!strcmp(name, steps[i].name)) {
      return steps[i].take();
    }
  }
  return false;
}

static bool passes(const char *steps) {
  char *words = strdup(steps);
  char *arguments[MOST_STEPS] = {"zest-test-fork"};
  for (unsigned i = 1; (arguments[i] = strtok(i == 1 ? words : NULL, " ")); i++) {
  }
  pid_t child = fork();
  if (!child) {
    execv("/proc/self/exe", arguments);
    _exit(EXIT_FAILURE);
  }
  free(words);
  return succeeds(child);
}

static void a_child_works_alone_after_zests_threads(void) {
  CU_ASSERT(passes("load open code threads child code alone"));
  CU_ASSERT(passes("load open code child open code alone"));
  CU_ASSERT(passes("libzfp threads child libzfp alone"));
}

static void a_child_works_alone_after_the_programs_threads(void) {
  CU_ASSERT(passes("load open own child code alone"));
  CU_ASSERT(passes("own load child open code alone"));
  CU_ASSERT(passes("own child load open code alone"));
  CU_ASSERT(passes("own child libzfp alone"));
}

/* Their parents have one thread each, but the runtime still counts on the lost ones. */
static void so_do_grandchildren(void) {
  CU_ASSERT(passes("load open code child child code alone"));
  CU_ASSERT(passes("own child child load open code alone"));
  CU_ASSERT(passes("own child load child open code alone"));
}

static void so_do_the_gpus_host_copies(void) {
  CU_ASSERT(passes("load-emulated child open-gpu code threads"));
  CU_ASSERT(passes("load-emulated own child open-gpu code alone"));
  CU_ASSERT(passes("own child load-emulated open-gpu code alone"));
}

static void parents_and_early_children_keep_their_threads(void) {
  CU_ASSERT(passes("load open child code threads"));
  CU_ASSERT(passes("load child child open code threads child code alone"));
  CU_ASSERT(passes("load open parent code threads parent code threads"));
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(a_child_works_alone_after_zests_threads),
                                      TEST(a_child_works_alone_after_the_programs_threads),
                                      TEST(so_do_grandchildren),
                                      TEST(so_do_the_gpus_host_copies),
                                      TEST(parents_and_early_children_keep_their_threads),
                                      CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, NULL};
  if (argc == 1) {
    return run_tests(lists, NULL);
  }
  for (int32_t i = 0; i < VALUES; i++) {
    values[i] = i;
  }
  alarm(WATCHDOG_SECONDS);
  for (int i = 1; i < argc; i++) {
    if (!take_step(argv[i])) {
      fprintf(stderr, "Step %d, %s, failed.\n", i, argv[i]);
      _exit(EXIT_FAILURE);
    }
  }
  _exit(EXIT_SUCCESS);
}
