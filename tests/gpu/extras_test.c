/* Checksums and missing values that a GPU writes and reads by itself. */
#include <math.h>

#include "calls.h"

static void check_both_ways(sample *given) {
  use_sample(given);
  calls made = prepare_calls(subject, given);
  CHECK_OK(enqueue_calls(subject, &made, NULL));
  check_calls(&made);
  check_round_trip(given);
}

static sample make_noise(zest_field field, settings chosen) {
  sample made = {field.size[0], chosen, new_array(field), "noise"};
  for (uint64_t place = 0; place < made.values.count; place++) {
    set_number(&made.values, place, random_real(&made.random));
  }
  return made;
}

/* Each block has `spread` words. */
static sample make_words(size_t words, size_t spread, zest_checksum kind) {
  settings chosen = {ZEST_MODE_RATE, .number = 16 * (double)spread, .no_header = true,
                     .checksum = kind};
  return make_noise(zest_field_1d(ZEST_FLOAT, 4 * (words / spread)), chosen);
}

static void check_checksums_of(size_t words, size_t spread) {
  for (zest_checksum kind = ZEST_CHECKSUM_CHAINED; kind <= ZEST_CHECKSUM_PARALLEL; kind++) {
    sample given = make_words(words, spread, kind);
    check_both_ways(&given);
    free_array(&given.values);
  }
}

/* Eight words of trailer are hashed too. XXH3 changes its method at 16, 30 and 128 words. */
static void checksums_of_any_length_equal_the_hosts(void) {
  static const size_t around[] = {128, 512};
  for (size_t words = 1; words <= 33; words++) {
    check_checksums_of(words, 1);
  }
  for (size_t i = 0; i < sizeof around / sizeof *around; i++) {
    for (size_t words = around[i] - 9; words < around[i] + 2; words++) {
      check_checksums_of(words, 1);
    }
  }
  check_checksums_of(4096 - 7, 1); /* the chain's last tile has no whole block */
  check_checksums_of(70005, 5);
}

static void check_on_host(sample *given, memory_kind memory) {
  const zest_field *field = &given->values.field;
  use_sample(given);
  round_trip due = reference_trip(given);
  size_t size = due.stream.size;
  void *values = array_data(&given->values);
  placed buffer = place_empty(&given->random, size, memory);
  CHECK_OK(zest_compress(subject, field, values, buffer.bytes, size, NULL));
  CHECK(same_blobs((blob){buffer.bytes, size}, due.stream));
  CHECK_OK(zest_decompress(subject, field, values, buffer.bytes, size, NULL));
  for (size_t byte = 0; byte < size - 100; byte += size / 4 - 100) {
    buffer.bytes[byte] ^= 1;
    CHECK_STATUS(zest_decompress(subject, field, values, buffer.bytes, size, NULL),
                 ZEST_ERROR_CHECKSUM);
    buffer.bytes[byte] ^= 1;
  }
  take_back(&buffer, NULL);
  free_trip(&due);
}

/* The least memory has room for 85 leaves in a slot, and takes 84 at a time. The shorter stream
 * just fills its fourth window, and the longer needs a fifth. */
static void streams_on_the_host_are_hashed_in_windows(void) {
  enum { WORDS = (3 * 84 + 85) * 512 - 9, SPREAD = 5 };
  for (zest_checksum kind = ZEST_CHECKSUM_CHAINED; kind <= ZEST_CHECKSUM_PARALLEL; kind++) {
    for (unsigned longer = 0; longer < 2; longer++) {
      sample given = make_words(WORDS + longer * SPREAD, SPREAD, kind);
      given.settings.little_device_memory = true;
      check_on_host(&given, longer ? PINNED : BEFORE_GUARD_PAGE);
      free_array(&given.values);
    }
  }
}

typedef enum mask { NONE, FIRST, LAST, ALL, CHEQUERED, ALL_DIFFERENT, COASTS, MASKS } mask;

