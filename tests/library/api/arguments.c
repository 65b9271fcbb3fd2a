#include "harness.h"

#include <math.h>
#include <stdio.h>

#define CHECK_BAD(call, words) CHECK_REFUSED(call, ZEST_ERROR_ARGUMENT, words)

static float values[256];
static uint8_t bytes[4096];

static zest_field start_at_rate(double rate) {
  CHECK(configure(subject, &(settings){.mode = ZEST_MODE_RATE, .number = rate}, ZEST_FLOAT));
  return zest_field_1d(ZEST_FLOAT, 64);
}

static zest_status compress(zest_field field) {
  return zest_compress(subject, &field, values, bytes, sizeof bytes, NULL);
}

static void a_new_stream_has_the_defaults(void) {
  static const int64_t defaults[] = {-1, 1, 0, 0, 0, 0, 0, 0, 256 << 20, 0, 0, 1, 0, -1};
  zest_stream *stream = zest_stream_open();
  zest_field field = zest_field_2d(ZEST_DOUBLE, 5, 3);
  zest_params params;
  CHECK_OK(zest_stream_params(stream, &field, &params));
  CHECK(zest_params_mode(&params) == ZEST_MODE_REVERSIBLE);
  CHECK(zest_stream_execution(stream) == ZEST_EXEC_SERIAL && *zest_stream_processor(stream));
  for (unsigned option = 0; option < sizeof defaults / sizeof *defaults; option++) {
    CHECK(zest_stream_option(stream, option) == defaults[option]);
  }
  CHECK(zest_field_bytes(&field) == 120);
  char version[32];
  snprintf(version, sizeof version, "%d.%d.%d", ZEST_VERSION_MAJOR, ZEST_VERSION_MINOR,
           ZEST_VERSION_PATCH);
  CHECK(strcmp(zest_version(), version) == 0);
  zest_stream_close(stream);
}

static void a_null_stream_is_refused_everywhere(void) {
  zest_field field = zest_field_1d(ZEST_FLOAT, 64);
  zest_piece piece = {0};
  zest_region region = {.box = field};
  zest_result result;
  zest_trailer *trailer;
  uint64_t place;
  void *memory;
  zest_batch_item item = {values, bytes, sizeof bytes, 0};
  const zest_status statuses[] = {
      zest_stream_set_rate(NULL, 8),
      zest_stream_set_precision(NULL, 8),
      zest_stream_set_accuracy(NULL, 8),
      zest_stream_set_reversible(NULL),
      zest_stream_set_params(NULL, &(zest_params){1, 64, 64, 0}),
      zest_stream_set_relative_accuracy(NULL, 1, &field, values, NULL),
      zest_stream_params(NULL, &field, &(zest_params){0}),
      zest_stream_set_execution(NULL, ZEST_EXEC_SERIAL),
      zest_stream_set_option(NULL, ZEST_OPTION_INDEX, 1),
      zest_stream_set_fill(NULL, ZEST_FLOAT, values),
      zest_stream_timing(NULL, &(zest_timing){0}),
      zest_stream_reserve(NULL, &field, 1),
      zest_stream_reserve_shapes(NULL, &field, 1),
      zest_compress(NULL, &field, values, bytes, sizeof bytes, &result),
      zest_decompress(NULL, &field, values, bytes, sizeof bytes, &result),
      zest_field_range(NULL, &field, values, &(zest_range){0}),
      zest_read_header(NULL, bytes, sizeof bytes, &(zest_header){0}),
      zest_write_header(NULL, &field, 0, bytes, sizeof bytes, NULL),
      zest_compress_piece(NULL, &field, values, bytes, sizeof bytes, &piece, NULL),
      zest_decompress_piece(NULL, &field, values, bytes, sizeof bytes, &piece, NULL),
      zest_index_piece(NULL, &field, bytes, sizeof bytes, &piece, NULL),
      zest_trailer_open(NULL, &field, &trailer),
      zest_trailer_hash(NULL, NULL, bytes, 8),
      zest_trailer_export(NULL, NULL, bytes, 8, NULL),
      zest_trailer_merge(NULL, NULL, bytes, 8),
      zest_trailer_write(NULL, NULL, 0, bytes, 8, NULL),
      zest_trailer_read(NULL, &field, bytes, 8, &trailer),
      zest_trailer_verify(NULL, NULL),
      zest_trailer_describe(NULL, &(zest_trailer_info){0}),
      zest_decompress_region(NULL, &field, &region, values, bytes, sizeof bytes),
      zest_locate_region(NULL, &field, &region, &place, &place),
      zest_allocate(NULL, ZEST_MEMORY_PINNED, 8, &memory),
      zest_free(NULL, NULL),
      zest_copy(NULL, bytes, values, 8),
      zest_compress_async(NULL, &field, values, bytes, sizeof bytes, &result, NULL),
      zest_decompress_async(NULL, &field, values, bytes, sizeof bytes, NULL, &result, NULL),
      zest_compress_batch(NULL, &field, &item, 1, &result, NULL),
      zest_decompress_batch(NULL, &field, &item, 1, NULL, &result, NULL)};
  for (size_t number = 0; number < sizeof statuses / sizeof *statuses; number++) {
    CHECK_STATUS(statuses[number], ZEST_ERROR_ARGUMENT);
  }
  CHECK(!zest_compress_bound(NULL, &field) && !zest_field_bytes(NULL) && !zest_trailer_size(NULL));
  CHECK(*zest_stream_error(NULL) && zest_stream_option(NULL, ZEST_OPTION_HEADER) == -1);
  zest_stream_close(NULL);
  zest_trailer_close(NULL);
}

