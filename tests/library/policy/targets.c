/* A PSNR or a ratio in place of a tolerance. */
#include "array_sample.h"
#include "round_trip.h"

#include <math.h>

typedef enum scene { WAVE, NOISE, SPARSE, MASKED } scene;

static const double land = -9999;

static sample make_scene(scene chosen, zest_field field) {
  sample given = {1, {.mode = ZEST_MODE_REVERSIBLE}, new_array(field), "a scene"};
  for (uint64_t place = 0; place < given.values.count; place++) {
    uint64_t at[4];
    coordinates_of(&given.values.field, place, at);
    double wave = sin((double)at[0] / 9 + (double)at[2] / 7) * cos((double)(at[1] + at[3]) / 13);
    double noise = random_real(&given.random);
    double value = chosen == NOISE ? noise : 20 + 10 * wave + noise / 100;
    bool is_rare = wave > 0.95;
    set_number(&given.values, place,
               chosen == SPARSE              ? is_rare * value
               : chosen == MASKED && is_rare ? land
                                             : value);
    given.settings.fill = is_rare ? bits_at(&given.values, place) : given.settings.fill;
  }
  given.settings.has_fill = given.settings.keep_missing = chosen == MASKED;
  given.settings.index = chosen == MASKED;
  given.settings.checksum = chosen == MASKED ? ZEST_CHECKSUM_CHAINED : ZEST_CHECKSUM_OFF;
  return given;
}

static double psnr_of(const array *values, const array *decoded) {
  double min = INFINITY, max = -INFINITY, squares = 0, count = 0;
  for (uint64_t place = 0; place < values->count; place++) {
    double value = number_at(values, place), error = value - number_at(decoded, place);
    if (value != land) {
      min = fmin(min, value), max = fmax(max, value), squares += error * error, count++;
    }
  }
  return squares > 0 ? 20 * log10((max - min) / 2 / sqrt(squares / count)) : INFINITY;
}

/* What the subject's settings achieve. */
static double achieved(sample *given, zest_target target, uint32_t *warnings) {
  const zest_field *field = &given->values.field;
  zest_result result;
  blob coded = subject_compress(given, zest_compress_bound(subject, field), &result);
  array decoded = new_array(*field);
  CHECK_OK(zest_decompress(reference, field, array_data(&decoded), coded.bytes, result.size, NULL));
  double figure = target == ZEST_TARGET_PSNR
                      ? psnr_of(&given->values, &decoded)
                      : (double)zest_field_bytes(field) / (double)result.size;
  *warnings = result.warnings;
  free_array(&decoded);
  free(coded.bytes);
  return figure;
}

typedef struct cutter {
  const array *values;
  unsigned calls_left;
} cutter;

static zest_status give_layer(void *user, uint64_t number, zest_field *slab, const void **data) {
  cutter *from = user;
  unsigned last = from->values->field.dims - 1;
  uint64_t at[4] = {0}, thickness = last ? 4 : 400;
  at[last] = number * thickness;
  *slab = from->values->field;
  memcpy(slab->stride, from->values->stride, sizeof slab->stride);
  slab->size[last] =
      slab->size[last] - at[last] < thickness ? slab->size[last] - at[last] : thickness;
  *data = value_address(from->values, at);
  return from->calls_left-- ? ZEST_OK : ZEST_ERROR_IO;
}

static void check_goal(sample *given, zest_target target, double goal) {
  const zest_field *field = &given->values.field;
  double tolerance = 0, serial = -1;
  uint32_t warnings;
  use_sample(given);
  note("; target %d, goal %g", target, goal);
  placed data = place_array(&given->random, &given->values, on_gpu() ? DEVICE : ANY_MEMORY);
  CHECK_OK(zest_stream_set_target(subject, target, goal, field, data.bytes + given->values.first,
                                  &tolerance));
  take_back(&data, NULL);
  CHECK_OK(zest_stream_set_target_in_slabs(reference, target, goal, field, give_layer,
                                           &(cutter){&given->values, ~0U}, &serial));
  CHECK(tolerance == serial);
  double figure = achieved(given, target, &warnings);
  CHECK(figure >= goal && figure <= (target == ZEST_TARGET_PSNR ? goal + 0.5 : goal * 1.05));
  CHECK(warnings == 0);
}

static void goals_are_met_closely_however_the_field_is_held(void) {
  zest_field strided = zest_field_3d(ZEST_DOUBLE, 37, 22, 19);
  strided.stride[0] = -2, strided.stride[1] = 80, strided.stride[2] = 2000;
  /* The first is large enough to be sampled. */
  const zest_field fields[] = {zest_field_3d(ZEST_FLOAT, 70, 50, 41), strided,
                               zest_field_1d(ZEST_FLOAT, 5001), zest_field_2d(ZEST_DOUBLE, 99, 90),
                               zest_field_4d(ZEST_FLOAT, 16, 12, 11, 9)};
  for (size_t at = 0; at < sizeof fields / sizeof *fields; at++) {
    for (scene chosen = WAVE; chosen <= MASKED; chosen++) {
      sample given = make_scene(chosen, fields[at]);
      check_goal(&given, ZEST_TARGET_PSNR, 40 + 7.0 * (double)at);
      check_goal(&given, ZEST_TARGET_RATIO, chosen == SPARSE ? 25 : 4 + (double)at);
      free_array(&given.values);
    }
  }
}

