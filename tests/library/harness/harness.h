/* Runs tests on the execution policy that the command line names:
 *
 *   PROGRAM serial|omp|cuda|hip [PART_OF_A_TEST_NAME]
 *
 *   ZEST_TEST_SCALE    multiplies the number of seeded cases; default 1
 *   ZEST_TEST_SEED     runs that one case of each seeded test
 *   ZEST_TEST_VERBOSE  prints each case before it runs
 *   ZEST_TEST_HUGE     adds a field of more than 2^32 values
 *   ZEST_TEST_REQUIRE  the policies, such as cuda,hip, whose absence fails the tests
 *   ZEST_TEST_DATA     the folder of real fields; their tests are skipped without it */
#ifndef ZEST_TESTS_HARNESS_H
#define ZEST_TESTS_HARNESS_H

#include "cunit_main.h"
#include "sample.h"

#include <stdlib.h>
#include <string.h>

/* The stream under test, and a serial one. Tests share them, so state that a call leaves shows. */
extern zest_stream *subject;
extern zest_stream *reference;

int run_on_policy(int argc, char **argv, const CU_TestInfo *const lists[]);

static inline bool on_gpu(void) { return zest_stream_execution(subject) >= ZEST_EXEC_CUDA; }

/* These print the current case when they fail, and return whether they passed. */
#define CHECK(condition) check_that(condition, #condition, __FILE__, __LINE__)
#define CHECK_STATUS(call, expected) check_status(call, expected, #call, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_STATUS(call, ZEST_OK)

/* The subject must fail with this status and a sentence that contains `words`. */
#define CHECK_REFUSED(call, expected, words)                                                       \
  (void)(CHECK_STATUS(call, expected) && CHECK(strstr(zest_stream_error(subject), words)))

bool check_that(bool passed, const char *text, const char *file, int line);
bool check_status(zest_status status, zest_status expected, const char *text, const char *file,
                  int line);

void start_case(void);

/* Adds to the description of the current case. */
__attribute__((format(printf, 1, 2))) void note(const char *format, ...);

/* Makes this the current case, admits its values, and configures both streams for it. */
void use_sample(sample *given);

/* The current case, made of a copy of contiguous values. */
sample sample_of(zest_field field, const void *values, settings chosen);

/* About `count` seeds, or fewer once the cases of a few have failed. */
typedef struct seeds {
  uint64_t seed;
  uint64_t last;
  unsigned failed;
} seeds;

seeds choose_seeds(unsigned count);
bool next_seed(seeds *left);

/* From ZEST_TEST_GOLDEN, or else tests/golden. */
blob read_golden(const char *name);

/* Runs `test` on about `count` seeded cases, or until a few have failed. */
void for_each_sample(unsigned count, unsigned traits, void (*test)(sample *));

/* Runs `test` on each real field, in a mode of each kind. */
void for_each_real_field(void (*test)(sample *));

/* False, and the test is skipped, without ZEST_TEST_DATA. The case is reversible. */
bool load_real_field(const char *name, sample *loaded);

#endif
