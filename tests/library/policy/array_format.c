/* What an array's stream holds: its carriers, its parts, its header and its golden files. */
#include "array_sample.h"

#include <math.h>

static array_sample sample_for(zest_array shape, settings chosen) {
  array_sample made = {1, chosen, .values = new_any_array(shape)};
  /* Every step is exact, so the values are the same on any machine. */
  for (uint64_t place = 0; place < made.values.count; place++) {
    double number = (double)(place * place % 211) / 4 + (double)(place % 3 * 30) - 20;
    bool is_fill = chosen.has_fill && place % 19 < 3;
    set_any_bits(&made.values, place,
                 is_fill ? chosen.fill : bits_of_number(made.values.real_type, number));
  }
  use_array_sample(&made);
  return made;
}

static void finish(array_sample *given, array_trip *trip) {
  free(given->values.memory.bytes);
  free_array_trip(trip);
}

static const uint32_t narrow_types[] = {ZEST_INT8,   ZEST_UINT8,   ZEST_INT16,
                                        ZEST_UINT16, ZEST_FLOAT16, ZEST_BFLOAT16};

/* In order, or shuffled, so that the type's ends meet in a block. */
static array_sample every_pattern(uint32_t type, settings chosen, bool shuffled) {
  array_sample made =
      sample_for((zest_array){type, 2, .size = {256, zest_type_size(type) == 1 ? 4 : 256}}, chosen);
  for (uint64_t place = 0; place < made.values.count; place++) {
    set_any_bits(&made.values, place, place * (shuffled ? 40503 : 1));
  }
  return made;
}

static void every_narrow_pattern_comes_back(void) {
  for (unsigned number = 0; number < 6; number++) {
    array_sample given =
        every_pattern(narrow_types[number], (settings){.mode = ZEST_MODE_REVERSIBLE}, number % 2);
    array_trip trip = trip_of_array(&given, subject);
    CHECK(same_blobs(trip.decoded.memory, given.values.memory) && !trip.result.warnings);
    finish(&given, &trip);
  }
}

static void integers_keep_small_tolerances_at_their_ends(void) {
  static const double tolerances[] = {0, 0.99, 1, 2.7};
  for (unsigned number = 0; number < (on_gpu() ? 16 : 64); number++) {
    settings chosen = {ZEST_MODE_ACCURACY,         .number = tolerances[(number + number / 16) % 4],
                       .fit = number / 4 % 2,      .keep_missing = true,
                       .has_fill = number / 8 % 2, .fill = 100};
    array_sample given = every_pattern(narrow_types[number % 4], chosen, true);
    array_trip trip = trip_of_array(&given, subject);
    check_array_promises(&given, &trip);
    CHECK(!trip.result.warnings);
    finish(&given, &trip);
  }
}

/* With no header, the bytes are those of the widened values as a plain field. */
static void narrow_types_are_widened_as_in_zarr(void) {
  for (unsigned number = 0; number < 6; number++) {
    uint32_t type = narrow_types[number];
    settings chosen = {ZEST_MODE_PRECISION, .number = 12, .no_header = true};
    array_sample given = sample_for((zest_array){type, 3, .size = {9, 1, 7}}, chosen);
    array_trip trip = trip_of_array(&given, subject);
    uint32_t carrier = is_integer_type(type) ? ZEST_INT32 : ZEST_FLOAT;
    array_sample wide = sample_for((zest_array){carrier, 3, .size = {9, 1, 7}}, chosen);
    int width = 8 * (int)zest_type_size(type);
    for (uint64_t place = 0; place < wide.values.count; place++) {
      long double value = number_of_bits(type, any_bits(&given.values, place));
      if (is_integer_type(type)) {
        value = ldexpl(value - least_of_type(type) - ldexpl(1, width - 1), 31 - width);
      }
      set_any_bits(&wide.values, place, bits_of_number(carrier, value));
    }
    zest_field field = zest_field_3d(carrier, 9, 1, 7);
    uint8_t due[1024];
    zest_result result;
    CHECK_OK(zest_compress(reference, &field, any_data(&wide.values), due, sizeof due, &result));
    CHECK(same_blobs(trip.stream, (blob){due, result.size}));
    free(wide.values.memory.bytes);
    finish(&given, &trip);
  }
}