static void a_goal_that_cannot_be_approached_is_exceeded_with_a_warning(void) {
  sample given = make_scene(WAVE, zest_field_2d(ZEST_FLOAT, 40, 40));
  for (uint64_t place = 0; place < given.values.count; place++) {
    set_number(&given.values, place, 3.7);
  }
  for (zest_target target = ZEST_TARGET_PSNR; target <= ZEST_TARGET_RATIO; target++) {
    uint32_t warnings;
    use_sample(&given);
    CHECK_OK(zest_stream_set_target(subject, target, 2, &given.values.field,
                                    array_data(&given.values), NULL));
    CHECK(achieved(&given, target, &warnings) > 3 && warnings == ZEST_WARNING_TARGET_EXCEEDED);
    CHECK(strstr(zest_stream_warning(subject, ZEST_WARNING_TARGET_EXCEEDED), "of 2"));
    CHECK_OK(zest_stream_set_accuracy(subject, 1));
    achieved(&given, target, &warnings);
    CHECK(warnings == 0);
  }
  free_array(&given.values);
}

static void a_failed_search_changes_nothing(void) {
  sample given = make_scene(NOISE, zest_field_2d(ZEST_DOUBLE, 40, 40));
  zest_field field = given.values.field, integers = zest_field_1d(ZEST_INT32, 8);
  const void *data = array_data(&given.values);
  zest_params params;
  set_number(&given.values, 5, 1e-30);
  use_sample(&given);
  CHECK_REFUSED(zest_stream_set_target(subject, ZEST_TARGET_RATIO, 2000, &field, data, NULL),
                ZEST_ERROR_LIMIT, "every value lost");
  CHECK_REFUSED(zest_stream_set_target(subject, ZEST_TARGET_PSNR, 900, &field, data, NULL),
                ZEST_ERROR_LIMIT, "reversible");
  CHECK_REFUSED(zest_stream_set_target(subject, ZEST_TARGET_PSNR, NAN, &field, data, NULL),
                ZEST_ERROR_ARGUMENT, "PSNR");
  CHECK_REFUSED(zest_stream_set_target(subject, ZEST_TARGET_RATIO, 0.5, &field, data, NULL),
                ZEST_ERROR_ARGUMENT, "ratio");
  CHECK_REFUSED(zest_stream_set_target(subject, (zest_target)3, 5, &field, data, NULL),
                ZEST_ERROR_ARGUMENT, "no target");
  CHECK_REFUSED(zest_stream_set_target(subject, ZEST_TARGET_RATIO, 5, &integers, data, NULL),
                ZEST_ERROR_UNSUPPORTED, "int32");
  CHECK_REFUSED(zest_stream_set_target(subject, ZEST_TARGET_RATIO, 5, &field, NULL, NULL),
                ZEST_ERROR_ARGUMENT, "`data`");
  CHECK_REFUSED(zest_stream_set_target(subject, ZEST_TARGET_RATIO, 5, NULL, data, NULL),
                ZEST_ERROR_ARGUMENT, "`field`");
  CHECK_REFUSED(zest_stream_set_target_in_slabs(subject, ZEST_TARGET_PSNR, 50, &field, give_layer,
                                                &(cutter){&given.values, 13}, NULL),
                ZEST_ERROR_IO, "Slab 3");
  CHECK_OK(zest_stream_params(subject, &field, &params));
  CHECK(zest_params_mode(&params) == ZEST_MODE_REVERSIBLE);
  CHECK(zest_stream_option(subject, ZEST_OPTION_FIT) == ZEST_FIT_OFF);
  free_array(&given.values);
}

/* Its last layers are the roughest, so it would show if their completions counted. */
static array_sample make_array_scene(zest_array shape, uint64_t seed) {
  array_sample given = {seed, {.mode = ZEST_MODE_REVERSIBLE}, .values = new_any_array(shape)};
  any_array *values = &given.values;
  uint64_t noise = 1;
  given.settings.has_fill = given.settings.keep_missing = true;
  given.settings.fill = bits_of_number(values->real_type, 250);
  for (uint64_t place = 0; place < values->count; place++) {
    double share = (double)place / (double)values->count;
    double value = 100 + 60 * sin(9 * share) + 40 * pow(share, 8) * random_real(&noise);
    set_any_bits(values, place,
                 place % 997 < 20 ? given.settings.fill : bits_of_number(values->real_type, value));
  }
  return given;
}