static void null_pointers_are_named(void) {
  zest_field field = start_at_rate(8);
  CHECK_BAD(zest_compress(subject, NULL, values, bytes, sizeof bytes, NULL), "`field`");
  CHECK_BAD(zest_compress(subject, &field, NULL, bytes, sizeof bytes, NULL), "`data`");
  CHECK_BAD(zest_compress(subject, &field, values, NULL, sizeof bytes, NULL), "`buffer`");
  CHECK_BAD(zest_decompress(subject, NULL, values, bytes, sizeof bytes, NULL), "`field`");
  CHECK_BAD(zest_decompress(subject, &field, NULL, bytes, sizeof bytes, NULL), "`data`");
  CHECK_BAD(zest_decompress(subject, &field, values, NULL, sizeof bytes, NULL), "`buffer`");
  CHECK_BAD(zest_compress_piece(subject, &field, values, bytes, 8, NULL, NULL), "`piece`");
  CHECK_BAD(zest_decompress_region(subject, &field, NULL, values, bytes, 8), "`region`");
  CHECK_BAD(zest_read_header(subject, bytes, 8, NULL), "`header`");
  CHECK_BAD(zest_stream_set_params(subject, NULL), "`params`");
  CHECK_BAD(zest_trailer_write(subject, NULL, 8, bytes, 8, NULL), "`trailer`");
  CHECK_BAD(zest_compress_batch(subject, &field, NULL, 1, &(zest_result){0}, NULL), "`items`");
  CHECK_BAD(zest_stream_reserve_shapes(subject, NULL, 1), "`fields`");
}

static void bad_shapes_are_refused(void) {
  zest_field field = start_at_rate(8);
  CHECK_BAD(compress(zest_field_3d(ZEST_FLOAT, 4, 0, 4)), "y axis has length 0");
  CHECK_BAD(compress(zest_field_1d(0, 4)), "Type 0");
  CHECK_BAD(compress((zest_field){.type = ZEST_FLOAT, .dims = 5}), "1 to 4");
  field.reserved[2] = 1;
  CHECK_BAD(compress(field), "reserved");
  const zest_field too_large[] = {zest_field_1d(ZEST_FLOAT, SIZE_MAX),
                                  zest_field_2d(ZEST_DOUBLE, 1ULL << 32, 1ULL << 32),
                                  zest_field_4d(ZEST_INT32, 1 << 16, 1 << 16, 1 << 16, 1 << 16),
                                  {ZEST_FLOAT, 1, {2}, {INT64_MIN}, {0}},
                                  {ZEST_FLOAT, 2, {3, 3}, {1, INT64_MAX / 4}, {0}}};
  for (size_t number = 0; number < sizeof too_large / sizeof *too_large; number++) {
    CHECK_REFUSED(compress(too_large[number]), ZEST_ERROR_LIMIT, "too large");
    CHECK(!zest_field_bytes(&too_large[number]) &&
          !zest_compress_bound(subject, &too_large[number]));
  }
  CHECK_REFUSED(compress(zest_field_1d(ZEST_FLOAT, 1ULL << 60)), ZEST_ERROR_LIMIT, "2^62 bits");
}

