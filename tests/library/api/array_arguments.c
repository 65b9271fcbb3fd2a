/* What the calls on arrays refuse. */
#include "harness.h"
#include "memory_file.h"

static uint16_t values[3 * 8 * 8];
static uint8_t bytes[4096];
static const zest_array components = {ZEST_FLOAT16, 3, {3, 8, 8}, .separate = 1};

static zest_status compress(zest_array shape) {
  return zest_compress_array(subject, &shape, values, bytes, sizeof bytes, NULL);
}

static void start(settings chosen) { CHECK(configure(subject, &chosen, ZEST_FLOAT16)); }

static void arrays_beyond_the_limits_are_refused(void) {
  start((settings){ZEST_MODE_RATE, .number = 8});
  CHECK_REFUSED(compress((zest_array){ZEST_FLOAT, .dims = 9}), ZEST_ERROR_LIMIT, "at most 8 axes");
  CHECK_REFUSED(compress((zest_array){.type = 15}), ZEST_ERROR_ARGUMENT, "Type 15");
  CHECK_REFUSED(compress((zest_array){ZEST_INT8, 2, .size = {1ULL << 40, 1ULL << 40}}),
                ZEST_ERROR_LIMIT, "too large");
  CHECK_REFUSED(compress((zest_array){ZEST_INT8, 1, {3}, .stride = {INT64_MIN}}), ZEST_ERROR_LIMIT,
                "too large");
  CHECK_REFUSED(compress((zest_array){ZEST_INT8, 1, {3}, .separate = 2}), ZEST_ERROR_ARGUMENT,
                "separate");
  CHECK_REFUSED(compress((zest_array){ZEST_INT8, 1, {3}, .layout = 8}), ZEST_ERROR_ARGUMENT,
                "layout");
  CHECK_REFUSED(compress((zest_array){ZEST_FLOAT, 1, {3}, .layout = ZEST_LAYOUT_MASKED}),
                ZEST_ERROR_ARGUMENT, "declared fill value");
  CHECK_REFUSED(compress((zest_array){ZEST_INT8, 1, {3}, .reserved = {1}}), ZEST_ERROR_ARGUMENT,
                "reserved");
  CHECK_REFUSED(zest_compress(subject, &(zest_field){ZEST_INT8, 1, .size = {3}}, values, bytes,
                              sizeof bytes, NULL),
                ZEST_ERROR_ARGUMENT, "int8 needs a zest_array");
  CHECK_REFUSED(zest_stream_set_fill(subject, ZEST_COMPLEX_DOUBLE, bytes), ZEST_ERROR_ARGUMENT,
                "as double");
  start((settings){ZEST_MODE_RATE, .number = 8, .has_fill = true, .keep_missing = true});
  CHECK_REFUSED(compress((zest_array){ZEST_INT8, 1, .size = {3}}), ZEST_ERROR_ARGUMENT,
                "holds int8");
  start((settings){ZEST_MODE_RATE, .number = 8, .pointwise = 0.1});
  CHECK_REFUSED(compress((zest_array){ZEST_INT8, 1, .size = {3}}), ZEST_ERROR_UNSUPPORTED,
                "need a tolerance");
  start((settings){ZEST_MODE_ACCURACY, .number = 8, .pointwise = 0.1});
  CHECK_REFUSED(compress((zest_array){ZEST_UINT64, 1, .size = {3}}), ZEST_ERROR_UNSUPPORTED,
                "not uint64");
}

