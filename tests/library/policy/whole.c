#include "round_trip.h"

#include <math.h>
#include <stdio.h>

static void whole_plain_fields(void) { for_each_sample(600, 0, check_round_trip); }
static void whole_fields_with_trailers(void) { for_each_sample(1200, ANY, check_round_trip); }
static void whole_large_fields(void) { for_each_sample(12, ANY | LARGE, check_round_trip); }

static void check_large_index(sample *given) {
  given->settings = (settings){.mode = ZEST_MODE_PRECISION,
                               .number = (double)random_between(&given->random, 2, 30),
                               .threads = 3,
                               .index = true,
                               .checksum = (zest_checksum)random_between(
                                   &given->random, ZEST_CHECKSUM_CHAINED, ZEST_CHECKSUM_PARALLEL)};
  use_sample(given);
  check_round_trip(given);
}

/* Such an index is packed in parts, on OpenMP by several threads, and hashed afterwards. */
static void large_indexes(void) { for_each_sample(4, LARGE, check_large_index); }

/* Eight stretches of noise, of which every third is far louder. */
static sample make_stretches(zest_field field) {
  double quiet = field.type == ZEST_FLOAT ? 0x1p-24 : 0x1p-44;
  sample given = {.random = field.dims, .values = new_array(field), .pattern = "stretches"};
  for (uint64_t place = 0; place < given.values.count; place++) {
    bool loud = 8 * place / given.values.count % 3 == 2;
    set_number(&given.values, place, random_real(&given.random) * (loud ? 1 : quiet));
  }
  return given;
}

/* A GPU sizes its rows by the blocks just before, and takes a header that asks for more planes than
 * there are to be no header. At the fine tolerance both guesses fail; at the coarse one an entry of
 * the index has several blocks. */
static void fields_that_change_abruptly(void) {
  for (zest_type type = ZEST_FLOAT; type <= ZEST_DOUBLE; type++) {
    const zest_field fields[] = {zest_field_1d(type, 300001), zest_field_2d(type, 99, 3000),
                                 zest_field_3d(type, 30, 28, 350),
                                 zest_field_4d(type, 12, 12, 11, 180)};
    for (unsigned run = 0; run < 4 * 3; run++) {
      sample given = make_stretches(fields[run / 3]);
      double fine = type == ZEST_FLOAT ? 0x1p-26 : 0x1p-58;
      given.settings =
          (settings){ZEST_MODE_ACCURACY, .number = run % 3 == 2 ? 32 : fine, .index = run % 3 != 0};
      use_sample(&given);
      check_round_trip(&given);
      free_array(&given.values);
    }
  }
}

static void check_small_buffer(sample *given) {
  round_trip trip = reference_trip(given);
  size_t needed = trip.stream.size;
  size_t lacking = 1 + random_below(&given->random, one_in(&given->random, 2) ? 8 : needed);
  zest_result result;
  free(subject_compress(given, needed - lacking, &result).bytes);
  CHECK_STATUS(result.status, ZEST_ERROR_CAPACITY);
  CHECK(result.size == needed);
  CHECK_STATUS(
      zest_compress(subject, &given->values.field, array_data(&given->values), NULL, 0, &result),
      ZEST_ERROR_CAPACITY);
  CHECK(result.size == needed);
  free_trip(&trip);
}

static void small_buffers_report_the_size_needed(void) {
  for_each_sample(300, ANY, check_small_buffer);
}

static void check_two_streams(sample *given) {
  round_trip trip = reference_trip(given);
  size_t size = trip.stream.size;
  blob both = new_blob(2 * size);
  memcpy(both.bytes, trip.stream.bytes, size);
  if (one_in(&given->random, 2)) {
    memcpy(both.bytes + size, trip.stream.bytes, size);
  } else {
    both.size -= random_below(&given->random, size);
  }
  check_decoding(given, &trip, both, size);
  if (!has_trailer(&trip) && !given->settings.no_header) {
    size_t unpadded = whole_bytes(trip.result.bits);
    memcpy(both.bytes + unpadded, trip.stream.bytes, size);
    check_decoding(given, &trip, (blob){both.bytes, unpadded + size}, unpadded);
  }
  free(both.bytes);
  free_trip(&trip);
}

static void bytes_after_a_stream_are_left_over(void) {
  for_each_sample(300, ANY, check_two_streams);
}

