/* The input's first bytes choose a field, a mode and a start; the rest is the blocks. Decoding,
 * walking, decoding with threads and decoding a region must agree on them. */
#include "fuzz.h"

static zest_field take_field(input *from) {
  static const unsigned longest[] = {2048, 64, 16, 8};
  uint64_t kind = take(from, 1);
  zest_field field = {.type = 1 + kind % 4, .dims = 1 + kind / 4 % 4};
  uint64_t sizes = take(from, 2);
  for (unsigned axis = 0; axis < field.dims; axis++) {
    field.size[axis] = 1 + sizes % longest[field.dims - 1];
    sizes /= longest[field.dims - 1];
  }
  return field;
}

static zest_status take_mode(input *from, zest_stream *stream) {
  uint64_t mode = take(from, 1);
  uint64_t number = take(from, 2);
  zest_params params = {1, 16658, 64, (int32_t)(number % 2200) - 1100};
  switch (mode % 5) {
  case 0:
    return zest_stream_set_rate(stream, (double)(number % 1200) / 16);
  case 1:
    return zest_stream_set_precision(stream, number % 65);
  case 2:
    return zest_stream_set_params(stream, &params);
  case 3:
    return zest_stream_set_reversible(stream);
  default:
    params.minbits = (uint32_t)take(from, 2) % 3000;
    params.maxbits = params.minbits + (uint32_t)take(from, 2) % 3000;
    params.maxprec = 1 + (uint32_t)take(from, 1) % 64;
    params.minexp = mode / 5 % 3 ? -1073 - (int32_t)(mode / 5 % 3) : params.minexp;
    return zest_stream_set_params(stream, &params);
  }
}

static void compare_with_threads(zest_stream *stream, const zest_field *field, input blocks,
                                 const zest_piece *piece, const zest_result *due,
                                 const uint8_t *values) {
  if (zest_stream_set_execution(stream, ZEST_EXEC_OMP) != ZEST_OK) {
    return;
  }
  zest_stream_set_option(stream, ZEST_OPTION_THREADS, 2);
  zest_stream_set_option(stream, ZEST_OPTION_CHUNK, 1 + (int64_t)blocks.size % 7);
  uint8_t *again = allocate_field(field);
  zest_result result;
  zest_decompress_piece(stream, field, again, blocks.bytes, blocks.size, piece, &result);
  REQUIRE(memcmp(&result, due, sizeof result) == 0);
  REQUIRE(result.status != ZEST_OK || memcmp(again, values, zest_field_bytes(field)) == 0);
  free(again);
}

static void decode(zest_stream *stream, const zest_field *field, input blocks) {
  uint64_t options = take(&blocks, 1);
  uint64_t choice = take(&blocks, 8);
  zest_piece piece = {.bit = options % 2 ? options / 8 : 0, .flags = options / 2 % 2};
  uint8_t *values = allocate_field(field);
  zest_result decoded;
  zest_result walked;
  zest_decompress_piece(stream, field, values, blocks.bytes, blocks.size, &piece, &decoded);
  zest_index_piece(stream, field, blocks.bytes, blocks.size, &piece, &walked);
  REQUIRE(memcmp(&decoded, &walked, sizeof decoded) == 0);
  REQUIRE(decoded.size <= blocks.size);
  if (decoded.status == ZEST_OK && !piece.bit) {
    try_region(stream, field, choice, NULL, (input){blocks.bytes, decoded.size}, values);
  }
  if (options / 4 % 2) {
    compare_with_threads(stream, field, blocks, &piece, &decoded, values);
  }
  free(values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  zest_stream *stream = zest_stream_open();
  input from = {data, size};
  zest_field field = take_field(&from);
  zest_stream_set_option(stream, ZEST_OPTION_HEADER, 0);
  if (take_mode(&from, stream) == ZEST_OK) {
    decode(stream, &field, from);
  }
  zest_stream_close(stream);
  return 0;
}