static void apply_mask(sample *given, mask kind) {
  array *values = &given->values;
  uint64_t nan = values->value_bytes == 4 ? 0x7fc00000 : 0x7ff8000000000000;
  uint64_t change = 0;
  bool on_land = false;
  for (uint64_t place = 0; place < values->count; place++) {
    if (place == change) {
      on_land = !on_land;
      change += 1 + random_below(&given->random, one_in(&given->random, 200) ? 30000 : 40);
    }
    bool masked[MASKS] = {false, !place, place + 1 == values->count, true, place % 2,
                          true,  on_land};
    uint64_t pattern = kind == ALL_DIFFERENT          ? nan + place
                       : kind == COASTS && change % 3 ? given->settings.fill
                                                      : nan;
    if (masked[kind]) {
      set_bits(values, place, pattern);
    }
  }
}

static void check_mask(zest_field field, settings chosen, mask kind) {
  chosen.keep_missing = chosen.has_fill = true;
  sample given = make_noise(field, chosen);
  apply_mask(&given, kind);
  check_both_ways(&given);
  free_array(&given.values);
}

/* With no index or checksum the header grows, and the blocks move. The first field ends with a tile
 * of places, and the second has ghost cells. */
static void any_mask_is_listed_and_restored(void) {
  zest_field ghosted = zest_field_3d(ZEST_DOUBLE, 37, 20, 17);
  ghosted.stride[1] = 40;
  ghosted.stride[2] = -1000;
  for (mask kind = NONE; kind < MASKS; kind++) {
    check_mask(zest_field_2d(ZEST_FLOAT, 128, 128), (settings){ZEST_MODE_RATE, .number = 11}, kind);
    check_mask(ghosted, (settings){ZEST_MODE_ACCURACY, .number = 0.1, .index = kind % 2}, kind);
  }
}

/* The least memory holds the marks of a million values, and a quarter of a MiB of a list on its way
 * to or from the host. */
static void lists_outgrow_the_workspace(void) {
  settings chosen = {ZEST_MODE_RATE, .number = 1, .little_device_memory = true};
  chosen.keep_missing = chosen.has_fill = true;
  sample coasts = make_noise(zest_field_3d(ZEST_FLOAT, 120, 100, 100), chosen);
  apply_mask(&coasts, COASTS);
  for (uint64_t place = 0; place <= 1 << 20; place++) { /* a length that takes four bytes */
    set_number(&coasts.values, 50000 + place, INFINITY);
  }
  check_both_ways(&coasts);
  free_array(&coasts.values);

  sample given = make_noise(zest_field_3d(ZEST_DOUBLE, 40, 40, 17), chosen);
  apply_mask(&given, ALL_DIFFERENT);
  use_sample(&given);
  round_trip due = reference_trip(&given);
  const zest_field *field = &given.values.field;
  blob buffer = new_blob(due.stream.size);
  placed data = place_array(&given.random, &given.values, DEVICE);
  CHECK_OK(zest_compress(subject, field, data.bytes, buffer.bytes, buffer.size, NULL));
  CHECK(same_blobs(buffer, due.stream));
  CHECK_OK(zest_decompress(subject, field, data.bytes, buffer.bytes, buffer.size, NULL));
  take_back(&data, given.values.memory.bytes);
  CHECK(same_blobs(given.values.memory, due.decoded.memory));
  free(buffer.bytes);
  free_trip(&due);
  free_array(&given.values);
}

static void check_verdict(sample *given) {
  settings *chosen = &given->settings;
  chosen->checksum = (zest_checksum)random_below(&given->random, ZEST_CHECKSUM_PARALLEL + 1);
  chosen->keep_missing = true;
  make_asynchronous(given);
  round_trip trip = reference_trip(given);
  if (has_trailer(&trip) && (chosen->checksum || is_floating(given->values.field.type)) &&
      (chosen->checksum || chosen->mode != ZEST_MODE_REVERSIBLE)) {
    CHECK_OK(zest_stream_set_option(reference, ZEST_OPTION_EXPECT_TRAILER, 1));
    size_t first =
        one_in(&given->random, 4) ? ZEST_HEADER_MAX_BYTES : padded_bytes(trip.result.bits);
    size_t byte = first + random_below(&given->random, trip.stream.size - first);
    trip.stream.bytes[byte] ^= 1U << random_below(&given->random, 8);
    note("; flipped in byte %zu of %zu", byte, trip.stream.size);
    zest_status due = zest_decompress(reference, &given->values.field, array_data(&trip.decoded),
                                      trip.stream.bytes, trip.stream.size, NULL);
    CHECK_STATUS(decode_asynchronously(given, trip.stream), due);
  }
  free_trip(&trip);
}