static void parts_are_coded_as_fields_of_their_own(void) {
  enum { NX = 10, NY = 7, COMPONENTS = 3, MEMBERS = 2 };
  zest_array shape = {ZEST_DOUBLE, 5, {COMPONENTS, NX, 1, NY, MEMBERS}, .separate = 0x11};
  array_sample given = sample_for(shape, (settings){ZEST_MODE_ACCURACY, .number = 4});
  array_trip trip = trip_of_array(&given, subject);
  zest_header header;
  CHECK_OK(zest_read_array_header(subject, trip.stream.bytes, trip.stream.size, &shape, &header));
  CHECK(shape.separate == 0x15 && header.field.dims == 2 &&
        header.field.size[1] == 8 * COMPONENTS * MEMBERS);
  zest_field part = {ZEST_DOUBLE, 2, {NX, NY}, .stride = {COMPONENTS, COMPONENTS * NX}};
  any_array due = new_any_array(shape);
  uint64_t bits = header.bits;
  CHECK_OK(zest_stream_set_option(reference, ZEST_OPTION_HEADER, 0));
  for (size_t number = 0; number < COMPONENTS * MEMBERS; number++) {
    size_t first = number % COMPONENTS + number / COMPONENTS * COMPONENTS * NX * NY;
    uint8_t bytes[2048];
    zest_result result;
    CHECK_OK(zest_compress(reference, &part, (double *)any_data(&given.values) + first, bytes,
                           sizeof bytes, &result));
    CHECK_OK(zest_decompress(reference, &part, (double *)any_data(&due) + first, bytes, result.size,
                             NULL));
    bits += result.bits;
  }
  CHECK(same_blobs(trip.decoded.memory, due.memory) && trip.result.bits == bits);
  free(due.memory.bytes);
  finish(&given, &trip);
}

static void a_plain_array_is_a_zfp_stream(void) {
  array_sample given = sample_for((zest_array){ZEST_FLOAT, 3, .size = {9, 1, 7}},
                                  (settings){ZEST_MODE_RATE, .number = 8});
  array_trip trip = trip_of_array(&given, subject);
  zest_field field = zest_field_3d(ZEST_FLOAT, 9, 1, 7);
  uint8_t due[1024];
  zest_result result;
  CHECK_OK(zest_compress(reference, &field, any_data(&given.values), due, sizeof due, &result));
  CHECK(same_blobs(trip.stream, (blob){due, result.size}));
  free_array_trip(&trip);

  given.values.shape.separate = 2;
  trip = trip_of_array(&given, subject);
  CHECK(trip.stream.size < result.size / 2);
  CHECK_REFUSED(zest_decompress(subject, &field, any_data(&trip.decoded), trip.stream.bytes,
                                trip.stream.size, NULL),
                ZEST_ERROR_UNSUPPORTED, "zest_decompress_array");
  trip.decoded.shape.separate = 0;
  CHECK_OK(decode_array(&given, subject, trip.stream, NULL, &trip.decoded).status);
  trip.decoded.shape.size[2]--;
  CHECK_REFUSED(decode_array(&given, subject, trip.stream, NULL, &trip.decoded).status,
                ZEST_ERROR_MISMATCH, "9x1x7 float");
  finish(&given, &trip);
}

static void no_damage_to_an_array_passes_its_checksum(void) {
  settings chosen = {ZEST_MODE_ACCURACY,
                     .number = 3,
                     .index = true,
                     .keep_missing = true,
                     .has_fill = true,
                     .fill = 999,
                     .checksum = ZEST_CHECKSUM_CHAINED};
  array_sample given = sample_for((zest_array){ZEST_INT16, 2, {2, 9}, .separate = 1}, chosen);
  array_trip trip = trip_of_array(&given, reference);
  for (size_t size = 0; size < trip.stream.size; size++) {
    CHECK(
        decode_array(&given, subject, (blob){trip.stream.bytes, size}, NULL, &trip.decoded).status);
  }
  for (size_t bit = 0; bit < 8 * trip.stream.size; bit += on_gpu() ? 7 : 1) {
    trip.stream.bytes[bit / 8] ^= 1 << bit % 8;
    CHECK(decode_array(&given, subject, trip.stream, NULL, &trip.decoded).status);
    trip.stream.bytes[bit / 8] ^= 1 << bit % 8;
  }
  finish(&given, &trip);
}