static void check_header_rules(sample *given) {
  given->settings.no_header = false;
  if (given->settings.params.minbits > 32768) {
    return;
  }
  CHECK(configure(reference, &given->settings, given->values.field.type));
  round_trip trip = reference_trip(given);
  /* At the stream's own mean rate, a GPU is led to guess the header, and wrongly. */
  double rate = ((double)trip.result.bits - 96) / (double)given->values.count;
  settings other = {.mode = ZEST_MODE_RATE, .number = fmin(rate, 100)};
  CHECK(configure(subject, &other, given->values.field.type));
  zest_params before;
  zest_params after;
  zest_status usable = zest_stream_params(subject, &given->values.field, &before);
  check_decoding(given, &trip, trip.stream, trip.stream.size);
  CHECK_STATUS(zest_stream_params(subject, &given->values.field, &after), usable);
  CHECK(usable != ZEST_OK || memcmp(&before, &after, sizeof before) == 0);
  free_trip(&trip);
}

static void decoding_follows_the_header(void) { for_each_sample(200, ANY, check_header_rules); }

static void check_range(sample *given) {
  const array *values = &given->values;
  zest_range due = {.min = INFINITY, .max = -INFINITY};
  for (uint64_t place = 0; place < values->count; place++) {
    if (is_missing(given, place)) {
      due.missing++;
    } else {
      due.min = fmin(due.min, number_at(values, place));
      due.max = fmax(due.max, number_at(values, place));
    }
  }
  if (due.missing == values->count) {
    due.min = due.max = 0;
  }
  placed data = place_array(&given->random, values, ANY_MEMORY);
  zest_range range;
  double tolerance = -1;
  CHECK_OK(zest_field_range(subject, &values->field, data.bytes + values->first, &range));
  CHECK(range.min == due.min && range.max == due.max && range.missing == due.missing);
  CHECK_OK(zest_stream_set_relative_accuracy(subject, 0.125, &values->field,
                                             data.bytes + values->first, &tolerance));
  double extent = due.max - due.min;
  CHECK(tolerance == (isfinite(extent) ? extent / 8 : due.max / 8 - due.min / 8));
  take_back(&data, NULL);
}

static void ranges_leave_out_missing_values(void) {
  for_each_sample(300, ANY, check_range);
  for_each_sample(2, ANY | LARGE, check_range);
}

static unsigned searched;
static unsigned broken;

/* Values and tolerances near each other's limits, which is where a tolerance can break. */
static void check_tolerance(sample *given) {
  uint64_t *random = &given->random;
  array *values = &given->values;
  if (!is_floating(values->field.type)) {
    return;
  }
  int width = 8 * (int)values->value_bytes;
  int top = width == 32 ? 128 : 1024;
  int scale = one_in(random, 4) ? top - (int)random_below(random, 3)
                                : (int)random_between(random, -top - 10, top);
  unsigned style = (unsigned)random_below(random, 3);
  for (uint64_t place = 0; place < values->count; place++) {
    double number = random_real(random);
    number = style == 0 ? copysign(1 - fabs(number) / 16, number) : number;
    int drop = style == 1 && !one_in(random, 4) ? (int)random_below(random, width) : 0;
    set_number(values, place, ldexp(number * (1 - 0x1p-24), scale - drop));
  }
  int depth = (int)random_between(random, -3, one_in(random, 2) ? 3 : width + 2);
  double mantissa = one_in(random, 2) ? 1 : 1.5 + random_real(random) / 2;
  given->settings = (settings){.mode = ZEST_MODE_ACCURACY,
                               .number = fmin(ldexp(mantissa, scale - depth), 0x1p1023)};
  note("; searched at tolerance %a", given->settings.number);
  CHECK(configure(subject, &given->settings, values->field.type));
  CHECK(configure(reference, &given->settings, values->field.type));
  check_round_trip(given);
  round_trip trip = reference_trip(given);
  searched++;
  broken += largest_error(given, &trip.decoded) > given->settings.number;
  free_trip(&trip);
}

static void a_broken_tolerance_always_warns(void) {
  for_each_sample(4000, SMALL, check_tolerance);
  printf("%u of %u fields broke it ", broken, searched);
  CHECK(searched < 200 || (broken && broken < searched));
}

const CU_TestInfo whole_tests[] = {TEST(whole_plain_fields),
                                   TEST(whole_fields_with_trailers),
                                   TEST(whole_large_fields),
                                   TEST(large_indexes),
                                   TEST(fields_that_change_abruptly),
                                   TEST(small_buffers_report_the_size_needed),
                                   TEST(bytes_after_a_stream_are_left_over),
                                   TEST(decoding_follows_the_header),
                                   TEST(ranges_leave_out_missing_values),
                                   TEST(a_broken_tolerance_always_warns),
                                   CU_TEST_INFO_NULL};
