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
static void check_checksums_of(size_t words, size_t spread) {
  for (zest_checksum kind = ZEST_CHECKSUM_CHAINED; kind <= ZEST_CHECKSUM_PARALLEL; kind++) {
    settings chosen = {ZEST_MODE_RATE, .number = 16 * (double)spread, .no_header = true,
                       .checksum = kind};
    sample given = make_noise(zest_field_1d(ZEST_FLOAT, 4 * (words / spread)), chosen);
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

/* The least memory holds the marks of a million values, and a quarter of a MiB of a list. */
static void lists_outgrow_the_workspace(void) {
  settings chosen = {ZEST_MODE_RATE, .number = 1, .little_device_memory = true};
  check_mask(zest_field_3d(ZEST_FLOAT, 120, 100, 100), chosen, COASTS);
  for (unsigned placement = 0; placement < 3; placement++) {
    check_mask(zest_field_3d(ZEST_DOUBLE, 40 + placement, 40, 20), chosen, ALL_DIFFERENT);
  }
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
                                    TEST(any_mask_is_listed_and_restored),
                                    TEST(lists_outgrow_the_workspace),
                                    TEST(damage_after_the_header_gets_the_serial_verdict),
                                    TEST(contents_that_no_option_announces_are_refused),
                                    TEST(an_expected_trailer_must_be_there),
                                    CU_TEST_INFO_NULL};
