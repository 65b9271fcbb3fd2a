#include "harness.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "required.h"

enum { MOST_FAILED_CASES = 3 };

zest_stream *subject;
zest_stream *reference;

static char description[2048];
static bool described;

void note(const char *format, ...) {
  size_t length = strlen(description);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(description + length, sizeof description - length, format, arguments);
  va_end(arguments);
}

bool check_that(bool passed, const char *text, const char *file, int line) {
  if (!passed && !described) {
    printf("\n    case: %s", description);
    described = true;
  }
  return CU_assertImplementation(passed, (unsigned)line, text, file, "", CU_FALSE);
}

bool check_status(zest_status status, zest_status expected, const char *text, const char *file,
                  int line) {
  if (status != expected) {
    printf("\n    status %d, not %d; latest error: %s", status, expected,
           zest_stream_error(subject));
  }
  return check_that(status == expected, text, file, line);
}

void start_case(void) {
  description[0] = '\0';
  described = false;
}

void use_sample(sample *given) {
  admit_values(given);
  describe_sample(given, description, sizeof description);
  described = false;
  CHECK(configure(subject, &given->settings, given->values.field.type));
  CHECK(configure(reference, &given->settings, given->values.field.type));
}

sample sample_of(zest_field field, const void *values, settings chosen) {
  static uint64_t made_so_far;
  sample made = {made_so_far++, chosen, array_of(field, values), "given values"};
  use_sample(&made);
  return made;
}

static double number_from(const char *variable, double otherwise) {
  const char *text = getenv(variable);
  return text ? strtod(text, NULL) : otherwise;
}

seeds choose_seeds(unsigned count) {
  uint64_t only = (uint64_t)number_from("ZEST_TEST_SEED", 0);
  described = false;
  return (seeds){only ? only - 1 : 0,
                 only ? only : (uint64_t)ceil(count * number_from("ZEST_TEST_SCALE", 1)), 0};
}

bool next_seed(seeds *left) {
  left->failed += described;
  return left->seed++ < left->last && left->failed < MOST_FAILED_CASES;
}

void for_each_sample(unsigned count, unsigned traits, void (*test)(sample *)) {
  for (seeds left = choose_seeds(count); next_seed(&left);) {
    sample given = make_sample(left.seed, traits);
    if (on_gpu() && given.settings.fit == ZEST_FIT_THOROUGH) {
      given.settings.fit = ZEST_FIT_FAST;
    }
    use_sample(&given);
    note("; ZEST_TEST_SEED=%" PRIu64, left.seed);
    if (getenv("ZEST_TEST_VERBOSE")) {
      puts(description);
    }
    test(&given);
    free_array(&given.values);
  }
}

blob read_golden(const char *name) {
  const char *folder = getenv("ZEST_TEST_GOLDEN");
  return read_blob(folder ? folder : "tests/golden", name);
}

/* Names are of the form wmag_91x91x91.f32. */
static zest_field field_of_name(const char *name) {
  zest_field field = {.type = strstr(name, ".f64") ? ZEST_DOUBLE : ZEST_FLOAT};
  char *rest = strrchr(name, '_');
  while (*rest != '.') {
    field.size[field.dims++] = strtoull(rest + 1, &rest, 10);
  }
  return field;
}

bool load_real_field(const char *name, sample *loaded) {
  const char *folder = getenv("ZEST_TEST_DATA");
  if (!folder || !*folder) {
    skip_test("ZEST_TEST_DATA is not set");
    return false;
  }
  zest_field field = field_of_name(name);
  blob file = read_blob(folder, name);
  bool complete = file.bytes && file.size == zest_field_bytes(&field);
  if (complete) {
    *loaded = sample_of(field, file.bytes, (settings){.mode = ZEST_MODE_REVERSIBLE});
    loaded->pattern = name;
  }
  free(file.bytes);
  CHECK(complete);
  return complete;
}

void for_each_real_field(void (*test)(sample *)) {
  static const char *const names[] = {
      "vorticity_128x128x40.f32",  "wmag_91x91x91.f32",    "deepconv_u_100x100x50.f32",
      "mitgcm_uvel_192x32x40.f64", "cesm_ts_288x192.f32",  "pop_temp_fill_320x384.f32",
      "hacc_vx_32768.f32",         "wrf_u_49x48x14x4.f32", "wrf_qrain_48x48x14x4.f32"};
  sample given;
  for (size_t number = 0; number < sizeof names / sizeof *names; number++) {
    if (!load_real_field(names[number], &given)) {
      return;
    }
    double tolerance = 0;
    CHECK_OK(zest_stream_set_relative_accuracy(subject, 1e-3, &given.values.field,
                                               array_data(&given.values), &tolerance));
    const settings modes[] = {{.mode = ZEST_MODE_RATE, .number = 8},
                              {.mode = ZEST_MODE_ACCURACY, .number = tolerance},
                              {.mode = ZEST_MODE_PRECISION, .number = 16, .no_header = true},
                              {.mode = ZEST_MODE_REVERSIBLE}};
    for (size_t mode = 0; mode < sizeof modes / sizeof *modes; mode++) {
      given.settings = modes[mode];
      use_sample(&given);
      test(&given);
    }
    free_array(&given.values);
  }
}

static void report_crash(int signal_number) {
  if (write(STDERR_FILENO, description, strlen(description)) >= 0) {
    raise(signal_number);
  }
}

/* A sanitizer's own handlers say more, and stay. */
static void describe_crashes(void) {
  static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
  for (size_t number = 0; number < sizeof signals / sizeof *signals; number++) {
    struct sigaction action;
    if (!sigaction(signals[number], NULL, &action) && action.sa_handler == SIG_DFL) {
      action.sa_handler = report_crash;
      action.sa_flags = SA_RESETHAND;
      sigaction(signals[number], &action, NULL);
    }
  }
}

int run_on_policy(int argc, char **argv, const CU_TestInfo *const lists[]) {
  unsigned exec = argc > 1 ? policy_named(argv[1], strlen(argv[1])) : POLICIES;
  if (argc > 3 || exec == POLICIES) {
    fprintf(stderr, "Usage: %s serial|omp|cuda|hip [PART_OF_A_TEST_NAME]\n", argv[0]);
    return EXIT_FAILURE;
  }
  bool required = required_policies() >> exec & 1;
  setvbuf(stdout, NULL, _IONBF, 0);
  describe_crashes();
  subject = zest_stream_open();
  reference = zest_stream_open();
  zest_status status = zest_stream_set_execution(subject, exec);
  int exit_status = status == ZEST_ERROR_UNAVAILABLE && !required ? TEST_SKIPPED : EXIT_FAILURE;
  if (status == ZEST_OK) {
    printf("%s on %s\n", argv[1], zest_stream_processor(subject));
    exit_status = run_tests(lists, argv[2]);
  } else {
    printf("%s: %s\n", exit_status == TEST_SKIPPED ? "skipped" : "failed",
           zest_stream_error(subject));
  }
  zest_stream_close(subject);
  zest_stream_close(reference);
  return exit_status;
}
