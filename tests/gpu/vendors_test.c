/* What the driver asks of the runtime, which only the emulator can show on any machine. */
#include <pthread.h>

#include "calls.h"
#include "emulator/runtime.h"

enum { VALUES = 4096 };

static sample make_ramp(settings chosen) {
  float values[VALUES];
  for (unsigned i = 0; i < VALUES; i++) {
    values[i] = (float)i;
  }
  return sample_of(zest_field_1d(ZEST_FLOAT, VALUES), values, chosen);
}

static const settings fixed_rate = {.mode = ZEST_MODE_RATE, .number = 8};

static void check_no_waits(sample *given) {
  make_asynchronous(given);
  calls made = prepare_calls(subject, given);
  blob results = new_blob(made.results.size);
  take_back(&made.results, NULL);
  made.results = place(&given->random, results, 8, PINNED);
  free(results.bytes);
  emu_take_host_waits();
  CHECK_OK(enqueue_calls(subject, &made, NULL));
  CHECK(emu_take_host_waits() == 0);
  check_calls(&made);
}

static void asynchronous_calls_never_wait(void) { for_each_sample(200, ANY, check_no_waits); }

static void check_waits(memory_kind kind, unsigned most) {
  sample given = make_ramp(fixed_rate);
  const zest_field *field = &given.values.field;
  placed values = place_array(&given.random, &given.values, kind);
  placed buffer = place_empty(&given.random, zest_compress_bound(subject, field), kind);
  emu_take_host_waits();
  CHECK_OK(zest_compress(subject, field, values.bytes, buffer.bytes, buffer.size, NULL));
  CHECK(emu_take_host_waits() <= most);
  CHECK_OK(zest_decompress(subject, field, values.bytes, buffer.bytes, buffer.size, NULL));
  CHECK(emu_take_host_waits() <= most);
  take_back(&values, NULL);
  take_back(&buffer, NULL);
  free_array(&given.values);
}

/* Each wait adds to a small call's time. On host memory one is for the caller, one for the result,
 * and one for a length or a header. */
static void small_calls_wait_no_more_than_they_must(void) {
  check_waits(DEVICE, 1);
  check_waits(PINNED, 3);
  check_waits(PAGEABLE, 3);
}

static zest_stream *open_on(int device) {
  zest_stream *stream = zest_stream_open();
  CHECK(emuSetDevice(device) == emuSuccess);
  CHECK_OK(zest_stream_set_execution(stream, ZEST_EXEC_CUDA));
  CHECK(configure(stream, &fixed_rate, ZEST_FLOAT));
  return stream;
}

static zest_status compress_from(zest_stream *stream, const void *data) {
  uint8_t buffer[2 * VALUES];
  zest_field field = zest_field_1d(ZEST_FLOAT, VALUES);
  return zest_compress(stream, &field, data, buffer, sizeof buffer, NULL);
}

static void only_memory_known_to_be_elsewhere_is_refused(void) {
  void *elsewhere = NULL;
  void *foreign = NULL;
  CHECK(emuMalloc(&elsewhere, VALUES * sizeof(float)) == emuSuccess);
  zest_stream *stream = open_on(1);
  CHECK(emu_allocate_foreign(&foreign, VALUES * sizeof(float)) == emuSuccess);
  CHECK_OK(compress_from(stream, foreign));
  CHECK_STATUS(compress_from(stream, elsewhere), ZEST_ERROR_ARGUMENT);
  CHECK(strstr(zest_stream_error(stream), "on device 0"));
  zest_stream_close(stream);
  emuFree(elsewhere);
  emuFree(foreign);
  emuSetDevice(0);
}

static void *use_and_close(void *stream) {
  static const float values[VALUES];
  void *memory;
  gpu_selection after;
  CHECK_OK(compress_from(stream, values));
  CHECK_OK(zest_allocate(stream, ZEST_MEMORY_DEVICE, 8, &memory));
  CHECK_OK(zest_free(stream, memory));
  zest_stream_close(stream);
  CHECK(gpu_get_selection(&after) == emuSuccess && !after.made);
  return NULL;
}

static void a_new_thread_touches_only_the_streams_device(void) {
  for (int device = EMU_DEVICES - 1; device >= 0; device--) {
    zest_stream *stream = open_on(device);
    pthread_t thread;
    emu_take_used_devices();
    CHECK(!pthread_create(&thread, NULL, use_and_close, stream) && !pthread_join(thread, NULL));
    CHECK(emu_take_used_devices() == 1U << device);
  }
}

