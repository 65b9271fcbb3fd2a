#include "command/arrays.h"

#include "command/foreign.h"
#include "command/given_shape.h"
#include "command/length_error.h"
#include "command/npy_header.h"
#include "command/spool.h"
#include "common/values.h"

#include <stdlib.h>
#include <strings.h>

static uint64_t end_of_values(const array_reader *array) {
  return array->layout.start + array_bytes(&array->layout.shape);
}

static void check_length(array_reader *array) {
  bool exact = true;
  uint64_t length = input_length(&array->file, &exact);
  if (length != end_of_values(array)) {
    fail_for_length(array, length, exact);
  }
}

static zest_array read_npy_header(input *file, uint64_t *length) {
  zest_array header;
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

static void describe_raw(const options *chosen, array_reader *array) {
  const input *file = &array->file;
  zest_type type = chosen->given.type;
  if (!type || !chosen->has_shape) {
    const char *format = foreign_format(file);
    if (format || has_npy_name(file->name)) {
      fail("%s %s", file->name, format ? format : "does not start like a .npy file");
    }
    fail("%s is a raw file, so give its %s", file->name,
         type                ? "shape (-1, -2, -3, -4 or --shape)"
         : chosen->has_shape ? "type (-f, -d or -t)"
                             : "type (-f, -d or -t) and shape (-1, -2, -3, -4 or --shape)");
  }
  array->layout = (array_layout){with_separate_axes(chosen, &chosen->given), 0, chosen->big_endian};
}

static void describe_npy(const options *chosen, array_reader *array) {
  zest_array shape = read_npy_header(&array->file, &array->layout.start);
  /* zfp takes a single value of one of its own types, as a line. */
  if (!shape.dims && is_field_type(shape.type)) {
    shape.size[shape.dims++] = 1;
  }
  require_agreement(chosen, &shape, array->file.name);
  shape = as_given(chosen, &shape);
  shape = with_separate_axes(chosen, &shape);
  array->layout.big_endian = shape.layout & ZEST_LAYOUT_BIG_ENDIAN;
  /* Only zest's own header has room for the layout. */
  if (is_plain(&shape) || !wants_header(chosen, &shape)) {
    array->has_x_slowest = has_fortran_order(&shape) && shape.dims > 1 && array_values(&shape);
    shape = as_shown(&shape);
    shape.layout = 0;
  }
  array->layout.shape = shape;
}

array_reader array_open(const options *chosen) {
  array_reader array = {.file = input_open(chosen->raw_input)};
  array.is_npy = input_starts_with(&array.file, NPY_MAGIC);
  (array.is_npy ? describe_npy : describe_raw)(chosen, &array);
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
         place_in_array(&layout->shape, part, place) * zest_type_size(layout->shape.type);
}

void array_read(array_reader *array, const box *part, void *values) {
  const array_layout *layout = &array->layout;
  size_t width = zest_type_size(layout->shape.type);
  uint64_t count = array_values(&part->shape);
  uint64_t run = run_length(&layout->shape, part);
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
    swap_bytes(layout->shape.type, values, count);
  }
}

void array_close(array_reader *array) {
  check_length(array);
  input_close(&array->file);
}

bool writes_npy(const options *chosen) {
  return chosen->raw_output && (chosen->npy || has_npy_name(chosen->raw_output));
}

array_writer array_create(const options *chosen, output *file, const tiling *tiles) {
  array_writer array = {file, {tiles->whole, 0, chosen->big_endian}};
  if (!tiles_are_in_order(tiles)) {
    output_allow_seeking(file);
  }
  if (writes_npy(chosen)) {
    char header[NPY_WRITTEN_BYTES];
    zest_array shape = as_given(chosen, &tiles->whole);
    array.layout.start = npy_write_header(&shape, header);
    array.layout.big_endian = shape.layout & ZEST_LAYOUT_BIG_ENDIAN;
    output_write(file, 0, header, array.layout.start);
  }
  return array;
}

void array_write(array_writer *array, const box *part, void *values) {
  const array_layout *layout = &array->layout;
  size_t width = zest_type_size(layout->shape.type);
  uint64_t count = array_values(&part->shape);
  uint64_t run = run_length(&layout->shape, part);
  if (layout->big_endian) {
    swap_bytes(layout->shape.type, values, count);
  }
  for (uint64_t place = 0; place < count; place += run) {
    output_write_behind(array->file, offset_of(layout, part, place), (char *)values + place * width,
                        run * width);
  }
}