static void calls_on_arrays_need_their_pointers(void) {
  zest_array shape = components;
  memory_file file = {0};
  zest_io io = io_for_writing(&file);
  zest_writer *writer;
  zest_reader *reader;
  start((settings){ZEST_MODE_RATE, .number = 8});
  const zest_status statuses[] = {
      zest_array_params(NULL, &shape, NULL),
      zest_array_params(subject, NULL, NULL),
      zest_compress_array(NULL, &shape, values, bytes, sizeof bytes, NULL),
      zest_compress_array(subject, NULL, values, bytes, sizeof bytes, NULL),
      zest_compress_array(subject, &shape, NULL, bytes, sizeof bytes, NULL),
      zest_compress_array(subject, &shape, values, NULL, sizeof bytes, NULL),
      zest_decompress_array(NULL, &shape, NULL, values, bytes, sizeof bytes, NULL),
      zest_decompress_array(subject, NULL, NULL, values, bytes, sizeof bytes, NULL),
      zest_decompress_array(subject, &shape, NULL, values, NULL, sizeof bytes, NULL),
      zest_read_array_header(NULL, bytes, sizeof bytes, &shape, NULL),
      zest_read_array_header(subject, bytes, sizeof bytes, NULL, NULL),
      zest_writer_open_array(NULL, &io, &shape, &writer),
      zest_writer_open_array(subject, NULL, &shape, &writer),
      zest_writer_open_array(subject, &io, NULL, &writer),
      zest_writer_next_array(NULL, &shape, values, NULL),
      zest_reader_open_array(NULL, &io, &shape, &reader),
      zest_reader_open_array(subject, NULL, &shape, &reader),
      zest_reader_next_array(NULL, &shape, NULL, values)};
  for (size_t number = 0; number < sizeof statuses / sizeof *statuses; number++) {
    CHECK_STATUS(statuses[number], ZEST_ERROR_ARGUMENT);
  }
  CHECK(!zest_array_bound(NULL, &shape) && !zest_array_bound(subject, NULL));
}

static void check_refused_slab(zest_array slab, unsigned times, const char *words) {
  memory_file file = {0};
  zest_io io = io_for_writing(&file);
  zest_writer *writer;
  CHECK_OK(zest_writer_open_array(subject, &io, &components, &writer));
  while (--times) {
    CHECK_OK(zest_writer_next_array(writer, &slab, values, NULL));
  }
  CHECK_REFUSED(zest_writer_next_array(writer, &slab, values, NULL), ZEST_ERROR_ARGUMENT, words);
  CHECK_STATUS(zest_writer_close(writer, NULL), ZEST_ERROR_ARGUMENT);
  free(file.bytes);
}

static void boxes_must_fit_their_array(void) {
  start((settings){ZEST_MODE_RATE, .number = 8});
  check_refused_slab((zest_array){ZEST_FLOAT16, 3, .size = {3, 8, 3}}, 1, "multiple of 4");
  check_refused_slab((zest_array){ZEST_FLOAT16, 3, .size = {1, 8, 8}}, 1, "do not come next");
  check_refused_slab((zest_array){ZEST_FLOAT16, 3, .size = {3, 4, 4}}, 1, "do not come next");
  check_refused_slab((zest_array){ZEST_FLOAT16, 3, .size = {3, 8, 4}}, 3, "no more slabs");
  check_refused_slab((zest_array){ZEST_INT16, 3, .size = {3, 8, 4}}, 1, "3D int16");
  CHECK_OK(compress(components));
  CHECK_REFUSED(zest_decompress_array(subject, &components, (uint64_t[]){0, 1, 0}, values, bytes,
                                      sizeof bytes, NULL),
                ZEST_ERROR_ARGUMENT, "along axis 1");
}

static void with_no_header_a_widened_fill_must_be_declared(void) {
  const zest_array shape = {ZEST_INT16, 1, .size = {4}};
  int16_t numbers[] = {1, 2, -99, 4};
  zest_result result;
  start((settings){ZEST_MODE_RATE, .number = 16, .no_header = true});
  CHECK_OK(zest_stream_set_fill(subject, ZEST_INT16, &numbers[2]));
  CHECK_OK(zest_compress_array(subject, &shape, numbers, bytes, sizeof bytes, &result));
  CHECK_OK(zest_stream_set_fill(subject, ZEST_INT16, NULL));
  CHECK_REFUSED(zest_decompress_array(subject, &shape, NULL, numbers, bytes, result.size, NULL),
                ZEST_ERROR_MISMATCH, "fill value");
}

const CU_TestInfo array_argument_tests[] = {TEST(with_no_header_a_widened_fill_must_be_declared),
                                            TEST(arrays_beyond_the_limits_are_refused),
                                            TEST(calls_on_arrays_need_their_pointers),
                                            TEST(boxes_must_fit_their_array), CU_TEST_INFO_NULL};
