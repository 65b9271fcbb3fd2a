/* Files that zest has written. Every later version must read them, and write them again unless they
 * are fitted. */
#include "round_trip.h"

#include <math.h>

typedef struct golden_file {
  const char *name;
  zest_field field;
  settings settings;
} golden_file;

enum { FILL = 0x7cf00000 }; /* 9.96921e36 as a float */

static const golden_file files[] = {
    {"plain_3d.zfp", {ZEST_FLOAT, 3, {9, 6, 5}, {0}, {0}}, {ZEST_MODE_RATE, .number = 5.3}},
    {"index_1d.zfp",
     {ZEST_DOUBLE, 1, {1000}, {0}, {0}},
     {ZEST_MODE_PRECISION, .number = 9, .index = true}},
    {"index_3d.zfp",
     {ZEST_FLOAT, 3, {33, 33, 3}, {0}, {0}},
     {ZEST_MODE_ACCURACY, .number = 0.02, .index = true}},
    {"index_sparse_2d.zfp",
     {ZEST_FLOAT, 2, {61, 50}, {0}, {0}},
     {ZEST_MODE_ACCURACY, .number = 40, .index = true}},
    {"checksum_4d.zfp",
     {ZEST_INT32, 4, {5, 4, 3, 2}, {0}, {0}},
     {ZEST_MODE_REVERSIBLE, .checksum = ZEST_CHECKSUM_CHAINED}},
    {"parallel_checksum_3d.zfp",
     {ZEST_FLOAT, 3, {20, 16, 12}, {0}, {0}},
     {ZEST_MODE_RATE, .number = 20, .checksum = ZEST_CHECKSUM_PARALLEL}},
    {"missing_2d.zfp",
     {ZEST_FLOAT, 2, {50, 41}, {0}, {0}},
     {ZEST_MODE_ACCURACY, .number = 1, .index = true, .keep_missing = true, .has_fill = true,
      .fill = FILL}},
    {"missing_integers_2d.zfp",
     {ZEST_INT64, 2, {10, 9}, {0}, {0}},
     {ZEST_MODE_RATE, .number = 60, .keep_missing = true, .has_fill = true, .fill = FILL}},
    {"everything_3d.zfp",
     {ZEST_DOUBLE, 3, {10, 7, 6}, {0}, {0}},
     {ZEST_MODE_ACCURACY, .number = 0.01, .index = true, .checksum = ZEST_CHECKSUM_CHAINED,
      .keep_missing = true}}};

/* Every step is exact, so the values are the same on any machine. */
static sample golden_sample(const golden_file *file) {
  sample made = {0, file->settings, new_array(file->field), file->name};
  for (uint64_t place = 0; place < made.values.count; place++) {
    uint64_t at[4];
    coordinates_of(&made.values.field, place, at);
    set_number(&made.values, place,
               (double)(at[0] * at[0] % 701 + 9 * at[1] + 20 * at[2] * (1 + at[3])) / 8 - 30);
    if (file->settings.keep_missing && place % 37 == 5 && is_floating(file->field.type)) {
      set_number(&made.values, place, place % 2 ? NAN : -INFINITY);
    } else if (file->settings.has_fill && place % 19 < 3) {
      set_bits(&made.values, place, file->settings.fill);
    }
  }
  use_sample(&made);
  return made;
}

static void golden_files_are_read_and_written(void) {
  for (size_t number = 0; number < sizeof files / sizeof *files; number++) {
    sample given = golden_sample(&files[number]);
    round_trip trip = subject_trip(&given);
    blob stored = read_golden(files[number].name);
    if (CHECK(stored.bytes)) {
      CHECK(same_blobs(trip.stream, stored));
      check_decoding(&given, &trip, stored, stored.size);
      check_round_trip(&given);
    }
    free(stored.bytes);
    free_trip(&trip);
    free_array(&given.values);
  }
}

/* A later fit may write other bytes, so these are only read. */
static const golden_file fitted_files[] = {
    {"fitted_3d.zfp",
     {ZEST_FLOAT, 3, {21, 10, 6}, {0}, {0}},
     {ZEST_MODE_ACCURACY, .number = 0.3, .index = true, .checksum = ZEST_CHECKSUM_CHAINED,
      .fit = ZEST_FIT_FAST}},
    {"fitted_pointwise_2d.zfp",
     {ZEST_DOUBLE, 2, {30, 21}, {0}, {0}},
     {ZEST_MODE_ACCURACY, .number = 0.001, .keep_missing = true, .pointwise = 0.01}}};

static void fitted_golden_files_are_read_and_promise_their_trailers(void) {
  for (size_t number = 0; number < sizeof fitted_files / sizeof *fitted_files; number++) {
    sample given = golden_sample(&fitted_files[number]);
    blob stored = read_golden(fitted_files[number].name);
    if (CHECK(stored.bytes)) {
      array decoded;
      zest_result result = subject_decompress(&given, stored, &decoded);
      CHECK(result.status == ZEST_OK && result.size == stored.size && !result.warnings);
      CHECK(keeps_bound(&given, &decoded, given.settings.number));
      CHECK(keeps_missing_values(&given, &decoded));
      stored.size = padded_bytes(result.bits);
      CHECK_STATUS(subject_decompress(&given, stored, NULL).status, ZEST_ERROR_TRUNCATED);
      free_array(&decoded);
    }
    free(stored.bytes);
    free_array(&given.values);
  }
}

const CU_TestInfo golden_tests[] = {TEST(golden_files_are_read_and_written),
                                    TEST(fitted_golden_files_are_read_and_promise_their_trailers),
                                    CU_TEST_INFO_NULL};
