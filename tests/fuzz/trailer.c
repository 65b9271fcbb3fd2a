/* The input is a file with a header. Its trailer is used in every way that a reader can use one. */
#include "fuzz.h"

static void read_in_slabs(zest_stream *stream, const zest_header *header, zest_trailer *trailer,
                          input file, uint8_t *values) {
  unsigned axis = header->field.dims - 1;
  uint64_t length = header->field.size[axis];
  size_t layer_bytes = zest_field_bytes(&header->field) / length;
  uint64_t thickness = axis ? 4 : 64;
  zest_piece piece = {.bit = header->bits, .trailer = trailer};
  zest_field slab = header->field;
  zest_result result;
  for (uint64_t start = 0; start < length; start += thickness, piece.bit += result.bits) {
    piece.origin[axis] = start;
    slab.size[axis] = length - start < thickness ? length - start : thickness;
    if (zest_decompress_piece(stream, &slab, values + start * layer_bytes, file.bytes, file.size,
                              &piece, &result) != ZEST_OK) {
      return;
    }
    REQUIRE(result.size <= file.size);
  }
}

static void use_as_object(zest_stream *stream, const zest_header *header, input file,
                          uint64_t choice, uint8_t *values) {
  uint64_t size = file.size < ZEST_FOOTER_BYTES
                      ? 0
                      : zest_trailer_size(file.bytes + file.size - ZEST_FOOTER_BYTES);
  zest_trailer *trailer;
  if (size > file.size || zest_trailer_read(stream, &header->field, file.bytes + file.size - size,
                                            size, &trailer) != ZEST_OK) {
    return;
  }
  zest_trailer_info info;
  REQUIRE(zest_trailer_describe(trailer, &info) == ZEST_OK);
  REQUIRE(info.index_bytes + info.missing_bytes < size);
  REQUIRE(info.missing_values <= count_values(&header->field));
  REQUIRE(zest_trailer_hash(stream, trailer, file.bytes, file.size - size) == ZEST_OK);
  REQUIRE(zest_trailer_verify(stream, trailer) == ZEST_OK || info.has_checksum);
  read_in_slabs(stream, header, trailer, file, values);
  zest_window window = {.first_block_bit = header->bits, .trailer = trailer};
  try_region(stream, &header->field, choice, &window, file, NULL);
  zest_trailer_close(trailer);
}

/* Exports a trailer of the decoded values, and merges it with one byte changed. */
static void merge_as_export(zest_stream *stream, const zest_field *field, const uint8_t *values,
                            uint64_t choice) {
  static uint8_t scratch[1 << 18];
  zest_trailer *sender;
  zest_trailer *receiver;
  zest_result result;
  zest_stream_set_option(stream, ZEST_OPTION_INDEX, 1);
  zest_stream_set_option(stream, ZEST_OPTION_KEEP_MISSING, 1);
  REQUIRE(zest_trailer_open(stream, field, &sender) == ZEST_OK);
  REQUIRE(zest_trailer_open(stream, field, &receiver) == ZEST_OK);
  zest_compress_piece(stream, field, values, scratch, sizeof scratch,
                      &(zest_piece){.trailer = sender}, &result);
  uint64_t bits = result.bits;
  REQUIRE(zest_trailer_export(stream, sender, scratch, sizeof scratch, &result) == ZEST_OK);
  uint8_t *exported = malloc(result.size);
  REQUIRE(exported);
  memcpy(exported, scratch, result.size);
  exported[choice % result.size] ^= choice >> 56;
  if (zest_trailer_merge(stream, receiver, exported, result.size) == ZEST_OK) {
    zest_trailer_write(stream, receiver, bits, scratch, sizeof scratch, NULL);
  }
  free(exported);
  zest_trailer_close(sender);
  zest_trailer_close(receiver);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  zest_stream *stream = zest_stream_open();
  input file = {data, size};
  zest_header header;
  if (zest_read_header(stream, data, size, &header) == ZEST_OK && header.min_size <= size &&
      count_values(&header.field) <= MOST_VALUES) {
    uint64_t choice = choice_from(data, size);
    uint8_t *values = allocate_field(&header.field);
    zest_decompress(stream, &header.field, values, data, size, NULL);
    try_region(stream, &header.field, choice, NULL, file, NULL);
    REQUIRE(zest_stream_set_params(stream, &header.params) == ZEST_OK);
    use_as_object(stream, &header, file, choice, values);
    merge_as_export(stream, &header.field, values, choice);
    free(values);
  }
  zest_stream_close(stream);
  return 0;
}
