/* The fit to a bound. The other tests of a policy meet it among their seeded samples. */
#include "hard_bounds.h"
#include "round_trip.h"
#include "slabs.h"

#include <math.h>
#include <stdio.h>

static unsigned searched, broken;

static void check_hard_bound(sample *given) {
  if (!use_hard_bound(given)) {
    return;
  }
  check_round_trip(given);
  round_trip fitted = reference_trip(given);
  /* Only the sign of a value is not the plain encoder's concern. */
  given->settings.non_negative = false;
  bool kept = keeps_bound(given, &fitted.decoded, given->settings.number);
  searched++;
  broken += !kept;
  if (!kept) {
    use_plain_tolerance(given);
    round_trip plain = reference_trip(given);
    CHECK(!keeps_bound(given, &plain.decoded, given->settings.number));
    free_trip(&plain);
  }
  free_trip(&fitted);
}

static void the_fit_breaks_no_tolerance_that_is_kept_without_it(void) {
  for_each_sample(3000, SMALL, check_hard_bound);
  for_each_sample(200, 0, check_hard_bound);
  printf("%u of %u fields broke it ", broken, searched);
  CHECK(searched < 200 || (broken && broken < searched));
}

static void check_scanned_magnitude(sample *given) {
  if (!fits_to_bound(given)) {
    return;
  }
  given->settings.no_header = false;
  given->settings.magnitude = largest_magnitude(given);
  use_sample(given);
  round_trip stated = reference_trip(given);
  given->settings.has_magnitude = false;
  use_sample(given);
  round_trip scanned = subject_trip(given);
  CHECK(same_blobs(scanned.stream, stated.stream));
  CHECK(scanned.result.warnings == stated.result.warnings);
  free_trip(&stated);
  free_trip(&scanned);
}

static void a_scan_finds_the_largest_magnitude(void) {
  for_each_sample(1000, ANY, check_scanned_magnitude);
}

static void check_left_alone(sample *given) {
  zest_mode mode = given->settings.mode;
  if (is_floating(given->values.field.type) &&
      (mode == ZEST_MODE_ACCURACY || mode == ZEST_MODE_RATE)) {
    return;
  }
  given->settings.fit = ZEST_FIT_OFF;
  use_sample(given);
  round_trip plain = reference_trip(given);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_FIT, ZEST_FIT_FAST));
  round_trip fitted = subject_trip(given);
  CHECK(same_blobs(fitted.stream, plain.stream));
  CHECK(fitted.result.warnings == plain.result.warnings);
  free_trip(&plain);
  free_trip(&fitted);
}

static void integers_and_other_modes_are_left_alone(void) {
  for_each_sample(300, ANY, check_left_alone);
}

enum { NX = 30, NY = 22, NZ = 9 };

/* Values from 1 to 3, fitted to a tolerance of 0.01. */
static sample waves(zest_type type, settings chosen) {
  sample made = {type, chosen, new_array(zest_field_3d(type, NX, NY, NZ)), "waves"};
  for (uint64_t place = 0; place < made.values.count; place++) {
    set_number(&made.values, place, 2 + sin((double)place / 7));
  }
  made.settings.mode = ZEST_MODE_ACCURACY;
  made.settings.number = 0.01;
  made.settings.fit = ZEST_FIT_FAST;
  use_sample(&made);
  return made;
}

static void check_needs_trailer(sample *given, blob stream) {
  zest_header header = {0};
  CHECK_OK(zest_read_header(subject, stream.bytes, stream.size, &header));
  CHECK(header.promises_trailer);
  CHECK_OK(subject_decompress(given, stream, NULL).status);
  stream.size -= zest_trailer_size(stream.bytes + stream.size - ZEST_FOOTER_BYTES);
  CHECK_STATUS(subject_decompress(given, stream, NULL).status, ZEST_ERROR_TRUNCATED);
}

static void a_fitted_stream_that_has_lost_its_trailer_is_refused(void) {
  const settings trailers[] = {
      {.index = true}, {.checksum = ZEST_CHECKSUM_CHAINED}, {.keep_missing = true}};
  for (unsigned run = 0; run < 2 * 3; run++) {
    sample given = waves(run % 2 ? ZEST_FLOAT : ZEST_DOUBLE, trailers[run / 2]);
    set_number(&given.values, 5, given.settings.keep_missing ? NAN : 2);
    round_trip trip = subject_trip(&given);
    check_needs_trailer(&given, trip.stream);
    free_trip(&trip);
    free_array(&given.values);
  }
}

