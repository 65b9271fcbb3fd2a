/* Streams that zest would not write, and pieces that do not make one. */
#include "round_trip.h"

static zest_status decode(const char *bytes, size_t size, float *values, zest_result *result) {
  zest_header header;
  zest_status status = zest_read_header(subject, bytes, size, &header);
  return status ? status : zest_decompress(subject, &header.field, values, bytes, size, result);
}

static void use_defaults(void) {
  CHECK(configure(subject, &(settings){.mode = ZEST_MODE_REVERSIBLE}, ZEST_FLOAT));
}

/* 1, 2, 3, 4 from zfp 0.5.3 with -c 1 20000 20 -1074 -h. */
static void an_old_long_header_decodes_with_a_warning(void) {
  static const char stream[40] = "\x7a\x66\x70\x05\x32\x00\x00\x00\x00\x00\xf0\xff\x00\x80\x0f\xe7"
                                 "\xa4\x87\x57\x10\xb3";
  float values[4] = {0};
  zest_result result = {0};
  use_defaults();
  CHECK_OK(decode(stream, 32, values, &result));
  CHECK(values[0] == 1 && values[3] == 4 && result.warnings == ZEST_WARNING_TRAILER_ABSENT);
  CHECK_REFUSED(decode(stream, 40, values, NULL), ZEST_ERROR_CORRUPT, "should end with a trailer");
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_EXPECT_TRAILER, 1));
  CHECK_REFUSED(decode(stream, 32, values, NULL), ZEST_ERROR_TRUNCATED, "has none");
}

/* 1 to 8 at a tolerance of 0.01, from a zfp built with ZFP_WITH_TIGHT_ERROR. */
static void blocks_that_end_too_soon_are_warned_of(void) {
  static const char stream[24] = "\x7a\x66\x70\x05\x72\x00\x00\x00\x00\x00\xc0\xca\x05\x31\x0b\x00"
                                 "\x00\x38\x68\x71\x0b";
  float values[8];
  zest_result result = {0};
  use_defaults();
  CHECK_OK(decode(stream, sizeof stream, values, &result));
  CHECK(result.warnings == ZEST_WARNING_LEFT_OVER && result.size < sizeof stream);
  CHECK(strstr(zest_warning_message(ZEST_WARNING_LEFT_OVER), "ZFP_WITH_TIGHT_ERROR"));
}

static void a_zfpc_container_is_named(void) {
  static const char container[24] = "zfpc";
  use_defaults();
  CHECK_REFUSED(decode(container, sizeof container, NULL, NULL), ZEST_ERROR_CORRUPT, "zfpc");
}

/* With so many bits a block the header is long in any case, and promises nothing. */
static void a_smaller_shape_in_the_header_does_not_shed_the_trailer(void) {
  enum { LENGTH = 16, SIZE_BYTE = 4, EIGHT = 0x80 };
  float values[LENGTH] = {1, 2, 3};
  char buffer[2048];
  zest_field field = zest_field_1d(ZEST_FLOAT, LENGTH);
  zest_result result;
  CHECK(configure(subject,
                  &(settings){ZEST_MODE_RATE, .number = 600, .checksum = ZEST_CHECKSUM_CHAINED},
                  ZEST_FLOAT));
  CHECK_OK(zest_compress(subject, &field, values, buffer, sizeof buffer, &result));
  buffer[SIZE_BYTE] ^= (char)EIGHT;
  CHECK_REFUSED(decode(buffer, result.size, values, NULL), ZEST_ERROR_CORRUPT, "its trailer");
}

static void a_piece_that_starts_inside_a_block_is_warned_of(void) {
  float values[6][8] = {{1, 2, 3}};
  uint8_t buffer[512];
  zest_field half = zest_field_2d(ZEST_FLOAT, 8, 6);
  zest_result result;
  use_defaults();
  for (uint64_t y = 0; y < 9; y++) {
    zest_piece piece = {.origin = {0, y, 1}};
    uint32_t due = y % 4 ? ZEST_WARNING_PIECE_ORIGIN : 0;
    CHECK_OK(zest_compress_piece(subject, &half, values, buffer, sizeof buffer, &piece, &result));
    CHECK(result.warnings == due);
    CHECK_OK(zest_decompress_piece(subject, &half, values, buffer, sizeof buffer, &piece, &result));
    CHECK(result.warnings == due);
    CHECK_OK(zest_index_piece(subject, &half, buffer, sizeof buffer, &piece, &result));
    CHECK(result.warnings == due);
  }
}

const CU_TestInfo other_writer_tests[] = {
    TEST(an_old_long_header_decodes_with_a_warning),
    TEST(blocks_that_end_too_soon_are_warned_of),
    TEST(a_zfpc_container_is_named),
    TEST(a_smaller_shape_in_the_header_does_not_shed_the_trailer),
    TEST(a_piece_that_starts_inside_a_block_is_warned_of),
    CU_TEST_INFO_NULL};
