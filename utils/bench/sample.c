#include "bench/sample.h"

#include "common/scalar.h"
#include "common/values.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static const char *path_of(const raw_file *file) {
  return file->path ? file->path : texture_names[file->data];
}

static void read_values(const raw_file *file, buffer *values) {
  size_t size = zest_field_bytes(&file->field);
  if (!file->path) {
    synthesize(file->data, buffer_reserve(values, size));
    return;
  }
  FILE *input = fopen(file->path, "rb");
  if (!input || fread(buffer_reserve(values, size), 1, size, input) != size) {
    fail("cannot read %s: %s", file->path, input && feof(input) ? "it shrank" : strerror(errno));
  }
  fclose(input);
  if (file->big_endian) {
    swap_bytes(file->field.type, values->bytes, value_count(&file->field));
  }
}

/* The power of two that makes the values fill the range that the lossy modes allow an integer. */
static int integer_scale(const zest_field *field, const void *values, zest_type type) {
  size_t count = value_count(field);
  double largest = 0;
#pragma omp parallel for reduction(max : largest)
  for (size_t at = 0; at < count; at++) {
    double value = fabs(load_value(field->type, values, at));
    largest = isfinite(value) && value > largest ? value : largest;
  }
  int exponent = 0;
  frexp(largest, &exponent);
  return 8 * (int)zest_type_size(type) - 2 - exponent;
}

static void convert(zest_field *field, buffer *values, zest_type type) {
  size_t count = value_count(field);
  int scale = is_floating(type) ? 0 : integer_scale(field, values->bytes, type);
  buffer converted = {0};
  buffer_reserve(&converted, count * zest_type_size(type));
#pragma omp parallel for
  for (size_t at = 0; at < count; at++) {
    double value = ldexp(load_value(field->type, values->bytes, at), scale);
    store_value(type, converted.bytes, at, is_floating(type) || isfinite(value) ? value : 0);
  }
  buffer_release(values);
  *values = converted;
  field->type = type;
}

static void substitute(const zest_field *field, char *values, const substitution *swap) {
  scalar from = parse_scalar("--fill", swap->from, field->type);
  scalar to = parse_scalar("--fill-as", swap->to, field->type);
  size_t width = zest_type_size(field->type);
  size_t count = value_count(field);
#pragma omp parallel for schedule(static) if (count >= PARALLEL_VALUES)
  for (size_t at = 0; at < count; at++) {
    if (load_bits(field->type, values, at) == load_bits(field->type, &from, 0)) {
      memcpy(values + at * width, &to, width);
    }
  }
}

/* As near a cube as powers of two allow; the slowest axis takes what is left. */
static void shape_for_size(zest_field *field, uint64_t bytes) {
  uint64_t left = bytes / zest_type_size(field->type);
  for (unsigned axis = 0; axis + 1 < field->dims; axis++) {
    unsigned bits = 63 - (unsigned)__builtin_clzll(left | 1);
    field->size[axis] = larger(4, (uint64_t)1 << divide_up(bits, field->dims - axis));
    left /= field->size[axis];
  }
  field->size[field->dims - 1] = larger(4, left / 4 * 4);
}

static zest_field planned_field(const raw_file *file, const recipe *steps) {
  zest_field field = file->field;
  field.type = steps->type ? steps->type : field.type;
  if (steps->shape.dims) {
    if (steps->shape.dims != field.dims) {
      fail("%s has %u axes, so it cannot be repeated to %s", path_of(file), field.dims,
           shape_text(&steps->shape).text);
    }
    memcpy(field.size, steps->shape.size, sizeof field.size);
  } else if (steps->bytes) {
    shape_for_size(&field, steps->bytes);
  }
  if (!zest_field_bytes(&field)) {
    fail("a field of %s is too large", shape_text(&field).text);
  }
  return field;
}

/* Whole blocks only, so that no block holds a seam. */
static uint64_t period(const zest_field *field, unsigned axis) {
  uint64_t size = axis_size(field, axis);
  return size < 4 ? size : size / 4 * 4;
}

static const char *source_row(const zest_field *source, const char *values,
                              const zest_field *target, uint64_t row) {
  size_t stride = source->size[0] * zest_type_size(source->type);
  for (unsigned axis = 1; axis < source->dims; axis++) {
    values += row % target->size[axis] % period(source, axis) * stride;
    row /= target->size[axis];
    stride *= source->size[axis];
  }
  return values;
}

static void repeat(const zest_field *source, const void *values, const zest_field *target,
                   char *repeated) {
  size_t width = zest_type_size(source->type);
  size_t row_bytes = target->size[0] * width;
  size_t tile_bytes = period(source, 0) * width;
  uint64_t rows = value_count(target) / target->size[0];
  uint64_t tiles = divide_up(row_bytes, tile_bytes);
#pragma omp parallel for schedule(static) collapse(2)
  for (uint64_t row = 0; row < rows; row++) {
    for (uint64_t tile = 0; tile < tiles; tile++) {
      size_t at = tile * tile_bytes;
      memcpy(repeated + row * row_bytes + at, source_row(source, values, target, row),
             smaller(tile_bytes, row_bytes - at));
    }
  }
}

/* The largest divisor up to the square root. */
static uint64_t middle_divisor(uint64_t size) {
  uint64_t divisor = (uint64_t)sqrt((double)size);
  while (size % divisor) {
    divisor--;
  }
  return divisor;
}

static zest_field with_dims(zest_field field, unsigned dims) {
  for (; field.dims > dims; field.dims--) {
    field.size[field.dims - 2] *= field.size[field.dims - 1];
  }
  for (; field.dims < dims; field.dims++) {
    field.size[field.dims] = middle_divisor(field.size[field.dims - 1]);
    field.size[field.dims - 1] /= field.size[field.dims];
  }
  return field;
}

static void make_values(sample *made, const raw_file *file, const zest_field *target,
                        const substitution *swap) {
  zest_field source = file->field;
  buffer values = {0};
  read_values(file, &values);
  if (target->type != source.type) {
    convert(&source, &values, target->type);
  }
  if (swap->to) {
    substitute(&source, values.bytes, swap);
  }
  if (same_shape(&source, target)) {
    buffer_release(&made->values);
    made->values = values;
  } else {
    repeat(&source, values.bytes, target, buffer_reserve(&made->values, zest_field_bytes(target)));
    buffer_release(&values);
  }
  free(made->path);
  made->path = format_text("%s", path_of(file));
  made->name = basename(made->path);
  made->made = *target;
  made->swap = *swap;
  made->version++;
}

static bool same_text(const char *one, const char *other) {
  return one && other ? strcmp(one, other) == 0 : one == other;
}

void sample_make(sample *made, const raw_file *file, const recipe *steps) {
  zest_field target = planned_field(file, steps);
  if (!same_text(made->path, path_of(file)) || made->made.type != target.type ||
      !same_shape(&made->made, &target) || !same_text(made->swap.from, steps->swap.from) ||
      !same_text(made->swap.to, steps->swap.to)) {
    make_values(made, file, &target, &steps->swap);
  }
  made->field = with_dims(target, steps->dims ? steps->dims : target.dims);
}

short_text sample_text(const sample *made) {
  return short_format("%.60s: %s %s, %.4g MiB", made->name, shape_text(&made->field).text,
                      type_codes[made->field.type],
                      (double)zest_field_bytes(&made->field) / (1 << 20));
}

void sample_release(sample *made) {
  buffer_release(&made->values);
  free(made->path);
}
