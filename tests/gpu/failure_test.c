/* Makes each call of the emulated runtime fail in turn. */
#include "emulator/runtime.h"
#include "round_trip.h"

/* A host field, a small limit and a trailer take every stage of the pipeline. */
static zest_status use_stream(zest_stream *stream, const sample *given, blob buffer, array *decoded,
                              size_t *size) {
  const zest_field *field = &given->values.field;
  zest_result result = {0};
  zest_status status = zest_stream_set_execution(stream, ZEST_EXEC_CUDA);
  status = status ? status : zest_stream_reserve(stream, field, 1);
  status = status ? status
                  : zest_compress(stream, field, array_data(&given->values), buffer.bytes,
                                  buffer.size, &result);
  *size = result.size;
  return status
             ? status
             : zest_decompress(stream, field, array_data(decoded), buffer.bytes, result.size, NULL);
}

static void check_failures(bool indexed) {
  float values[600];
  for (unsigned i = 0; i < 600; i++) {
    values[i] = (float)(i * i % 97);
  }
  settings chosen = {
      .mode = ZEST_MODE_ACCURACY, .number = 0.1, .index = indexed, .little_device_memory = true};
  sample given = sample_of(zest_field_3d(ZEST_FLOAT, 10, 10, 6), values, chosen);
  round_trip due = reference_trip(&given);
  blob buffer = new_blob(due.stream.size);
  array decoded = new_array(given.values.field);
  long live = emu_fail_after(-1);
  long failures = 0;
  for (long calls = 0, quiet = 0; quiet < 8; calls++) {
    size_t size;
    zest_stream *stream = zest_stream_open();
    CHECK(configure(stream, &chosen, ZEST_FLOAT));
    emu_fail_after(calls);
    zest_status status = use_stream(stream, &given, buffer, &decoded, &size);
    emu_fail_after(-1);
    quiet = status == ZEST_OK ? quiet + 1 : 0;
    if (status != ZEST_OK) {
      failures++;
      CHECK(status == ZEST_ERROR_MEMORY || status == ZEST_ERROR_DEVICE);
      CHECK(strstr(zest_stream_error(stream), "could not"));
      CHECK_OK(use_stream(stream, &given, buffer, &decoded, &size));
    }
    CHECK(same_blobs((blob){buffer.bytes, size}, due.stream) &&
          same_blobs(decoded.memory, due.decoded.memory));
    zest_stream_close(stream);
    CHECK(emu_fail_after(-1) == live);
  }
  CHECK(failures > 40);
  free(buffer.bytes);
  free_array(&decoded);
  free_array(&given.values);
  free_trip(&due);
}

static void any_failure_is_reported_and_leaks_nothing(void) {
  check_failures(false);
  check_failures(true);
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(any_failure_is_reported_and_leaks_nothing),
                                      CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, NULL};
  return run_on_policy(argc, argv, lists);
}
