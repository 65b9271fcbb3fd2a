/* Small inputs that zfp gets wrong without a word. */
#include "round_trip.h"

#include <float.h>
#include <math.h>

static settings tolerance_of(double tolerance) {
  return (settings){.mode = ZEST_MODE_ACCURACY, .number = tolerance};
}

typedef struct verdict {
  uint32_t warnings;
  double error; /* among the valid values */
  uint64_t bits;
  double third; /* as decoded */
} verdict;

static verdict try_four(zest_type type, const void *values, settings chosen) {
  sample given = sample_of(zest_field_1d(type, 4), values, chosen);
  check_round_trip(&given);
  round_trip trip = subject_trip(&given);
  verdict found = {trip.result.warnings, largest_error(&given, &trip.decoded), trip.result.bits,
                   number_at(&trip.decoded, 2)};
  free_trip(&trip);
  free_array(&given.values);
  return found;
}

static void nonfinite_values_spare_their_neighbours(void) {
  const float marks[] = {NAN, INFINITY, -INFINITY};
  for (unsigned number = 0; number < 3; number++) {
    float values[] = {1, 2, marks[number], 4};
    settings chosen = tolerance_of(1e-3);
    verdict lost = try_four(ZEST_FLOAT, values, chosen);
    CHECK(lost.warnings == ZEST_WARNING_NONFINITE && lost.error <= 1e-3 &&
          fabs(lost.third) <= 1e-3);
    chosen.keep_missing = true;
    verdict kept = try_four(ZEST_FLOAT, values, chosen);
    CHECK(!kept.warnings && kept.error <= 1e-3);
    CHECK(number ? kept.third == marks[number] : isnan(kept.third));
  }
}

static void a_fill_value_warns_unless_declared(void) {
  float values[] = {10, 11, 1e36F, 13};
  settings chosen = tolerance_of(0.01);
  CHECK(try_four(ZEST_FLOAT, values, chosen).warnings == ZEST_WARNING_TOLERANCE);
  chosen.keep_missing = chosen.has_fill = true;
  memcpy(&chosen.fill, &values[2], sizeof *values);
  verdict kept = try_four(ZEST_FLOAT, values, chosen);
  CHECK(!kept.warnings && kept.error <= 0.01 && kept.third == values[2]);
}

static void each_way_to_break_a_tolerance_warns(void) {
  verdict no_planes =
      try_four(ZEST_FLOAT, (float[]){1e6F, 0.001F, 0.002F, 0.003F}, tolerance_of(1e-4));
  CHECK(no_planes.warnings == ZEST_WARNING_TOLERANCE && no_planes.error > 1e-4);
  verdict wrapped = try_four(ZEST_FLOAT, (float[]){30, -31, -25, 4}, tolerance_of(64));
  CHECK(wrapped.warnings == ZEST_WARNING_TOLERANCE && wrapped.error > 64);
  verdict overflow =
      try_four(ZEST_FLOAT, (float[]){FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX}, tolerance_of(1e36));
  CHECK(overflow.warnings == (ZEST_WARNING_TOLERANCE | ZEST_WARNING_OVERFLOW) &&
        isinf(overflow.error));
}

static void apply_along_each_axis(const double matrix[4][4], double *block, unsigned count) {
  for (unsigned step = 1; step < count; step *= 4) {
    for (unsigned line = 0; line < count / 4; line++) {
      double *at = block + line % step + line / step * step * 4;
      double was[4] = {at[0], at[step], at[2 * step], at[3 * step]};
      for (unsigned row = 0; row < 4; row++) {
        const double *gain = matrix[row];
        at[row * step] = gain[0] * was[0] + gain[1] * was[1] + gain[2] * was[2] + gain[3] * was[3];
      }
    }
  }
}

/* At a tolerance of 2, each coefficient of this block loses nearly the most that it can. The losses
 * add up at place (1, 1, ...), which is near -1 and so may decode below -2. */
static void make_wrapping_block(uint64_t *random, unsigned dims, double *block) {
  static const double forward[4][4] = {{4 / 16., 4 / 16., 4 / 16., 4 / 16.},
                                       {5 / 16., 1 / 16., -1 / 16., -5 / 16.},
                                       {-4 / 16., 4 / 16., 4 / 16., -4 / 16.},
                                       {-2 / 16., 6 / 16., -6 / 16., 2 / 16.}};
  static const double inverse[4][4] = {
      {1, 1.5, -1, -0.25}, {1, 0.5, 1, 1.25}, {1, -0.5, 1, -1.25}, {1, -1.5, -1, 0.25}};
  unsigned count = 1U << 2 * dims;
  double step = 2.0 / count;
  double spared = random_real(random) * (dims == 4 ? 0.04 : 0.12);
  for (unsigned place = 0; place < count; place++) {
    block[place] = place == (count - 1) / 3 ? -0.97 : 0.3 * random_real(random);
  }
  apply_along_each_axis(forward, block, count);
  for (unsigned place = 0; place < count; place++) {
    double loss = step * 2 / 3 * (0.999 - fabs(spared * random_real(random)));
    block[place] = round((block[place] - loss) / step) * step + loss;
  }
  apply_along_each_axis(inverse, block, count);
}