static void a_copy_promises_the_trailer_that_it_adds(void) {
  sample given = waves(ZEST_FLOAT, (settings){0});
  round_trip trip = subject_trip(&given);
  CHECK(!has_trailer(&trip));
  memory_file from = {trip.stream.bytes, trip.stream.size, .is_pipe = false}, to = {0};
  zest_io input = io_for_reading(&from), output = io_for_writing(&to);
  zest_field field = given.values.field;
  zest_reader *reader = NULL;
  CHECK(configure(subject, &(settings){ZEST_MODE_REVERSIBLE, .index = true}, ZEST_FLOAT));
  if (CHECK_OK(zest_reader_open(subject, &input, &field, &reader)) &&
      CHECK_OK(zest_reader_copy(reader, &output, NULL))) {
    check_needs_trailer(&given, (blob){to.bytes, to.size});
  }
  zest_reader_close(reader, NULL);
  free(to.bytes);
  free_trip(&trip);
  free_array(&given.values);
}

static void a_late_missing_value_adds_the_promise(void) {
  sample given = waves(ZEST_FLOAT, (settings){.keep_missing = true, .has_magnitude = true});
  set_number(&given.values, given.values.count - 1, NAN);
  for (unsigned slabbing = 0; slabbing < 8; slabbing++) {
    memory_file file = {.is_pipe = slabbing % 2};
    zest_io io = io_for_writing(&file);
    if (CHECK_OK(write_slabs(subject, &given, &io, NULL, NULL))) {
      check_needs_trailer(&given, (blob){file.bytes, file.size});
    }
    free(file.bytes);
  }
  free_array(&given.values);
}

/* One value is changed after the sample was admitted. */
static void check_refusal(zest_type type, settings chosen, double number, const char *words) {
  sample given = waves(type, chosen);
  set_number(&given.values, random_below(&given.random, given.values.count), number);
  zest_result result;
  size_t bound = zest_compress_bound(subject, &given.values.field);
  free(subject_compress(&given, bound, &result).bytes);
  if (words) {
    memory_file file = {0};
    zest_io io = io_for_writing(&file);
    CHECK_REFUSED(result.status, ZEST_ERROR_ARGUMENT, words);
    CHECK_REFUSED(write_slabs(subject, &given, &io, NULL, NULL), ZEST_ERROR_ARGUMENT, words);
    free(file.bytes);
  } else {
    CHECK_OK(result.status);
  }
  free_array(&given.values);
}

static void values_outside_what_was_stated_are_refused(void) {
  const settings stated = {.has_magnitude = true, .magnitude = 3};
  const settings pointwise = {.has_magnitude = true, .magnitude = 3, .pointwise = 0.01};
  const settings non_negative = {.has_magnitude = true, .magnitude = 3, .non_negative = true};
  for (zest_type type = ZEST_FLOAT; type <= ZEST_DOUBLE; type++) {
    check_refusal(type, stated, -4, "above the largest magnitude");
    check_refusal(type, stated, 1e30, "above the largest magnitude");
    check_refusal(type, pointwise, 4, "above the largest magnitude");
    check_refusal(type, non_negative, -1e-40, "negative value");
    check_refusal(type, stated, -3, NULL);
    check_refusal(type, stated, INFINITY, NULL);
    check_refusal(type, non_negative, -0.0, NULL);
    check_refusal(type, non_negative, -INFINITY, NULL);
  }
}

static void calls_that_cannot_scan_need_a_magnitude(void) {
  static const char words[] = "zest_stream_set_magnitude";
  sample given = waves(ZEST_FLOAT, (settings){0});
  const zest_field *field = &given.values.field;
  const void *data = array_data(&given.values);
  blob buffer = new_blob(zest_compress_bound(subject, field));
  zest_status refusal = ZEST_ERROR_ARGUMENT;
  memory_file file = {0};
  zest_io io = io_for_writing(&file);
  zest_batch_item item = {array_data(&given.values), buffer.bytes, buffer.size, 0};
  zest_result result;
  CHECK_REFUSED(write_slabs(subject, &given, &io, NULL, NULL), refusal, words);
  CHECK_REFUSED(zest_write_header(subject, field, 0, buffer.bytes, buffer.size, NULL), refusal,
                words);
  CHECK_REFUSED(
      zest_compress_piece(subject, field, data, buffer.bytes, buffer.size, &(zest_piece){0}, NULL),
      refusal, words);
  CHECK_REFUSED(zest_compress_batch(subject, field, &item, 1, &result, NULL), refusal, words);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_HEADER, 0));
  CHECK_REFUSED(zest_compress(subject, field, data, buffer.bytes, buffer.size, NULL), refusal,
                words);
  CHECK(!file.size && is_untouched(buffer.bytes, buffer.size));
  free(buffer.bytes);
  free_array(&given.values);
}

