#include "round_trip.h"

#include <math.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SIDE = 12, VALUES = SIDE * SIDE };

static const settings plain = {.mode = ZEST_MODE_ACCURACY, .number = 0.01};
static const settings everything = {ZEST_MODE_ACCURACY, .number = 0.01, .index = true,
                                    .checksum = ZEST_CHECKSUM_CHAINED, .keep_missing = true};

static sample ramp(settings chosen, bool with_nan) {
  float values[VALUES];
  for (unsigned place = 0; place < VALUES; place++) {
    values[place] = with_nan && place % 50 == 7 ? NAN : (float)place / 3;
  }
  return sample_of(zest_field_2d(ZEST_FLOAT, SIDE, SIDE), values, chosen);
}

static round_trip trip_of(settings chosen, bool with_nan) {
  sample given = ramp(chosen, with_nan);
  round_trip trip = subject_trip(&given);
  free_array(&given.values);
  return trip;
}

static zest_status decode(const round_trip *trip, size_t size) {
  return zest_decompress(subject, &trip->decoded.field, array_data(&trip->decoded),
                         trip->stream.bytes, size, NULL);
}

static bool writes_trailer(settings chosen, bool with_nan) {
  round_trip trip = trip_of(chosen, with_nan);
  free_trip(&trip);
  return has_trailer(&trip);
}

static void a_trailer_is_written_only_when_needed(void) {
  settings keeping = plain;
  keeping.keep_missing = true;
  round_trip kept = trip_of(keeping, false);
  round_trip bare = trip_of(plain, false);
  CHECK(same_blobs(kept.stream, bare.stream) && !has_trailer(&kept));
  free_trip(&kept);
  free_trip(&bare);
  CHECK(writes_trailer(keeping, true));
  keeping.no_header = true;
  CHECK(writes_trailer(keeping, false));
  CHECK(!writes_trailer((settings){ZEST_MODE_REVERSIBLE, .keep_missing = true}, true));
  CHECK(!writes_trailer((settings){ZEST_MODE_RATE, .number = 8, .index = true}, false));
}

static void a_lost_trailer_is_an_error(void) {
  round_trip promised = trip_of(everything, true);
  size_t padded = padded_bytes(promised.result.bits);
  CHECK_REFUSED(decode(&promised, padded), ZEST_ERROR_TRUNCATED, "trailer");
  CHECK_REFUSED(decode(&promised, promised.stream.size - 1), ZEST_ERROR_TRUNCATED, "trailer");
  memset(promised.stream.bytes + padded, 0, promised.stream.size - padded);
  CHECK_REFUSED(decode(&promised, promised.stream.size), ZEST_ERROR_CORRUPT, "trailer");
  free_trip(&promised);

  round_trip bare = trip_of(plain, false);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_EXPECT_TRAILER, 1));
  CHECK_REFUSED(decode(&bare, bare.stream.size), ZEST_ERROR_TRUNCATED, "trailer");
  free_trip(&bare);
}

static void trailers_from_the_future_are_named(void) {
  round_trip trip = trip_of(everything, true);
  uint8_t *head = trip.stream.bytes + padded_bytes(trip.result.bits);
  head[8] |= 0x10;
  CHECK_REFUSED(decode(&trip, trip.stream.size), ZEST_ERROR_UNSUPPORTED, "contents 0x10");
  head[6] = 2;
  CHECK_REFUSED(decode(&trip, trip.stream.size), ZEST_ERROR_UNSUPPORTED, "version 2");
  free_trip(&trip);
}

static void a_trailer_has_one_kind_of_checksum(void) {
  round_trip trip = trip_of(everything, true);
  trip.stream.bytes[padded_bytes(trip.result.bits) + 8] |= 8;
  CHECK_REFUSED(decode(&trip, trip.stream.size), ZEST_ERROR_CORRUPT, "not valid");
  CHECK_REFUSED(zest_stream_set_option(subject, ZEST_OPTION_CHECKSUM, 3), ZEST_ERROR_ARGUMENT,
                "0 to 2");
  free_trip(&trip);
}