static void larger_blocks_that_wrap_warn(void) {
  uint64_t random = 1;
  for (unsigned kind = 2; kind < 8; kind++) {
    zest_field field = {kind % 2 ? ZEST_FLOAT : ZEST_DOUBLE, kind / 2 + 1, .size = {1, 1, 1, 1}};
    for (unsigned axis = 0; axis < field.dims; axis++) {
      field.size[axis] = 4;
    }
    sample given = {kind, tolerance_of(2), new_array(field), "wrapping"};
    use_sample(&given);
    unsigned wraps = 0;
    for (unsigned trial = 0; trial < 60; trial++) {
      double block[256];
      make_wrapping_block(&random, field.dims, block);
      for (uint64_t place = 0; place < given.values.count; place++) {
        set_number(&given.values, place, block[place]);
      }
      round_trip trip = subject_trip(&given);
      bool wrapped = largest_error(&given, &trip.decoded) > 2;
      CHECK(trip.result.warnings == (wrapped ? ZEST_WARNING_TOLERANCE : 0));
      wraps += wrapped;
      free_trip(&trip);
    }
    CHECK(wraps > 0);
    free_array(&given.values);
  }
}

static void tiny_values_are_as_accurate_as_others(void) {
  const float floats[][4] = {{1e-30F, 2e-30F, 3e-30F, 1.5e-30F}, {1e-39F, 1e-38F, 3e-40F, 1e-44F}};
  const double doubles[][4] = {{1e-300, 2e-300, 3e-300, 1.5e-300},
                               {1e-309, 2e-308, 3e-310, 1e-320}};
  settings chosen = {.mode = ZEST_MODE_PRECISION, .number = 32};
  for (unsigned number = 0; number < 2; number++) {
    float large_floats[4];
    double large_doubles[4];
    for (unsigned place = 0; place < 4; place++) {
      large_floats[place] = ldexpf(floats[number][place], 100);
      large_doubles[place] = ldexp(doubles[number][place], 1000);
    }
    double due = ldexp(try_four(ZEST_FLOAT, large_floats, chosen).error, -100);
    CHECK(try_four(ZEST_FLOAT, floats[number], chosen).error <= due + FLT_TRUE_MIN);
    due = ldexp(try_four(ZEST_DOUBLE, large_doubles, chosen).error, -1000);
    CHECK(try_four(ZEST_DOUBLE, doubles[number], chosen).error <= due + DBL_TRUE_MIN);
  }
}

static void integers_warn_of_what_lossy_modes_do(void) {
  CHECK(try_four(ZEST_INT32, (int32_t[]){10, 21, 33, 47}, tolerance_of(1)).warnings ==
        ZEST_WARNING_TOLERANCE_IGNORED);
  CHECK(strstr(zest_warning_message(ZEST_WARNING_TOLERANCE_IGNORED), "reversible"));
  int32_t largest[] = {INT32_MAX, INT32_MAX, INT32_MAX, INT32_MAX};
  CHECK(try_four(ZEST_INT32, largest, (settings){.mode = ZEST_MODE_RATE, .number = 8}).warnings ==
        ZEST_WARNING_INTEGER_RANGE);
}

static settings rate_of(double rate) { return (settings){.mode = ZEST_MODE_RATE, .number = rate}; }

static settings precision_of(unsigned planes) {
  return (settings){.mode = ZEST_MODE_PRECISION, .number = planes};
}

static void the_largest_values_warn_if_they_overflow(void) {
  const settings modes[] = {rate_of(8), precision_of(16)};
  for (unsigned mode = 0; mode < 2; mode++) {
    verdict narrow = try_four(ZEST_FLOAT, (float[]){-FLT_MAX, 1, 2, 3}, modes[mode]);
    CHECK(narrow.warnings == ZEST_WARNING_OVERFLOW && isinf(narrow.error));
    verdict wide = try_four(ZEST_DOUBLE, (double[]){-DBL_MAX, 1, 2, 3}, modes[mode]);
    CHECK(wide.warnings == ZEST_WARNING_OVERFLOW && isinf(wide.error));
    CHECK(!try_four(ZEST_FLOAT, (float[]){2e38F, 1, 2, 3}, modes[mode]).warnings);
  }
}

static settings with_fill(settings chosen, uint64_t fill) {
  chosen.keep_missing = chosen.has_fill = true;
  chosen.fill = fill;
  return chosen;
}