static void bad_modes_leave_the_stream_as_it_was(void) {
  zest_field field = start_at_rate(8);
  const double numbers[] = {-1, NAN, INFINITY};
  for (unsigned number = 0; number < 3; number++) {
    CHECK_BAD(zest_stream_set_rate(subject, numbers[number]), "rate");
    CHECK_BAD(zest_stream_set_accuracy(subject, numbers[number]), "tolerance");
    CHECK_BAD(zest_stream_set_relative_accuracy(subject, numbers[number], &field, values, NULL),
              "relative");
  }
  CHECK_BAD(zest_stream_set_rate(subject, 0), "rate");
  CHECK_REFUSED(zest_stream_set_rate(subject, 1e300), ZEST_ERROR_LIMIT, "limit");
  CHECK_BAD(zest_stream_set_params(subject, &(zest_params){0, 0, 64, -1074}), "maxbits");
  CHECK_BAD(zest_stream_set_params(subject, &(zest_params){9, 8, 64, -1074}), "minbits");
  CHECK_BAD(zest_stream_set_params(subject, &(zest_params){1, 99, 0, -1074}), "maxprec");
  CHECK_BAD(zest_stream_set_params(subject, &(zest_params){1, 99, 65, -1074}), "maxprec");
  CHECK_REFUSED(zest_stream_set_params(subject, &(zest_params){1U << 21, 1U << 21, 64, 0}),
                ZEST_ERROR_LIMIT, "limit");
  zest_params params;
  CHECK_OK(zest_stream_params(subject, &field, &params));
  CHECK(params.minbits == 32 && zest_params_mode(&params) == ZEST_MODE_RATE);
}

static void modes_that_do_not_suit_the_field_are_refused(void) {
  zest_field field = start_at_rate(0.01);
  CHECK_BAD(compress(zest_field_1d(ZEST_INT32, 64)), "0 bits a block");
  CHECK_OK(zest_stream_set_params(subject, &(zest_params){1, 8, 64, -1074}));
  CHECK_BAD(compress(field), "needs 9");
  CHECK_OK(zest_stream_set_params(subject, &(zest_params){1, 14, 64, -1075}));
  CHECK_BAD(compress(field), "needs 15");
  start_at_rate(5000);
  CHECK_REFUSED(compress(zest_field_4d(ZEST_FLOAT, 4, 4, 4, 4)), ZEST_ERROR_LIMIT, "limit");
  start_at_rate(8);
  CHECK_OK(zest_stream_set_fill(subject, ZEST_DOUBLE, &(double){-999}));
  CHECK_BAD(compress(field), "declared as double");
}

static void extreme_exponents_are_modes_like_any_other(void) {
  zest_field field = start_at_rate(8);
  float decoded[64];
  zest_result result;
  values[3] = 1.5F;
  for (int32_t minexp = INT32_MIN, round = 0; round < 2; round++, minexp = INT32_MAX) {
    CHECK_OK(zest_stream_set_params(subject, &(zest_params){0, UINT32_MAX, 64, minexp}));
    CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_INDEX, 1));
    CHECK_OK(zest_compress(subject, &field, values, bytes, sizeof bytes, &result));
    CHECK_OK(zest_decompress(subject, &field, decoded, bytes, result.size, NULL));
    CHECK(decoded[3] == (minexp < 0 ? 1.5F : 0));
  }
}

static void bad_options_are_refused(void) {
  CHECK_BAD(zest_stream_set_option(subject, 0, 1), "no option 0");
  CHECK_BAD(zest_stream_set_option(subject, ZEST_OPTION_INDEX, 2), "0 to 1");
  CHECK_BAD(zest_stream_set_option(subject, ZEST_OPTION_THREADS, -1), "threads");
  CHECK_BAD(zest_stream_set_option(subject, ZEST_OPTION_CHUNK, -1), "chunk");
  CHECK_BAD(zest_stream_set_option(subject, ZEST_OPTION_DEVICE_MEMORY, 1000), "1048576");
  CHECK_BAD(zest_stream_set_execution(subject, 4), "no execution policy");
}

