#include "harness.h"

static uint8_t bytes[ZEST_HEADER_MAX_BYTES];

static zest_header write_and_read(zest_field field, zest_params params, bool promise) {
  zest_result result = {0};
  zest_header header = {0};
  CHECK_OK(zest_stream_set_params(subject, &params));
  CHECK_OK(zest_write_header(subject, &field, promise, bytes, sizeof bytes, &result));
  CHECK_OK(zest_read_header(subject, bytes, result.size, &header));
  CHECK(header.bits == result.bits && memcmp(&header.field, &field, sizeof field) == 0);
  return header;
}

static void only_a_needless_long_form_promises_a_trailer(void) {
  static const struct {
    zest_params params;
    bool has_short_form;
  } modes[] = {{{2, 2, 64, -1074}, true},        {{2048, 2048, 64, -1074}, true},
               {{2049, 2049, 64, -1074}, false}, {{1, 16658, 63, -1074}, true},
               {{1, 16658, 64, -1074}, false},   {{1, 16658, 64, 843}, true},
               {{1, 16658, 64, 844}, false},     {{1, 16658, 64, -1075}, true},
               {{1, 16658, 63, -1075}, false},   {{32768, 32768, 7, -16495}, false}};
  zest_field field = zest_field_2d(ZEST_INT64, 1 << 24, 3);
  for (size_t number = 0; number < sizeof modes / sizeof *modes; number++) {
    for (int promise = 0; promise < 2; promise++) {
      zest_header header = write_and_read(field, modes[number].params, promise);
      CHECK(memcmp(&header.params, &modes[number].params, sizeof header.params) == 0);
      CHECK(header.bits == (modes[number].has_short_form && !promise ? 96 : 148));
      CHECK(header.promises_trailer == (promise && modes[number].has_short_form));
    }
  }
  CHECK(!write_and_read(field, (zest_params){0, 1, 64, -1074}, false).promises_trailer);
}

static void limits_of_a_header_are_named(void) {
  const zest_field fields[] = {zest_field_3d(ZEST_FLOAT, 65537, 4, 4),
                               zest_field_4d(ZEST_FLOAT, 4097, 2, 2, 2)};
  for (unsigned number = 0; number < 2; number++) {
    array values = new_array(fields[number]);
    blob buffer = new_blob(values.memory.size);
    CHECK(configure(subject, &(settings){.mode = ZEST_MODE_RATE, .number = 1}, ZEST_FLOAT));
    CHECK_REFUSED(
        zest_compress(subject, &values.field, array_data(&values), buffer.bytes, buffer.size, NULL),
        ZEST_ERROR_LIMIT, number ? "at most 4096" : "at most 65536");
    CHECK(strstr(zest_stream_error(subject), "without a header"));
    CHECK(is_untouched(buffer.bytes, buffer.size));
    CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_HEADER, 0));
    CHECK_OK(zest_compress(subject, &values.field, array_data(&values), buffer.bytes, buffer.size,
                           NULL));
    free(buffer.bytes);
    free_array(&values);
  }
  zest_field field = zest_field_1d(ZEST_FLOAT, 4);
  CHECK_OK(zest_stream_set_params(subject, &(zest_params){32769, 32769, 64, -1074}));
  CHECK_REFUSED(zest_write_header(subject, &field, 0, bytes, sizeof bytes, NULL), ZEST_ERROR_LIMIT,
                "32768");
}

static void a_header_cannot_claim_more_than_its_stream_holds(void) {
  zest_field field = zest_field_1d(ZEST_DOUBLE, 1ULL << 48);
  zest_header header = write_and_read(field, (zest_params){1, 16658, 64, 0}, false);
  CHECK(header.min_size == 12 + (1ULL << 43));
  double one_value;
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_HEADER, 1));
  CHECK_REFUSED(zest_decompress(subject, &field, &one_value, bytes, sizeof bytes, NULL),
                ZEST_ERROR_TRUNCATED, "cut short");
}

static void set_short_mode(unsigned mode) {
  bytes[10] = (uint8_t)((bytes[10] & 0xf) | mode << 4);
  bytes[11] = (uint8_t)(mode >> 4);
}

static void bad_headers_are_named(void) {
  zest_header header;
  write_and_read(zest_field_2d(ZEST_FLOAT, 5, 6), (zest_params){64, 64, 64, -1074}, false);
  zest_field other = zest_field_2d(ZEST_FLOAT, 6, 5);
  float values[30];
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_HEADER, 1));
  CHECK_REFUSED(zest_decompress(subject, &other, values, bytes, sizeof bytes, NULL),
                ZEST_ERROR_MISMATCH, "describes 5x6 float, but the field is 6x5 float");
  static const unsigned invalid_modes[] = {0, 7, 2112, 2175};
  for (unsigned number = 0; number < 4; number++) {
    set_short_mode(invalid_modes[number]);
    CHECK_REFUSED(zest_read_header(subject, bytes, 12, &header), ZEST_ERROR_CORRUPT, "mode");
  }
  set_short_mode(4095);
  CHECK_REFUSED(zest_read_header(subject, bytes, 18, &header), ZEST_ERROR_TRUNCATED, "19");
  bytes[3] = 4;
  CHECK_REFUSED(zest_read_header(subject, bytes, 19, &header), ZEST_ERROR_CORRUPT, "version 4");
  bytes[0] = 'Z';
  CHECK_REFUSED(zest_read_header(subject, bytes, 19, &header), ZEST_ERROR_CORRUPT, "without one");
}

const CU_TestInfo header_tests[] = {TEST(only_a_needless_long_form_promises_a_trailer),
                                    TEST(limits_of_a_header_are_named),
                                    TEST(a_header_cannot_claim_more_than_its_stream_holds),
                                    TEST(bad_headers_are_named), CU_TEST_INFO_NULL};
