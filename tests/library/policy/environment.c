/* Results must not depend on the state of the calling program. */
#include "round_trip.h"

#include <fenv.h>
#include <pthread.h>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

/* Returns what can be read back of the settings. */
static unsigned control_settings(bool flush_to_zero) {
#ifdef __x86_64__
  enum { FLUSH_BITS = 0x8040, STICKY_FLAGS = 0x3f };
  _mm_setcsr(_mm_getcsr() | (flush_to_zero ? FLUSH_BITS : 0));
  return _mm_getcsr() & ~STICKY_FLAGS;
#else
  (void)flush_to_zero;
  return (unsigned)fegetround();
#endif
}

static void check_hostile_environment(sample *given) {
  static const int roundings[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const zest_field *field = &given->values.field;
  const void *data = array_data(&given->values);
  round_trip due = reference_trip(given);
  double tolerances[2] = {0, 1};
  CHECK_OK(zest_stream_set_relative_accuracy(reference, 1e-3, field, data, &tolerances[0]));

  fenv_t saved;
  fegetenv(&saved);
  feclearexcept(FE_ALL_EXCEPT);
  fesetround(roundings[random_below(&given->random, 3)]);
  feenableexcept(FE_INVALID | FE_OVERFLOW | FE_UNDERFLOW | FE_DIVBYZERO);
  unsigned before = control_settings(true);
  CHECK_OK(zest_stream_set_relative_accuracy(subject, 1e-3, field, data, &tolerances[1]));
  CHECK(configure(subject, &given->settings, field->type));
  round_trip trip = subject_trip(given);
  unsigned after = control_settings(false);
  fesetenv(&saved);

  CHECK(after == before);
  CHECK(tolerances[0] == tolerances[1]);
  CHECK(same_blobs(trip.stream, due.stream));
  CHECK(same_blobs(trip.decoded.memory, due.decoded.memory));
  CHECK(trip.result.warnings == due.result.warnings);
  free_trip(&trip);
  free_trip(&due);
}

static void rounding_flushing_and_traps_change_nothing(void) {
  for_each_sample(400, ANY, check_hostile_environment);
}

typedef struct worker {
  pthread_t thread;
  const sample *given;
  const round_trip *due;
  bool agreed;
} worker;

static void *work_alone(void *argument) {
  worker *self = argument;
  const array *values = &self->given->values;
  zest_stream *stream = zest_stream_open();
  blob written = new_blob(self->due->stream.size);
  array decoded = new_array(values->field);
  self->agreed = !zest_stream_set_execution(stream, zest_stream_execution(subject)) &&
                 configure(stream, &self->given->settings, values->field.type) &&
                 !zest_compress(stream, &values->field, array_data(values), written.bytes,
                                written.size, NULL) &&
                 !zest_decompress(stream, &values->field, array_data(&decoded), written.bytes,
                                  written.size, NULL) &&
                 same_blobs(written, self->due->stream) &&
                 same_blobs(decoded.memory, self->due->decoded.memory);
  free_array(&decoded);
  free(written.bytes);
  zest_stream_close(stream);
  return NULL;
}

static void check_threads(sample *given) {
  enum { WORKERS = 3 };
  round_trip due = reference_trip(given);
  worker workers[WORKERS];
  for (worker *one = workers; one < workers + WORKERS; one++) {
    *one = (worker){.given = given, .due = &due};
    if (pthread_create(&one->thread, NULL, work_alone, one)) {
      abort();
    }
  }
  for (worker *one = workers; one < workers + WORKERS; one++) {
    pthread_join(one->thread, NULL);
    CHECK(one->agreed);
  }
  free_trip(&due);
}

static void streams_on_separate_threads_agree(void) { for_each_sample(30, ANY, check_threads); }

static void cpu_policies_refuse_device_memory(void) {
  if (!on_gpu()) {
    skip_test("not a GPU policy");
    return;
  }
  float values[64] = {0};
  uint8_t bytes[512];
  sample given =
      sample_of(zest_field_1d(ZEST_FLOAT, 64), values, (settings){.mode = ZEST_MODE_REVERSIBLE});
  const zest_field *field = &given.values.field;
  placed device = place_empty(&given.random, sizeof bytes, DEVICE);
  zest_status refusal = ZEST_ERROR_UNSUPPORTED;
  CHECK_STATUS(zest_compress(reference, field, device.bytes, bytes, sizeof bytes, NULL), refusal);
  CHECK_STATUS(zest_compress(reference, field, values, device.bytes, device.size, NULL), refusal);
  CHECK_STATUS(zest_decompress(reference, field, values, device.bytes, device.size, NULL), refusal);
  CHECK(strstr(zest_stream_error(reference), "GPU memory"));
  CHECK_OK(zest_compress(reference, field, values, bytes, sizeof bytes, NULL));
  take_back(&device, NULL);
  free_array(&given.values);
}

const CU_TestInfo environment_tests[] = {
    TEST(rounding_flushing_and_traps_change_nothing), TEST(streams_on_separate_threads_agree),
    TEST(cpu_policies_refuse_device_memory), CU_TEST_INFO_NULL};