/* At this rate each block adds a word, so the hashed bytes end on both sides of a leaf's end. */
static void the_parallel_checksum_is_as_the_format_says(void) {
  enum { LEAF = 4096, MOST_BLOCKS = 1016, AFTER = 8 + ZEST_FOOTER_BYTES };
  static const float values[4 * MOST_BLOCKS] = {1, 2, 3};
  settings chosen = {ZEST_MODE_RATE, .number = 16, .checksum = ZEST_CHECKSUM_PARALLEL};
  for (size_t blocks = MOST_BLOCKS - 6; blocks <= MOST_BLOCKS; blocks++) {
    sample given = sample_of(zest_field_1d(ZEST_FLOAT, 4 * blocks), values, chosen);
    round_trip trip = subject_trip(&given);
    uint8_t hashed[3 * LEAF] = {0};
    size_t before = trip.stream.size - AFTER;
    memcpy(hashed, trip.stream.bytes, before);
    memcpy(hashed + before, trip.stream.bytes + before + 8, ZEST_FOOTER_BYTES);
    uint64_t sum = 0;
    for (size_t leaf = 0; leaf * LEAF < before + ZEST_FOOTER_BYTES; leaf++) {
      uint64_t hash = XXH3_64bits(hashed + leaf * LEAF, LEAF);
      sum += XXH3_64bits_withSeed(&hash, sizeof hash, leaf);
    }
    CHECK(memcmp(&sum, trip.stream.bytes + before, sizeof sum) == 0);
    CHECK(trip.stream.bytes[padded_bytes(trip.result.bits) + 8] == 8);
    free_trip(&trip);
    free_array(&given.values);
  }
}

static void a_trailer_is_tied_to_its_field_and_mode(void) {
  settings headless = everything;
  headless.no_header = true;
  round_trip trip = trip_of(headless, true);
  CHECK_OK(zest_stream_set_accuracy(subject, 0.015));
  CHECK_OK(decode(&trip, trip.stream.size));
  trip.decoded.field.size[0]--;
  CHECK_REFUSED(decode(&trip, trip.stream.size), ZEST_ERROR_MISMATCH,
                "another type, shape or mode");
  trip.decoded.field.size[0]++;
  CHECK_OK(zest_stream_set_accuracy(subject, 0.02));
  CHECK_REFUSED(decode(&trip, trip.stream.size), ZEST_ERROR_MISMATCH,
                "another type, shape or mode");
  free_trip(&trip);
}

static void a_read_trailer_describes_and_verifies(void) {
  round_trip trip = trip_of(everything, true);
  size_t padded = padded_bytes(trip.result.bits);
  size_t size = trip.stream.size - padded;
  zest_trailer *trailer = NULL;
  zest_trailer_info info = {0};
  CHECK_OK(
      zest_trailer_read(subject, &trip.decoded.field, trip.stream.bytes + padded, size, &trailer));
  CHECK_OK(zest_trailer_describe(trailer, &info));
  CHECK(info.stream_bits == trip.result.bits && info.missing_values == 3 && info.has_checksum);
  CHECK(info.index_bytes && 72 + info.index_bytes + info.missing_bytes == size);
  CHECK_REFUSED(zest_trailer_verify(subject, trailer), ZEST_ERROR_ARGUMENT, "was given 0");
  trip.stream.bytes[30] ^= 1;
  CHECK_OK(zest_trailer_hash(subject, trailer, trip.stream.bytes, padded));
  CHECK_REFUSED(zest_trailer_verify(subject, trailer), ZEST_ERROR_CHECKSUM, "checksum");
  CHECK_REFUSED(decode(&trip, trip.stream.size), ZEST_ERROR_CHECKSUM, "checksum");
  CHECK_REFUSED(zest_trailer_write(subject, trailer, info.stream_bits, NULL, 0, NULL),
                ZEST_ERROR_ARGUMENT, "zest_trailer_open");
  zest_trailer_close(trailer);
  free_trip(&trip);
}

static uint64_t span_shift_of(const round_trip *trip) {
  enum { HEAD_BYTES = 32 };
  uint64_t span_shift;
  memcpy(&span_shift, trip->stream.bytes + padded_bytes(trip->result.bits) + HEAD_BYTES,
         sizeof span_shift);
  return span_shift;
}

/* An entry spans one unit if the blocks average 240 bits a unit, which a header must not help. */
static void a_header_does_not_count_toward_the_span(void) {
  enum { UNITS = 3, LEAST_BITS = 240 * UNITS };
  unsigned close_calls = 0;
  for (unsigned precision = 1; precision <= 32; precision++) {
    settings chosen = {ZEST_MODE_PRECISION, .number = precision, .index = true};
    round_trip headed = trip_of(chosen, false);
    chosen.no_header = true;
    round_trip bare = trip_of(chosen, false);
    CHECK((span_shift_of(&bare) == 0) == (bare.result.bits >= LEAST_BITS));
    CHECK(span_shift_of(&headed) == span_shift_of(&bare));
    close_calls += bare.result.bits < LEAST_BITS && headed.result.bits >= LEAST_BITS;
    free_trip(&headed);
    free_trip(&bare);
  }
  CHECK(close_calls);
}