static void damage_after_the_header_gets_the_serial_verdict(void) {
  for_each_sample(1000, ANY, check_verdict);
}

static void harm_list(uint64_t *random, const round_trip *trip) {
  enum { HEAD_BYTES = 32, FOOTER_BYTES = 32, DIRECTORY_BYTES = 24 + 3 * 16 };
  static const uint8_t harmful[] = {0, 1, 0x7f, 0x80, 0xff};
  size_t first = padded_bytes(trip->result.bits) + HEAD_BYTES;
  size_t size = one_in(random, 2) ? trip->stream.size - FOOTER_BYTES - first : DIRECTORY_BYTES;
  uint8_t *byte = trip->stream.bytes + first + random_below(random, size);
  *byte = one_in(random, 2) ? *byte ^ 1U << random_below(random, 8)
                            : harmful[random_below(random, sizeof harmful)];
  note("; byte %td is %u", byte - trip->stream.bytes, *byte);
}

/* The case lends only its random numbers. The list has several chapters, for several squads. */
static void check_list_verdict(sample *seeded) {
  settings chosen = {ZEST_MODE_RATE, .number = 0.25, .keep_missing = true};
  sample given = make_noise(zest_field_3d(ZEST_FLOAT, 20, 16, 12), chosen);
  uint64_t *random = &given.random;
  *random = seeded->random;
  for (uint64_t place = 0; place < given.values.count; place += 1 + random_below(random, 9)) {
    set_number(&given.values, place, one_in(random, 20) ? INFINITY : NAN);
  }
  CHECK(configure(subject, &chosen, ZEST_FLOAT) && configure(reference, &chosen, ZEST_FLOAT));
  round_trip trip = reference_trip(&given);
  harm_list(random, &trip);
  zest_status due = zest_decompress(reference, &given.values.field, array_data(&trip.decoded),
                                    trip.stream.bytes, trip.stream.size, NULL);
  array decoded;
  CHECK_STATUS(decode_asynchronously(&given, trip.stream), due);
  CHECK_STATUS(subject_decompress(&given, trip.stream, &decoded).status, due);
  CHECK(due != ZEST_OK || same_blobs(decoded.memory, trip.decoded.memory));
  free_array(&decoded);
  free_trip(&trip);
  free_array(&given.values);
}

static void damage_to_a_list_gets_the_serial_verdict(void) {
  for_each_sample(500, SMALL, check_list_verdict);
}

/* Only a buffer that is too small for a fixed rate's blocks is refused at once. */
static void check_too_small(sample *given) {
  given->settings.keep_missing = true;
  make_asynchronous(given);
  round_trip due = reference_trip(given);
  uint64_t *random = &given->random;
  size_t least = one_in(random, 3) ? 1 : whole_bytes(due.result.bits) - 1;
  size_t capacity = least + random_below(random, due.stream.size - least);
  note("; %zu bytes for %zu", capacity, due.stream.size);
  calls made = prepare_calls(subject, given);
  take_back(&made.buffer, NULL);
  made.buffer = place_empty(random, capacity, DEVICE);
  zest_status status = enqueue_calls(subject, &made, NULL);
  zest_result results[2];
  take_back(&made.results, (uint8_t *)results);
  take_back(&made.input, NULL);
  take_back(&made.buffer, NULL);
  take_back(&made.output, NULL);
  if (status == ZEST_OK) {
    CHECK_STATUS(results[0].status, ZEST_ERROR_CAPACITY);
    CHECK_STATUS(results[1].status, ZEST_ERROR_CAPACITY);
    CHECK(results[0].size == due.stream.size);
  } else {
    CHECK(status == ZEST_ERROR_CAPACITY && capacity < padded_bytes(due.result.bits));
  }
  free_trip(&due);
}

