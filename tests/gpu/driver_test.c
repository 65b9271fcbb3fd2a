/* What only the GPU policies do, as far as zest's own API can show it. */
#include <math.h>

#include "calls.h"
#include "walk_test.h"

static void check_asynchronous(sample *given) {
  make_asynchronous(given);
  calls made = prepare_calls(subject, given);
  CHECK_OK(enqueue_calls(subject, &made, NULL));
  check_calls(&made);
}

static void asynchronous_calls_equal_serial_ones(void) {
  for_each_sample(400, ANY, check_asynchronous);
  for_each_sample(12, ANY | LARGE, check_asynchronous);
}

static void check_damage(sample *given) {
  given->settings.no_header = false;
  make_asynchronous(given);
  round_trip trip = reference_trip(given);
  uint64_t *random = &given->random;
  size_t needed = has_trailer(&trip) ? trip.stream.size : whole_bytes(trip.result.bits);
  CHECK_STATUS(
      decode_asynchronously(given, (blob){trip.stream.bytes, 1 + random_below(random, needed - 1)}),
      ZEST_ERROR_TRUNCATED);

  size_t in_header = random_below(random, 12);
  trip.stream.bytes[in_header] ^= 4;
  CHECK_STATUS(decode_asynchronously(given, trip.stream), ZEST_ERROR_MISMATCH);
  trip.stream.bytes[in_header] ^= 4;

  /* The margins around the output show any harm. */
  for (unsigned flips = 0; flips < 3; flips++) {
    trip.stream.bytes[trip.stream.size - 1 - random_below(random, trip.stream.size - 12)] ^=
        1 << random_below(random, 8);
    CHECK(decode_asynchronously(given, trip.stream) != ZEST_ERROR_DEVICE);
  }
  free_trip(&trip);
}

static void the_device_judges_damaged_streams(void) { for_each_sample(150, ANY, check_damage); }

static sample make_line(size_t count, size_t period, settings chosen) {
  float *values = (float *)new_blob(count * sizeof(float)).bytes;
  for (size_t i = 0; i < count; i++) {
    values[i] = 2 + sinf((float)(i % period) * (float)(i % period % 11));
  }
  sample made = sample_of(zest_field_1d(ZEST_FLOAT, count), values, chosen);
  free(values);
  return made;
}

/* Long enough for several groups of segments; short periods never fall into step. */
static void long_unindexed_streams_settle(void) {
  static const size_t periods[] = {1, 8, 1 << 20};
  for (size_t i = 0; i < sizeof periods / sizeof *periods; i++) {
    sample given = make_line(i ? 400000 : 900000, periods[i],
                             (settings){.mode = ZEST_MODE_PRECISION, .number = 28});
    check_asynchronous(&given);
    free_array(&given.values);
  }
}

static void asynchronous_calls_never_allocate(void) {
  sample given = make_line(5000, 100, (settings){.mode = ZEST_MODE_ACCURACY, .number = 0.01});
  calls made = prepare_calls(subject, &given);
  zest_stream *fresh = zest_stream_open();
  CHECK_OK(zest_stream_set_execution(fresh, zest_stream_execution(subject)));
  CHECK(configure(fresh, &given.settings, ZEST_FLOAT));
  CHECK_STATUS(enqueue_calls(fresh, &made, NULL), ZEST_ERROR_UNSUPPORTED);
  CHECK(strstr(zest_stream_error(fresh), "zest_stream_reserve"));

  zest_result on_stack;
  zest_result *result = (zest_result *)made.results.bytes;
  const zest_field *field = &given.values.field;
  CHECK_REFUSED(zest_compress_async(subject, field, array_data(&given.values), made.buffer.bytes,
                                    made.buffer.size, result, NULL),
                ZEST_ERROR_UNSUPPORTED, "pageable");
  CHECK_REFUSED(zest_compress_async(subject, field, made.input.bytes, made.buffer.bytes,
                                    made.buffer.size, &on_stack, NULL),
                ZEST_ERROR_UNSUPPORTED, "pageable");

  CHECK_OK(zest_stream_reserve(fresh, field, 1));
  CHECK_OK(enqueue_calls(fresh, &made, NULL));
  check_calls(&made);
  zest_stream_close(fresh);
  free_array(&given.values);
}

static void refusals_leave_the_stream_usable(void) {
  sample given = make_line(5000, 100, (settings){.mode = ZEST_MODE_RATE, .number = 8});
  void *memory;
  CHECK_REFUSED(zest_allocate(subject, ZEST_MEMORY_DEVICE, (size_t)1 << 50, &memory),
                ZEST_ERROR_MEMORY, "device memory");

  placed on_device = place_array(&given.random, &given.values, DEVICE);
  blob buffer = new_blob(zest_compress_bound(reference, &given.values.field));
  CHECK(zest_compress(reference, &given.values.field, on_device.bytes, buffer.bytes, buffer.size,
                      NULL) != ZEST_OK);
  CHECK(strstr(zest_stream_error(reference), "GPU"));
  free(buffer.bytes);

  /* Its rows overlap, and it is refused before any value is read. */
  zest_field vast = zest_field_2d(ZEST_FLOAT, (size_t)1 << 18, (size_t)1 << 18);
  vast.stride[1] = 1;
  CHECK_REFUSED(
      zest_compress(subject, &vast, on_device.bytes, on_device.bytes, (size_t)1 << 40, NULL),
      ZEST_ERROR_LIMIT, "2^32 blocks");
  take_back(&on_device, NULL);

  check_round_trip(&given);
  free_array(&given.values);
}

static void timing_splits_transfers_from_kernels(void) {
  sample given = make_line(200000, 100, (settings){.mode = ZEST_MODE_RATE, .number = 8});
  blob buffer = new_blob(zest_compress_bound(subject, &given.values.field));
  zest_timing timing;
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_TIMING, 1));
  CHECK_OK(zest_compress(subject, &given.values.field, array_data(&given.values), buffer.bytes,
                         buffer.size, NULL));
  CHECK_OK(zest_stream_timing(subject, &timing));
  CHECK(timing.transfers > 0 && timing.kernels > 0);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_TIMING, 0));
  free(buffer.bytes);
  free_array(&given.values);
}

extern const CU_TestInfo extras_tests[];

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(asynchronous_calls_equal_serial_ones),
                                      TEST(the_device_judges_damaged_streams),
                                      TEST(long_unindexed_streams_settle),
                                      TEST(asynchronous_calls_never_allocate),
                                      TEST(refusals_leave_the_stream_usable),
                                      TEST(timing_splits_transfers_from_kernels),
                                      CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, extras_tests, walk_tests, NULL};
  return run_on_policy(argc, argv, lists);
}