static zest_status add_piece(const sample *given, zest_trailer *trailer, size_t y, size_t nx,
                             size_t ny) {
  uint8_t bytes[2048];
  zest_field box = zest_field_2d(ZEST_FLOAT, nx, ny);
  zest_piece piece = {.trailer = trailer, .origin = {0, y}};
  return zest_compress_piece(subject, &box, array_data(&given->values), bytes, sizeof bytes, &piece,
                             NULL);
}

static void a_trailer_takes_each_block_once(void) {
  sample given = ramp(everything, true);
  zest_trailer *trailer = NULL;
  zest_status bad = ZEST_ERROR_ARGUMENT;
  CHECK_OK(zest_trailer_open(subject, &given.values.field, &trailer));
  CHECK_REFUSED(add_piece(&given, trailer, 2, SIDE, 4), bad, "multiples of 4");
  CHECK_REFUSED(add_piece(&given, trailer, 0, SIDE, 6), bad, "multiples of 4");
  CHECK_REFUSED(add_piece(&given, trailer, 0, 8, 8), bad, "not consecutive");
  CHECK_REFUSED(add_piece(&given, trailer, 8, SIDE, 8), bad, "outside");
  CHECK_OK(add_piece(&given, trailer, 4, SIDE, 8));
  CHECK_REFUSED(add_piece(&given, trailer, 0, SIDE, 8), bad, "already has");
  CHECK_REFUSED(zest_trailer_write(subject, trailer, 9999, NULL, 0, NULL), bad, "only 6 of");
  CHECK_OK(add_piece(&given, trailer, 0, SIDE, 4));
  CHECK_REFUSED(zest_trailer_write(subject, trailer, 20, NULL, 0, NULL), bad, "its pieces have");
  CHECK_OK(zest_stream_set_reversible(subject));
  CHECK_REFUSED(add_piece(&given, trailer, 0, SIDE, 4), ZEST_ERROR_MISMATCH, "mode");
  zest_trailer_close(trailer);
  free_array(&given.values);
}

static void missing_values_need_a_trailer_to_come_back(void) {
  sample given = ramp(everything, true);
  const zest_field *field = &given.values.field;
  const void *values = array_data(&given.values);
  uint8_t bytes[2048];
  float decoded[VALUES];
  zest_piece piece = {0};
  zest_result result;
  CHECK_OK(zest_compress_piece(subject, field, values, bytes, sizeof bytes, &piece, &result));
  CHECK(result.warnings == ZEST_WARNING_NONFINITE);
  CHECK_OK(zest_trailer_open(subject, field, &piece.trailer));
  CHECK_OK(zest_compress_piece(subject, field, values, bytes, sizeof bytes, &piece, &result));
  CHECK(result.warnings == 0);
  CHECK_OK(zest_decompress_piece(subject, field, decoded, bytes, result.size, &piece, NULL));
  CHECK(isnan(decoded[57]) && fabsf(decoded[58] - 58.0F / 3) <= 0.01F);
  zest_trailer_close(piece.trailer);
  free_array(&given.values);
}

/* Every value is a NaN of its own, so the record is as large as it can be. */
static void the_bound_covers_the_worst_record(void) {
  static uint64_t patterns[1000];
  for (unsigned place = 0; place < 1000; place++) {
    patterns[place] = 0x7ff0000000000000 + place;
  }
  settings chosen = {ZEST_MODE_RATE, .number = 3, .checksum = ZEST_CHECKSUM_CHAINED,
                     .keep_missing = true};
  sample given = sample_of(zest_field_1d(ZEST_DOUBLE, 1000), patterns, chosen);
  round_trip trip = subject_trip(&given);
  CHECK(trip.stream.size == zest_compress_bound(subject, &given.values.field));
  CHECK(same_blobs(trip.decoded.memory, given.values.memory));
  free_trip(&trip);
  free_array(&given.values);
}

const CU_TestInfo trailer_tests[] = {TEST(a_trailer_is_written_only_when_needed),
                                     TEST(a_lost_trailer_is_an_error),
                                     TEST(trailers_from_the_future_are_named),
                                     TEST(a_trailer_has_one_kind_of_checksum),
                                     TEST(the_parallel_checksum_is_as_the_format_says),
                                     TEST(a_trailer_is_tied_to_its_field_and_mode),
                                     TEST(a_read_trailer_describes_and_verifies),
                                     TEST(a_header_does_not_count_toward_the_span),
                                     TEST(a_trailer_takes_each_block_once),
                                     TEST(missing_values_need_a_trailer_to_come_back),
                                     TEST(the_bound_covers_the_worst_record),
                                     CU_TEST_INFO_NULL};
