#include "command/arrays.h"

#include "command/foreign.h"
#include "command/length_error.h"
#include "command/npy_header.h"
#include "command/spool.h"
#include "common/values.h"

#include <stdlib.h>
#include <strings.h>

static uint64_t end_of_values(const array_reader *array) {
  return array->layout.start + zest_field_bytes(&array->layout.field);
}

static void check_length(array_reader *array) {
  bool exact = true;
  uint64_t length = input_length(&array->file, &exact);
  if (length != end_of_values(array)) {
    fail_for_length(array, length, exact);
  }
}

static npy_header read_npy_header(input *file, uint64_t *length) {
  npy_header header;
  short_text problem;
  *length = npy_header_length(file->head, file->head_size, &problem);
  uint8_t *bytes = resize_memory(NULL, *length);
  bool valid =
      *length && npy_parse_header(bytes, input_read(file, 0, bytes, *length), &header, &problem);
  free(bytes);
  if (!valid) {
    fail("%s: %s", file->name, problem.text);
  }
  return header;
}

static bool has_npy_name(const char *path) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, ".npy") == 0;
}

static array_layout raw_layout(const options *chosen, const input *file) {
  const zest_field *field = &chosen->field;
  if (!field->type || !field->dims) {
    const char *format = foreign_format(file);
    if (format || has_npy_name(file->name)) {
      fail("%s %s", file->name, format ? format : "does not start like a .npy file");
    }
    fail("%s is a raw file, so give its %s", file->name,
         field->type   ? "shape (-1, -2, -3, -4 or --shape)"
         : field->dims ? "type (-f, -d or -t)"
                       : "type (-f, -d or -t) and shape (-1, -2, -3, -4 or --shape)");
  }
  return (array_layout){*field, 0, chosen->big_endian};
}

/* The shape on the command line, if there is one; it may have more or fewer axes of length 1. */
static zest_field as_given(const options *chosen, zest_field stored) {
  zest_field given = chosen->field;
  given.type = stored.type;
  return given.dims && !chosen->region.dims ? given : stored;
}

array_reader array_open(const options *chosen) {
  array_reader array = {.file = input_open(chosen->raw_input)};
  array.is_npy = input_starts_with(&array.file, NPY_MAGIC);
  if (array.is_npy) {
    npy_header header = read_npy_header(&array.file, &array.layout.start);
    require_agreement(chosen, &header.field, array.file.name);
    array.layout.field = as_given(chosen, header.field);
    array.layout.big_endian = header.big_endian;
    array.has_x_slowest = header.fortran_order && array.layout.field.dims > 1;
  } else {
    array.layout = raw_layout(chosen, &array.file);
  }
  if (array.file.seekable) {
    check_length(&array);
  }
  return array;
}

void array_allow_seeking(array_reader *array) {
  if (!array->file.seekable) {
    input spool = input_spool(&array->file, end_of_values(array));
    array_close(array);
    array->file = spool;
  }
}

static uint64_t offset_of(const array_layout *layout, const box *part, uint64_t place) {
  return layout->start +
         place_in_array(&layout->field, part, place) * zest_type_size(layout->field.type);
}

void array_read(array_reader *array, const box *part, void *values) {
  const array_layout *layout = &array->layout;
  size_t width = zest_type_size(layout->field.type);
  uint64_t count = value_count(&part->field);
  uint64_t run = run_length(&layout->field, part);
  for (uint64_t place = 0; place < count; place += run) {
    if (input_read(&array->file, offset_of(layout, part, place), (char *)values + place * width,
                   run * width) != run * width) {
      check_length(array);
      fail("%s shrank while it was read", array->file.name);
    }
  }
  /* Before the last values are used, so that less goes down a pipe that will end in an error. */
  if (!array->file.seekable && array->file.size >= end_of_values(array)) {
    check_length(array);
  }
  if (layout->big_endian) {
    swap_bytes(layout->field.type, values, count);
  }
}

void array_close(array_reader *array) {
  check_length(array);
  input_close(&array->file);
}

array_writer array_create(const options *chosen, output *file, const tiling *tiles) {
  array_writer array = {file, {tiles->whole, 0, chosen->big_endian}};
  if (!tiles_are_in_order(tiles)) {
    output_allow_seeking(file);
  }
  if (chosen->raw_output && (chosen->npy || has_npy_name(chosen->raw_output))) {
    char header[NPY_WRITTEN_BYTES];
    zest_field field = as_given(chosen, tiles->whole);
    array.layout.start = npy_write_header(&field, header);
    array.layout.big_endian = false;
    output_write(file, 0, header, array.layout.start);
  }
  return array;
}

void array_write(array_writer *array, const box *part, void *values) {
  const array_layout *layout = &array->layout;
  size_t width = zest_type_size(layout->field.type);
  uint64_t count = value_count(&part->field);
  uint64_t run = run_length(&layout->field, part);
  if (layout->big_endian) {
    swap_bytes(layout->field.type, values, count);
  }
  for (uint64_t place = 0; place < count; place += run) {
    output_write_behind(array->file, offset_of(layout, part, place), (char *)values + place * width,
                        run * width);
  }
}
