#include "round_trip.h"

#include <math.h>
#include <stdio.h>

static void check_real_field(sample *given) {
  check_round_trip(given);
  if (given->settings.mode != ZEST_MODE_ACCURACY) {
    return;
  }
  given->settings.index = true;
  use_sample(given);
  check_round_trip(given);
  round_trip trip = reference_trip(given);
  size_t stream_bytes = padded_bytes(trip.result.bits);
  double share = (double)(trip.stream.size - stream_bytes) / (double)stream_bytes;
  printf("\n    %s: the index adds %.2f%% ", given->pattern, 100 * share);
  CHECK(share < 0.05);
  free_trip(&trip);
}

static void real_fields_with_a_small_index(void) { for_each_real_field(check_real_field); }

static void a_real_land_mask_costs_less_than_zeros(void) {
  const float fill = 9.96921e36F;
  sample ocean;
  if (!load_real_field("pop_temp_fill_320x384.f32", &ocean)) {
    return;
  }
  settings plain = {.mode = ZEST_MODE_ACCURACY, .number = 0.01};
  ocean.settings = plain;
  use_sample(&ocean);
  round_trip undeclared = subject_trip(&ocean);
  CHECK(undeclared.result.warnings == ZEST_WARNING_TOLERANCE);

  ocean.settings.keep_missing = ocean.settings.has_fill = true;
  memcpy(&ocean.settings.fill, &fill, sizeof fill);
  use_sample(&ocean);
  check_round_trip(&ocean);
  round_trip declared = subject_trip(&ocean);
  CHECK(!declared.result.warnings && largest_error(&ocean, &declared.decoded) <= 0.01);

  for (uint64_t place = 0; place < ocean.values.count; place++) {
    if (is_missing(&ocean, place)) {
      set_number(&ocean.values, place, 0);
    }
  }
  ocean.settings = plain;
  use_sample(&ocean);
  round_trip zeros = reference_trip(&ocean);
  printf("%zu bytes, against %zu with zeros ", declared.stream.size,
         whole_bytes(zeros.result.bits));
  CHECK(declared.stream.size <= whole_bytes(zeros.result.bits));
  free_trip(&undeclared);
  free_trip(&declared);
  free_trip(&zeros);
  free_array(&ocean.values);
}

static void check_silence(sample *given, settings chosen) {
  /* The ocean's own fill value, and for the others one that lies among or near their exponents. */
  const float narrow = strstr(given->pattern, "_fill_") ? 9.96921e36F : -9999;
  const double wide = -9999;
  for (unsigned declared = narrow > 0; declared < 2; declared++) {
    given->settings = chosen;
    given->settings.keep_missing = given->settings.has_fill = declared;
    bool is_narrow = given->values.field.type == ZEST_FLOAT;
    memcpy(&given->settings.fill, is_narrow ? (const void *)&narrow : &wide,
           given->values.value_bytes);
    use_sample(given);
    zest_result result;
    size_t bound = zest_compress_bound(subject, &given->values.field);
    free(subject_compress(given, bound, &result).bytes);
    CHECK(result.status == ZEST_OK && !(result.warnings & ~ZEST_WARNING_TOLERANCE));
  }
}

static void check_modes_of_a_kind(sample *given) {
  static const double factors[] = {1.0 / 16, 0.25, 1, 4};
  settings model = given->settings;
  for (unsigned number = 0; number < (model.mode == ZEST_MODE_REVERSIBLE ? 1 : 4); number++) {
    settings chosen = model;
    chosen.number *= factors[number];
    check_silence(given, chosen);
  }
}

static void real_fields_raise_no_false_alarm(void) { for_each_real_field(check_modes_of_a_kind); }

static void check_thorough_ratio(sample *given, double tolerance, double least) {
  given->settings =
      (settings){.mode = ZEST_MODE_ACCURACY, .number = tolerance, .fit = ZEST_FIT_THOROUGH};
  use_sample(given);
  round_trip trip = subject_trip(given);
  double ratio = (double)given->values.memory.size / (double)trip.stream.size;
  note("; ratio %.3f", ratio);
  CHECK(ratio >= 0.99 * least);
  CHECK(!trip.result.warnings && keeps_bound(given, &trip.decoded, tolerance));
  free_trip(&trip);
}

static void the_thorough_fit_reaches_its_ratios(void) {
  static const struct {
    const char *name;
    double ratios[3]; /* at 1e-2, 1e-3 and 1e-4 of the range */
  } fields[] = {{"vorticity_128x128x40.f32", {21.8, 6.49, 3.82}},
                {"wmag_91x91x91.f32", {16.8, 5.61, 3.42}},
                {"deepconv_u_100x100x50.f32", {373, 95.6, 32.6}},
                {"mitgcm_uvel_192x32x40.f64", {50.6, 15.6, 8.09}},
                {"cesm_ts_288x192.f32", {10.7, 5.75, 3.71}},
                {"hacc_vx_32768.f32", {4.13, 2.89, 2.25}},
                {"wrf_qrain_48x48x14x4.f32", {71.7, 24.8, 9.10}},
                {"wrf_u_49x48x14x4.f32", {31.8, 7.17, 3.45}}};
  if (on_gpu()) {
    skip_test("the thorough fit needs a CPU");
    return;
  }
  sample given;
  for (size_t at = 0;
       at < sizeof fields / sizeof *fields && load_real_field(fields[at].name, &given); at++) {
    zest_range range;
    CHECK_OK(zest_field_range(reference, &given.values.field, array_data(&given.values), &range));
    for (int cell = 0; cell < 3; cell++) {
      check_thorough_ratio(&given, pow(10, -2 - cell) * (range.max - range.min),
                           fields[at].ratios[cell]);
    }
    free_array(&given.values);
  }
}

const CU_TestInfo real_field_tests[] = {
    TEST(real_fields_with_a_small_index), TEST(real_fields_raise_no_false_alarm),
    TEST(a_real_land_mask_costs_less_than_zeros), TEST(the_thorough_fit_reaches_its_ratios),
    CU_TEST_INFO_NULL};