static void bad_pieces_and_regions_are_refused(void) {
  zest_field field = start_at_rate(8);
  CHECK_BAD(zest_index_piece(subject, &field, bytes, 8, &(zest_piece){.flags = 2}, NULL), "flags");
  CHECK_REFUSED(zest_index_piece(subject, &field, bytes, 8, &(zest_piece){.bit = UINT64_MAX}, NULL),
                ZEST_ERROR_LIMIT, "2^62");
  CHECK_OK(compress(field));
  zest_region region = {{61}, zest_field_1d(ZEST_FLOAT, 4), NULL, {0}};
  CHECK_BAD(zest_decompress_region(subject, &field, &region, values, bytes, 80), "outside");
  region.origin[0] = UINT64_MAX;
  CHECK_BAD(zest_decompress_region(subject, &field, &region, values, bytes, 80), "outside");
  region = (zest_region){.box = zest_field_1d(ZEST_DOUBLE, 4)};
  CHECK_BAD(zest_decompress_region(subject, &field, &region, values, bytes, 80), "1D double");
}

static void a_missing_policy_changes_nothing(void) {
  zest_field field = zest_field_1d(ZEST_FLOAT, 64);
  for (zest_exec exec = ZEST_EXEC_OMP; exec <= ZEST_EXEC_HIP; exec++) {
    zest_stream *stream = zest_stream_open();
    zest_status status = zest_stream_set_execution(stream, exec);
    CHECK(status == ZEST_OK || status == ZEST_ERROR_UNAVAILABLE);
    CHECK(zest_stream_execution(stream) == (status == ZEST_OK ? exec : ZEST_EXEC_SERIAL));
    CHECK(status == ZEST_OK ||
          strcmp(zest_stream_error(stream), zest_status_message(ZEST_OK)) != 0);
    CHECK_OK(zest_compress(stream, &field, values, bytes, sizeof bytes, NULL));
    zest_stream_close(stream);
  }
}

static void gpu_calls_need_a_gpu(void) {
  zest_field field = start_at_rate(8);
  zest_result result;
  void *memory;
  CHECK_STATUS(zest_allocate(reference, ZEST_MEMORY_DEVICE, 8, &memory), ZEST_ERROR_UNSUPPORTED);
  CHECK_STATUS(zest_compress_async(reference, &field, values, bytes, sizeof bytes, &result, NULL),
               ZEST_ERROR_UNSUPPORTED);
}

static void batches_refuse_checksums_and_missing_values(void) {
  static const zest_option refused[] = {ZEST_OPTION_CHECKSUM, ZEST_OPTION_KEEP_MISSING};
  zest_field field = start_at_rate(8);
  zest_batch_item item = {values, bytes, sizeof bytes, 0};
  zest_result result;
  for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
    CHECK_OK(zest_stream_set_option(subject, refused[i], 1));
    CHECK_REFUSED(zest_compress_batch(subject, &field, &item, 1, &result, NULL),
                  ZEST_ERROR_UNSUPPORTED, "a call for each field");
    CHECK_REFUSED(zest_decompress_batch(subject, &field, &item, 1, NULL, &result, NULL),
                  ZEST_ERROR_UNSUPPORTED, "a call for each field");
    CHECK_OK(zest_stream_set_option(subject, refused[i], 0));
  }
}

static void time_counts_only_when_asked(void) {
  zest_field field = start_at_rate(8);
  zest_timing timing;
  CHECK_OK(compress(field));
  CHECK_OK(zest_stream_timing(subject, &timing));
  CHECK(timing.kernels == 0);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_TIMING, 1));
  CHECK_OK(compress(field));
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_TIMING, 0));
  CHECK_OK(zest_stream_timing(subject, &timing));
  CHECK(timing.kernels > 0);
}

const CU_TestInfo argument_tests[] = {TEST(a_new_stream_has_the_defaults),
                                      TEST(a_null_stream_is_refused_everywhere),
                                      TEST(null_pointers_are_named),
                                      TEST(bad_shapes_are_refused),
                                      TEST(bad_modes_leave_the_stream_as_it_was),
                                      TEST(modes_that_do_not_suit_the_field_are_refused),
                                      TEST(extreme_exponents_are_modes_like_any_other),
                                      TEST(bad_options_are_refused),
                                      TEST(bad_pieces_and_regions_are_refused),
                                      TEST(a_missing_policy_changes_nothing),
                                      TEST(gpu_calls_need_a_gpu),
                                      TEST(batches_refuse_checksums_and_missing_values),
                                      TEST(time_counts_only_when_asked),
                                      CU_TEST_INFO_NULL};
