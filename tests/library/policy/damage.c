#include "round_trip.h"

enum { LONGEST_STREAM_TO_CUT = 1200 };

static void expect_any_trailer(const round_trip *trip) {
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_EXPECT_TRAILER, has_trailer(trip)));
}

static void check_cuts(sample *given) {
  round_trip trip = reference_trip(given);
  size_t needed = has_trailer(&trip) ? trip.stream.size : whole_bytes(trip.result.bits);
  expect_any_trailer(&trip);
  for (size_t size = 0; size < needed && needed <= LONGEST_STREAM_TO_CUT; size++) {
    zest_result result = subject_decompress(given, (blob){trip.stream.bytes, size}, NULL);
    if (!CHECK_STATUS(result.status, ZEST_ERROR_TRUNCATED)) {
      break;
    }
  }
  free_trip(&trip);
}

static void a_stream_cut_at_any_length_is_an_error(void) {
  for_each_sample(60, ANY | SMALL, check_cuts);
}

static void check_long_cut(sample *given) {
  round_trip trip = reference_trip(given);
  size_t size = random_below(&given->random, whole_bytes(trip.result.bits));
  CHECK_STATUS(subject_decompress(given, (blob){trip.stream.bytes, size}, NULL).status,
               ZEST_ERROR_TRUNCATED);
  free_trip(&trip);
}

static void longer_streams_cut_anywhere_are_errors(void) {
  for_each_sample(200, ANY, check_long_cut);
  for_each_sample(2, ANY | LARGE, check_long_cut);
}

/* Flips one bit, half of the time in the trailer if there is one. */
static void flip_a_bit(uint64_t *random, round_trip *trip) {
  size_t first = has_trailer(trip) && one_in(random, 2) ? padded_bytes(trip->result.bits) : 0;
  size_t byte = first + random_below(random, trip->stream.size - first);
  trip->stream.bytes[byte] ^= 1U << random_below(random, 8);
  note("; flipped in byte %zu", byte);
}

static bool is_verdict_on_stream(zest_status status) {
  return status == ZEST_ERROR_TRUNCATED || status == ZEST_ERROR_CORRUPT ||
         status == ZEST_ERROR_MISMATCH || status == ZEST_ERROR_CHECKSUM ||
         status == ZEST_ERROR_UNSUPPORTED;
}

static void check_checksum(sample *given) {
  int64_t kind = random_between(&given->random, ZEST_CHECKSUM_CHAINED, ZEST_CHECKSUM_PARALLEL);
  CHECK_OK(zest_stream_set_option(reference, ZEST_OPTION_CHECKSUM, kind));
  round_trip trip = reference_trip(given);
  expect_any_trailer(&trip);
  flip_a_bit(&given->random, &trip);
  CHECK(is_verdict_on_stream(subject_decompress(given, trip.stream, NULL).status));
  free_trip(&trip);
}

static void a_checksum_catches_any_flipped_bit(void) { for_each_sample(400, ANY, check_checksum); }

/* Whatever a damaged stream decodes to, every policy agrees on it, or on there being an error. */
static void check_damage(sample *given) {
  CHECK_OK(zest_stream_set_option(reference, ZEST_OPTION_CHECKSUM, 0));
  round_trip trip = reference_trip(given);
  for (uint64_t flips = (uint64_t)1 << random_below(&given->random, 5); flips; flips--) {
    flip_a_bit(&given->random, &trip);
  }
  array decoded;
  zest_status status = subject_decompress(given, trip.stream, &decoded).status;
  zest_status due = zest_decompress(reference, &decoded.field, array_data(&trip.decoded),
                                    trip.stream.bytes, trip.stream.size, NULL);
  if (due == ZEST_OK) {
    CHECK_OK(status);
    CHECK(same_blobs(decoded.memory, trip.decoded.memory));
  } else {
    CHECK(is_verdict_on_stream(status));
  }
  free_array(&decoded);
  free_trip(&trip);
}

static void damaged_streams_do_no_harm(void) {
  for_each_sample(800, ANY, check_damage);
  for_each_sample(3, ANY | LARGE, check_damage);
}

/* The last entry ends where the stream does, so no policy needs its stored length. */
static void the_last_length_in_an_index_is_not_read(void) {
  enum { SHORTEST_ENTRY_BYTE = 8 * 4 + 8 + 8 + 5 }; /* after the head, the span and a start */
  static const float values[4] = {1, 2, 3, 5};
  settings chosen = {ZEST_MODE_REVERSIBLE, .index = true};
  sample given = sample_of(zest_field_1d(ZEST_FLOAT, 4), values, chosen);
  round_trip trip = reference_trip(&given);
  trip.stream.bytes[padded_bytes(trip.result.bits) + SHORTEST_ENTRY_BYTE] ^= 1;
  for (unsigned placement = 0; placement < 20; placement++) {
    check_decoding(&given, &trip, trip.stream, trip.stream.size);
  }
  free_trip(&trip);
  free_array(&given.values);
}

/* Ones throughout: each block claims all planes, though the mode allows one. */
static void a_block_cannot_outgrow_its_mode(void) {
  static const float zeros[16 * 16 * 4];
  for (uint32_t minbits = 1; minbits < 2000; minbits += 999) {
    settings chosen = {ZEST_MODE_EXPERT, .params = {minbits, 16658, 1, -1075}, .no_header = true};
    sample given = sample_of(zest_field_3d(ZEST_FLOAT, 16, 16, 4), zeros, chosen);
    blob ones = new_blob(zest_compress_bound(subject, &given.values.field));
    memset(ones.bytes, 0xff, ones.size);
    placed buffer = place(&given.random, ones, 1, BEFORE_GUARD_PAGE);
    CHECK_OK(zest_decompress(subject, &given.values.field, array_data(&given.values), buffer.bytes,
                             buffer.size, NULL));
    take_back(&buffer, NULL);
    free(ones.bytes);
    free_array(&given.values);
  }
}

const CU_TestInfo damage_tests[] = {TEST(a_stream_cut_at_any_length_is_an_error),
                                    TEST(longer_streams_cut_anywhere_are_errors),
                                    TEST(a_checksum_catches_any_flipped_bit),
                                    TEST(damaged_streams_do_no_harm),
                                    TEST(the_last_length_in_an_index_is_not_read),
                                    TEST(a_block_cannot_outgrow_its_mode),
                                    CU_TEST_INFO_NULL};