static void check_ratio(sample *given, settings chosen, double fraction, double least) {
  zest_range range;
  CHECK_OK(zest_field_range(reference, &given->values.field, array_data(&given->values), &range));
  given->settings = chosen;
  given->settings.mode = ZEST_MODE_ACCURACY;
  given->settings.number = fraction * (range.max - range.min);
  use_sample(given);
  round_trip trip = subject_trip(given);
  double ratio = (double)given->values.memory.size / (double)trip.stream.size;
  note("; ratio %.3f", ratio);
  CHECK(ratio >= 0.98 * least);
  CHECK(!trip.result.warnings && keeps_bound(given, &trip.decoded, given->settings.number));
  free_trip(&trip);
}

/* The model leaves traces of negative rain. */
static void clip_at_zero(array *values) {
  for (uint64_t place = 0; place < values->count; place++) {
    set_number(values, place, fmax(number_at(values, place), 0));
  }
}

static void real_fields_reach_their_ratios(void) {
  static const struct {
    const char *name;
    double ratios[3];    /* at 1e-2, 1e-3 and 1e-4 of the range */
    double pointwise;    /* at 1e-6 of the range and 0.01 of each value */
    double non_negative; /* at 1e-3 of the range */
  } fields[] = {{"vorticity_128x128x40.f32", {13.72, 5.72, 3.52}, 2.90, 0},
                {"wmag_91x91x91.f32", {10.70, 4.97, 3.27}, 3.76, 0},
                {"deepconv_u_100x100x50.f32", {267, 78.9, 26.2}, 13.4, 0},
                {"mitgcm_uvel_192x32x40.f64", {31.81, 12.48, 7.72}, 0, 0},
                {"cesm_ts_288x192.f32", {8.50, 5.27, 3.48}, 0, 0},
                {"hacc_vx_32768.f32", {3.73, 2.76, 2.19}, 0, 0},
                {"wrf_qrain_48x48x14x4.f32", {47.40, 16.66, 7.64}, 0, 15.2},
                {"wrf_u_49x48x14x4.f32", {13.06, 5.21, 3.20}, 0, 0}};
  sample given;
  for (size_t at = 0; at < sizeof fields / sizeof *fields; at++) {
    if (!load_real_field(fields[at].name, &given)) {
      return;
    }
    for (int cell = 0; cell < 3; cell++) {
      check_ratio(&given, (settings){.fit = ZEST_FIT_FAST}, pow(10, -2 - cell),
                  fields[at].ratios[cell]);
    }
    if (fields[at].pointwise > 0) {
      check_ratio(&given, (settings){.pointwise = 0.01}, 1e-6, fields[at].pointwise);
    }
    if (fields[at].non_negative > 0) {
      clip_at_zero(&given.values);
      check_ratio(&given, (settings){.non_negative = true}, 1e-3, fields[at].non_negative);
    }
    free_array(&given.values);
  }
}

const CU_TestInfo fit_tests[] = {TEST(the_fit_breaks_no_tolerance_that_is_kept_without_it),
                                 TEST(a_scan_finds_the_largest_magnitude),
                                 TEST(integers_and_other_modes_are_left_alone),
                                 TEST(a_fitted_stream_that_has_lost_its_trailer_is_refused),
                                 TEST(a_copy_promises_the_trailer_that_it_adds),
                                 TEST(a_late_missing_value_adds_the_promise),
                                 TEST(values_outside_what_was_stated_are_refused),
                                 TEST(calls_that_cannot_scan_need_a_magnitude),
                                 TEST(real_fields_reach_their_ratios),
                                 CU_TEST_INFO_NULL};
