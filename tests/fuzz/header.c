/* The input is a file: its header is read, written back, and followed if the field is small. */
#include "fuzz.h"

static void check_rewriting(zest_stream *stream, const zest_header *header) {
  uint8_t bytes[ZEST_HEADER_MAX_BYTES];
  zest_result result;
  zest_header again;
  REQUIRE(zest_stream_set_params(stream, &header->params) == ZEST_OK);
  REQUIRE(zest_write_header(stream, &header->field, header->bits > 96, bytes, sizeof bytes,
                            &result) == ZEST_OK);
  REQUIRE(zest_read_header(stream, bytes, result.size, &again) == ZEST_OK);
  REQUIRE(memcmp(&again.field, &header->field, sizeof again.field) == 0);
  REQUIRE(memcmp(&again.params, &header->params, sizeof again.params) == 0);
  REQUIRE(again.promises_trailer == header->promises_trailer);
  REQUIRE(zest_compress_bound(stream, &header->field) + 8 >= header->min_size);
}

static void follow(zest_stream *stream, const zest_header *header, input file) {
  if (header->min_size > file.size) {
    uint64_t too_small;
    REQUIRE(zest_decompress(stream, &header->field, &too_small, file.bytes, file.size, NULL) ==
            ZEST_ERROR_TRUNCATED);
  } else if (count_values(&header->field) <= MOST_VALUES) {
    uint8_t *values = allocate_field(&header->field);
    zest_result result;
    if (zest_decompress(stream, &header->field, values, file.bytes, file.size, &result) ==
        ZEST_OK) {
      REQUIRE(result.size >= header->min_size && result.size <= file.size);
    }
    free(values);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  zest_stream *stream = zest_stream_open();
  zest_header header;
  if (zest_read_header(stream, data, size, &header) == ZEST_OK) {
    follow(stream, &header, (input){data, size});
    check_rewriting(stream, &header);
  }
  zest_stream_close(stream);
  return 0;
}