static const struct {
  const char *name;
  zest_array shape;
  settings settings;
} golden_arrays[] = {
    {"array_float16_components.zest",
     {ZEST_FLOAT16, 3, {3, 10, 7}, .separate = 1},
     {ZEST_MODE_ACCURACY, .number = 0.1, .index = true, .keep_missing = true, .has_fill = true,
      .fill = 0xf0e2, .checksum = ZEST_CHECKSUM_PARALLEL}},
    {"array_bfloat16.zest",
     {ZEST_BFLOAT16, 1, {41}, .layout = ZEST_LAYOUT_BIG_ENDIAN},
     {.mode = ZEST_MODE_REVERSIBLE}},
    {"array_int8_6d.zest",
     {ZEST_INT8, 6, {5, 2, 1, 3, 2, 2}, .layout = ZEST_LAYOUT_X_FIRST},
     {ZEST_MODE_RATE, .number = 5}},
    {"array_uint8_8d.zest",
     {ZEST_UINT8, 8, {2, 5, 2, 1, 2, 2, 1, 2}, .separate = 0x35},
     {.mode = ZEST_MODE_REVERSIBLE}},
    {"array_int16.zest",
     {ZEST_INT16, 2, .size = {9, 6}},
     {ZEST_MODE_ACCURACY, .number = 2, .keep_missing = true, .has_fill = true, .fill = 0x8000}},
    {"array_uint16.zest",
     {ZEST_UINT16, 2, .size = {9, 6}},
     {ZEST_MODE_PRECISION, .number = 17, .keep_missing = true, .has_fill = true, .fill = 0}},
    {"array_uint32.zest", {ZEST_UINT32, 1, .size = {30}}, {ZEST_MODE_PRECISION, .number = 33}},
    {"array_uint32_bounded.zest",
     {ZEST_UINT32, 1, .size = {30}},
     {ZEST_MODE_ACCURACY, .number = 1}},
    {"array_uint64.zest", {ZEST_UINT64, 1, .size = {30}}, {ZEST_MODE_PRECISION, .number = 64}},
    {"array_complex.zest",
     {ZEST_COMPLEX_FLOAT, 3, {6, 5, 2}, .separate = 4},
     {ZEST_MODE_RATE, .number = 9}},
    {"array_single.zest", {ZEST_COMPLEX_DOUBLE, .dims = 0}, {.mode = ZEST_MODE_REVERSIBLE}},
    {"array_empty.zest", {ZEST_FLOAT, 2, .size = {3, 0}}, {.mode = ZEST_MODE_REVERSIBLE}}};

static void golden_arrays_are_read_and_written(void) {
  for (size_t number = 0; number < sizeof golden_arrays / sizeof *golden_arrays; number++) {
    array_sample given = sample_for(golden_arrays[number].shape, golden_arrays[number].settings);
    array_trip trip = trip_of_array(&given, subject);
    blob stored = read_golden(golden_arrays[number].name);
    CHECK(stored.bytes && same_blobs(trip.stream, stored));
    check_array_promises(&given, &trip);
    /* Where the mode promises nothing, these rates and precisions still keep the values near. */
    for (uint64_t place = 0; place < given.values.count; place++) {
      uint32_t type = given.values.real_type;
      CHECK(fabsl(number_of_bits(type, any_bits(&trip.decoded, place)) -
                  number_of_bits(type, any_bits(&given.values, place))) < 40);
    }
    free(stored.bytes);
    finish(&given, &trip);
  }
}

const CU_TestInfo array_format_tests[] = {
    TEST(every_narrow_pattern_comes_back),     TEST(integers_keep_small_tolerances_at_their_ends),
    TEST(narrow_types_are_widened_as_in_zarr), TEST(parts_are_coded_as_fields_of_their_own),
    TEST(a_plain_array_is_a_zfp_stream),       TEST(no_damage_to_an_array_passes_its_checksum),
    TEST(golden_arrays_are_read_and_written),  CU_TEST_INFO_NULL};