static double psnr_of_array(const array_sample *given, const any_array *decoded) {
  double min = INFINITY, max = -INFINITY, squares = 0, count = 0;
  for (uint64_t place = 0; place < decoded->count; place++) {
    double value = (double)number_of_bits(decoded->real_type, any_bits(&given->values, place));
    double error = value - (double)number_of_bits(decoded->real_type, any_bits(decoded, place));
    if (!is_missing_at(given, place)) {
      min = fmin(min, value), max = fmax(max, value), squares += error * error, count++;
    }
  }
  return 20 * log10((max - min) / 2 / sqrt(squares / count));
}

static void check_array_target(zest_array shape, zest_target target, double goal, uint64_t seed) {
  choose_any_strides(&seed, &shape);
  array_sample given = make_array_scene(shape, seed);
  const any_array *values = &given.values;
  double due = 0, found = -1;
  use_array_sample(&given);
  placed data = place(&given.random, values->memory, values->real_bytes, ANY_MEMORY);
  CHECK_OK(zest_stream_set_array_target(reference, target, goal, &shape, any_data(values), NULL,
                                        NULL, &due));
  CHECK_OK(zest_stream_set_array_target(subject, target, goal, &shape, data.bytes + values->first,
                                        NULL, NULL, &found));
  take_back(&data, NULL);
  CHECK(found == due);
  array_trip trip = trip_of_array(&given, subject);
  double figure = target == ZEST_TARGET_PSNR
                      ? psnr_of_array(&given, &trip.decoded)
                      : (double)(values->count * values->real_bytes) / (double)trip.result.size;
  CHECK(!trip.result.warnings && figure >= goal);
  CHECK(figure <= (target == ZEST_TARGET_PSNR ? goal + 0.5 : goal * 1.05));
  free_array_trip(&trip);
  free(values->memory.bytes);
}

static void arrays_meet_goals_in_their_own_type(void) {
  static const zest_array shapes[] = {{ZEST_UINT8, 3, .size = {30, 21, 13}},
                                      {ZEST_INT16, 3, .size = {60, 50, 45}},
                                      {ZEST_UINT32, 2, .size = {3, 2001}, .separate = 1},
                                      {ZEST_FLOAT16, 4, .size = {3, 30, 21, 5}, .separate = 1},
                                      {ZEST_BFLOAT16, 5, .size = {9, 8, 7, 5, 3}},
                                      {ZEST_COMPLEX_FLOAT, 2, .size = {700, 9}},
                                      {ZEST_DOUBLE, 2, .size = {100, 50}}};
  for (size_t at = 0; at < sizeof shapes / sizeof *shapes; at++) {
    check_array_target(shapes[at], ZEST_TARGET_PSNR, 38, 2 * at + 1);
    check_array_target(shapes[at], ZEST_TARGET_RATIO, 4, 2 * at + 2);
  }
}

static zest_status give_empty_slab(void *user, uint64_t number, zest_array *slab,
                                   const void **data) {
  *slab = (zest_array){ZEST_INT16, 1, .size = {0}};
  *data = user;
  return number ? ZEST_ERROR_IO : ZEST_OK;
}

static zest_status aim_at(zest_array shape, const void *data, bool has_source) {
  return zest_stream_set_array_target(subject, ZEST_TARGET_PSNR, 40, &shape, data,
                                      has_source ? give_empty_slab : NULL, NULL, NULL);
}

static void an_arrays_target_needs_values_that_have_a_tolerance(void) {
  static const uint64_t values[8];
  const zest_array line = {ZEST_INT16, 1, .size = {8}};
  CHECK(configure(subject, &(settings){.mode = ZEST_MODE_REVERSIBLE}, ZEST_INT16));
  CHECK_REFUSED(aim_at(line, NULL, false), ZEST_ERROR_ARGUMENT, "`data`");
  CHECK_REFUSED(aim_at(line, values, true), ZEST_ERROR_ARGUMENT, "not both");
  CHECK_REFUSED(aim_at(line, NULL, true), ZEST_ERROR_ARGUMENT, "empty slab");
  CHECK_REFUSED(aim_at((zest_array){ZEST_INT16, 1, .size = {0}}, values, false),
                ZEST_ERROR_ARGUMENT, "empty array");
  CHECK_REFUSED(aim_at((zest_array){ZEST_UINT64, 1, .size = {8}}, values, false),
                ZEST_ERROR_UNSUPPORTED, "uint64");
  CHECK_REFUSED(
      zest_stream_set_array_target(subject, ZEST_TARGET_PSNR, 40, NULL, values, NULL, NULL, NULL),
      ZEST_ERROR_ARGUMENT, "`array`");
  CHECK(zest_stream_option(subject, ZEST_OPTION_FIT) == ZEST_FIT_OFF);
}

const CU_TestInfo target_tests[] = {
    TEST(goals_are_met_closely_however_the_field_is_held),
    TEST(a_goal_that_cannot_be_approached_is_exceeded_with_a_warning),
    TEST(arrays_meet_goals_in_their_own_type),
    TEST(an_arrays_target_needs_values_that_have_a_tolerance),
    TEST(a_failed_search_changes_nothing),
    CU_TEST_INFO_NULL};