static void the_callers_device_stays_current(void) {
  static const float values[VALUES];
  gpu_selection after;
  zest_stream *stream = open_on(1);
  emuSetDevice(0);
  emu_take_used_devices();
  CHECK_OK(compress_from(stream, values));
  zest_stream_close(stream);
  CHECK(emu_take_used_devices() == 1U << 1);
  CHECK(gpu_get_selection(&after) == emuSuccess && after.made && after.device == 0);
}

static unsigned waits_of_round_trip(zest_array shape, size_t bytes) {
  uint64_t random = 1;
  settings chosen = fixed_rate;
  chosen.little_device_memory = true;
  CHECK(configure(subject, &chosen, shape.type));
  blob contents = new_blob(bytes);
  placed values = place(&random, contents, 4, DEVICE);
  free(contents.bytes);
  placed buffer = place_empty(&random, zest_array_bound(subject, &shape), DEVICE);
  zest_result result;
  emu_take_host_waits();
  CHECK_OK(zest_compress_array(subject, &shape, values.bytes, buffer.bytes, buffer.size, &result));
  CHECK_OK(
      zest_decompress_array(subject, &shape, NULL, values.bytes, buffer.bytes, result.size, NULL));
  unsigned waits = emu_take_host_waits();
  take_back(&values, NULL);
  take_back(&buffer, NULL);
  return waits;
}

/* A workspace would take the larger of each pair in several chunks, and wait for each. */
static void halves_and_components_take_no_workspace(void) {
  CHECK(waits_of_round_trip((zest_array){ZEST_FLOAT16, 3, .size = {64, 64, 96}}, 768 << 10) ==
        waits_of_round_trip((zest_array){ZEST_FLOAT16, 3, .size = {64, 64, 4}}, 32 << 10));
  CHECK(
      waits_of_round_trip((zest_array){ZEST_FLOAT, 3, {3, 512, 256}, .separate = 1}, 1536 << 10) ==
      waits_of_round_trip((zest_array){ZEST_FLOAT, 3, {3, 512, 4}, .separate = 1}, 24 << 10));
}

static void converting_and_coding_share_the_limit(void) {
  enum { LIMIT = 1 << 20, COUNT = 1 << 19, KEPT_BY_ANY_STREAM = 400 << 10 };
  static const float on_host[COUNT];
  const zest_array shorts = {ZEST_INT16, 3, .size = {128, 64, COUNT / 128 / 64}};
  const zest_field floats = zest_field_3d(ZEST_FLOAT, 128, 64, COUNT / 128 / 64);
  size_t others = emu_device_bytes() + COUNT * sizeof(int16_t) + KEPT_BY_ANY_STREAM;
  zest_stream *stream = open_on(0);
  void *values;
  CHECK_OK(zest_allocate(stream, ZEST_MEMORY_DEVICE, COUNT * sizeof(int16_t), &values));
  CHECK_OK(zest_copy(stream, values, on_host, COUNT * sizeof(int16_t)));
  CHECK_OK(zest_stream_set_rate(stream, 8));
  blob buffer = new_blob(2 * COUNT);
  CHECK_OK(zest_stream_set_option(stream, ZEST_OPTION_DEVICE_MEMORY, LIMIT));
  for (unsigned turn = 0; turn < 4; turn++) {
    CHECK_OK(turn % 2
                 ? zest_compress_array(stream, &shorts, values, buffer.bytes, buffer.size, NULL)
                 : zest_compress(stream, &floats, on_host, buffer.bytes, buffer.size, NULL));
    CHECK(emu_device_bytes() <= others + LIMIT);
  }
  free(buffer.bytes);
  CHECK_OK(zest_free(stream, values));
  zest_stream_close(stream);
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(asynchronous_calls_never_wait),
                                      TEST(small_calls_wait_no_more_than_they_must),
                                      TEST(halves_and_components_take_no_workspace),
                                      TEST(converting_and_coding_share_the_limit),
                                      TEST(only_memory_known_to_be_elsewhere_is_refused),
                                      TEST(a_new_thread_touches_only_the_streams_device),
                                      TEST(the_callers_device_stays_current),
                                      CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, NULL};
  return run_on_policy(argc, argv, lists);
}
