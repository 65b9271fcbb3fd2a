/* The input is a file with a header. A reader must judge and decode it as zest_decompress does. */
#include "fuzz.h"
#include "memory_file.h"

static zest_status read_in_slabs(zest_reader *reader, zest_field slab, uint64_t choice,
                                 uint8_t *values) {
  unsigned axis = slab.dims - 1;
  uint64_t length = slab.size[axis];
  size_t layer_bytes = zest_field_bytes(&slab) / length;
  uint64_t thickness = 4 + choice % (length / 4 + 1) * 4;
  zest_status status = ZEST_OK;
  for (uint64_t start = 0; start < length && status == ZEST_OK; start += thickness) {
    slab.size[axis] = length - start < thickness ? length - start : thickness;
    status = zest_reader_next(reader, &slab, values + start * layer_bytes);
  }
  return status;
}

/* What is copied must decode to the same values. */
static void try_copy(zest_stream *stream, zest_reader *reader, const zest_field *field,
                     const uint8_t *due) {
  memory_file copy = {.is_pipe = true};
  zest_io to = io_for_writing(&copy);
  uint8_t *values = allocate_field(field);
  zest_stream_set_option(stream, ZEST_OPTION_INDEX, 1);
  zest_status status = zest_reader_copy(reader, &to, NULL);
  REQUIRE(status == ZEST_OK || !due);
  if (status == ZEST_OK) {
    REQUIRE(zest_decompress(stream, field, values, copy.bytes, copy.size, NULL) == ZEST_OK);
    REQUIRE(!due || memcmp(values, due, zest_field_bytes(field)) == 0);
  }
  free(values);
  free(copy.bytes);
}

/* Only a region uses the index of a trailer that other bytes follow, and may find it damaged. */
static void try_whole_region(zest_reader *reader, const zest_field *field, uint8_t *values,
                             const uint8_t *due) {
  zest_summary summary;
  zest_status status = zest_reader_region(reader, &(zest_region){.box = *field}, values);
  zest_reader_describe(reader, &summary);
  REQUIRE(!due || (status == ZEST_OK ? memcmp(values, due, zest_field_bytes(field)) == 0
                                     : summary.left_over && summary.trailer.index_bytes));
}

/* `due` is NULL unless the verdict is ZEST_OK. */
static void try_reader(zest_stream *stream, memory_file *file, uint64_t choice, zest_status verdict,
                       const uint8_t *due) {
  zest_io io = io_for_reading(file);
  zest_field field;
  zest_reader *reader;
  zest_status status = zest_reader_open(stream, &io, &field, &reader);
  if (status == ZEST_OK) {
    uint8_t *values = allocate_field(&field);
    status = read_in_slabs(reader, field, choice, values);
    REQUIRE(status != ZEST_OK || !due || memcmp(values, due, zest_field_bytes(&field)) == 0);
    if (!file->is_pipe) {
      try_whole_region(reader, &field, values, due);
      try_copy(stream, reader, &field, due);
    }
    free(values);
  }
  zest_reader_close(reader, NULL);
  /* Missing values can come too late for slabs, and a pipe's index is not looked at. */
  if (status != ZEST_ERROR_UNSUPPORTED) {
    REQUIRE(file->is_pipe ? !due || status == ZEST_OK : status == verdict);
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  zest_stream *stream = zest_stream_open();
  zest_header header;
  if (zest_read_header(stream, data, size, &header) == ZEST_OK && zest_field_bytes(&header.field) &&
      count_values(&header.field) <= MOST_VALUES) {
    uint64_t choice = choice_from(data, size);
    uint8_t *values = allocate_field(&header.field);
    zest_status verdict = zest_decompress(stream, &header.field, values, data, size, NULL);
    for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
      memory_file file = {(uint8_t *)data, size, is_pipe, .most_at_once = choice >> 60};
      try_reader(stream, &file, choice >> 32, verdict, verdict == ZEST_OK ? values : NULL);
    }
    free(values);
  }
  zest_stream_close(stream);
  return 0;
}