static void a_small_buffer_learns_the_size_with_the_trailer(void) {
  for_each_sample(400, ANY, check_too_small);
}

static void a_fixed_rate_with_a_trailer_needs_its_reservation(void) {
  for (unsigned checked = 0; checked < 2; checked++) {
    settings chosen = {ZEST_MODE_RATE, .number = 8, .keep_missing = !checked,
                       .checksum = (zest_checksum)checked};
    sample given = make_noise(zest_field_2d(ZEST_FLOAT, 9, 9), chosen);
    apply_mask(&given, CHEQUERED);
    use_sample(&given);
    calls made = prepare_calls(subject, &given);
    zest_stream *fresh = zest_stream_open();
    CHECK_OK(zest_stream_set_execution(fresh, zest_stream_execution(subject)));
    CHECK(configure(fresh, &given.settings, ZEST_FLOAT));
    CHECK_STATUS(enqueue_calls(fresh, &made, NULL), ZEST_ERROR_UNSUPPORTED);
    CHECK(strstr(zest_stream_error(fresh), "zest_stream_reserve"));
    CHECK_OK(zest_stream_reserve(fresh, &given.values.field, 1));
    CHECK_OK(enqueue_calls(fresh, &made, NULL));
    check_calls(&made);
    zest_stream_close(fresh);
    free_array(&given.values);
  }
}

static void contents_that_no_option_announces_are_refused(void) {
  settings chosen = {ZEST_MODE_RATE, .number = 8, .checksum = ZEST_CHECKSUM_CHAINED,
                     .keep_missing = true};
  sample given = make_noise(zest_field_2d(ZEST_FLOAT, 9, 9), chosen);
  apply_mask(&given, LAST);
  use_sample(&given);
  round_trip trip = reference_trip(&given);
  CHECK_OK(decode_asynchronously(&given, trip.stream));
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_CHECKSUM, ZEST_CHECKSUM_PARALLEL));
  CHECK_STATUS(decode_asynchronously(&given, trip.stream), ZEST_ERROR_UNSUPPORTED);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_CHECKSUM, ZEST_CHECKSUM_CHAINED));
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_KEEP_MISSING, 0));
  CHECK_STATUS(decode_asynchronously(&given, trip.stream), ZEST_ERROR_UNSUPPORTED);
  check_decoding(&given, &trip, trip.stream, trip.stream.size);
  free_trip(&trip);
  free_array(&given.values);
}

static void an_expected_trailer_must_be_there(void) {
  settings chosen = {ZEST_MODE_RATE, .number = 8};
  sample given = make_noise(zest_field_2d(ZEST_FLOAT, 9, 9), chosen);
  use_sample(&given);
  round_trip trip = reference_trip(&given);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_EXPECT_TRAILER, 1));
  CHECK_STATUS(decode_asynchronously(&given, trip.stream), ZEST_ERROR_TRUNCATED);
  free_trip(&trip);
  free_array(&given.values);
}

const CU_TestInfo extras_tests[] = {TEST(checksums_of_any_length_equal_the_hosts),
                                    TEST(streams_on_the_host_are_hashed_in_windows),
                                    TEST(any_mask_is_listed_and_restored),
                                    TEST(lists_outgrow_the_workspace),
                                    TEST(damage_after_the_header_gets_the_serial_verdict),
                                    TEST(damage_to_a_list_gets_the_serial_verdict),
                                    TEST(a_small_buffer_learns_the_size_with_the_trailer),
                                    TEST(a_fixed_rate_with_a_trailer_needs_its_reservation),
                                    TEST(contents_that_no_option_announces_are_refused),
                                    TEST(an_expected_trailer_must_be_there),
                                    CU_TEST_INFO_NULL};