static void values_that_become_the_fill_warn(void) {
  const uint64_t minus_zero = 0x80000000;
  const uint32_t due = ZEST_WARNING_DECODES_AS_FILL;
  settings zero = with_fill(tolerance_of(0.01), 0);
  CHECK(try_four(ZEST_FLOAT, (float[]){0, 1e-4F, 2e-4F, 1e-4F}, zero).warnings == due);
  CHECK(try_four(ZEST_FLOAT, (float[]){3e-4F, 1e-4F, 2e-4F, 1e-4F}, zero).warnings == due);
  CHECK(try_four(ZEST_FLOAT, (float[]){0, 0, -0.0F, 0}, zero).warnings == due);
  CHECK(!try_four(ZEST_FLOAT, (float[]){0, 1, 2, 1}, zero).warnings);
  CHECK(!try_four(ZEST_FLOAT, (float[4]){0}, zero).warnings);
  settings other_zero = with_fill(tolerance_of(0.01), minus_zero);
  CHECK(try_four(ZEST_FLOAT, (float[]){0, 1e-4F, 2e-4F, 1e-4F}, other_zero).warnings == due);
  CHECK(!try_four(ZEST_FLOAT, (float[4]){0}, other_zero).warnings);
  int32_t integers[] = {1025, 1026, 1025, 1027};
  CHECK(try_four(ZEST_INT32, integers, with_fill(precision_of(26), 1024)).warnings == due);
  CHECK(!try_four(ZEST_INT32, integers, with_fill(precision_of(26), 1000)).warnings);
}

static void integers_that_are_all_wiped_warn(void) {
  const settings modes[] = {rate_of(4), precision_of(16)};
  for (unsigned mode = 0; mode < 2; mode++) {
    verdict narrow = try_four(ZEST_INT32, (int32_t[]){100, 200, 300, 400}, modes[mode]);
    CHECK(narrow.warnings == ZEST_WARNING_SMALL_INTEGERS && narrow.error == 400);
    verdict wide = try_four(ZEST_INT64, (int64_t[]){100, 200, 300, 400}, modes[mode]);
    CHECK(wide.warnings == ZEST_WARNING_SMALL_INTEGERS && wide.error == 400);
    CHECK(!try_four(ZEST_INT32, (int32_t[]){1 << 28, 200, 300, 400}, modes[mode]).warnings);
    CHECK(!try_four(ZEST_INT32, (int32_t[4]){0}, modes[mode]).warnings);
    CHECK(!try_four(ZEST_INT32, (int32_t[]){0, 7, 0, 0}, with_fill(modes[mode], 7)).warnings);
  }
}

static void a_low_rate_still_holds_the_exponent(void) {
  settings chosen = {.mode = ZEST_MODE_RATE, .number = 2, .no_header = true};
  CHECK(try_four(ZEST_FLOAT, (float[]){1, 2, 3, 4}, chosen).bits == 9);
  CHECK(try_four(ZEST_DOUBLE, (double[]){1, 2, 3, 4}, chosen).bits == 12);
}

static void reversible_zeros_are_padded(void) {
  settings chosen = {.mode = ZEST_MODE_EXPERT, .params = {40, 16658, 64, -1075}, .no_header = true};
  CHECK(try_four(ZEST_FLOAT, (float[4]){0}, chosen).bits == 40);
}

static void strides_do_not_change_the_stream(void) {
  static const int64_t strides[][3] = {{20, 5, 1}, {-1, -3, -12}, {4, -1, 12}, {-5, 15, 1}};
  static const uint64_t origin[4];
  float values[60];
  for (unsigned place = 0; place < 60; place++) {
    values[place] = (float)(place * place % 17);
  }
  zest_field field = zest_field_3d(ZEST_FLOAT, 3, 4, 5);
  sample plain = sample_of(field, values, (settings){.mode = ZEST_MODE_RATE, .number = 12});
  round_trip due = reference_trip(&plain);
  for (unsigned number = 0; number < 16; number++) {
    memcpy(field.stride, strides[number % 4], sizeof *strides);
    sample strided = {number, plain.settings, crop(&plain.values, origin, field), ""};
    array decoded = crop(&due.decoded, origin, field);
    round_trip trip = subject_trip(&strided);
    CHECK(same_blobs(trip.stream, due.stream));
    CHECK(same_blobs(trip.decoded.memory, decoded.memory));
    free_trip(&trip);
    free_array(&decoded);
    free_array(&strided.values);
  }
  free_trip(&due);
  free_array(&plain.values);
}

const CU_TestInfo hard_input_tests[] = {TEST(nonfinite_values_spare_their_neighbours),
                                        TEST(a_fill_value_warns_unless_declared),
                                        TEST(each_way_to_break_a_tolerance_warns),
                                        TEST(tiny_values_are_as_accurate_as_others),
                                        TEST(integers_warn_of_what_lossy_modes_do),
                                        TEST(the_largest_values_warn_if_they_overflow),
                                        TEST(values_that_become_the_fill_warn),
                                        TEST(integers_that_are_all_wiped_warn),
                                        TEST(a_low_rate_still_holds_the_exponent),
                                        TEST(reversible_zeros_are_padded),
                                        TEST(strides_do_not_change_the_stream),
                                        TEST(larger_blocks_that_wrap_warn),
                                        CU_TEST_INFO_NULL};
