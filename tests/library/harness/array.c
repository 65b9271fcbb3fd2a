#include "array.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

blob new_blob(size_t size) {
  blob made = {malloc(size ? size : 1), size};
  if (!made.bytes) {
    abort();
  }
  memset(made.bytes, UNTOUCHED, size);
  return made;
}

blob copy_blob(const void *bytes, size_t size) {
  blob made = new_blob(size);
  memcpy(made.bytes, bytes, size);
  return made;
}

blob read_blob(const char *folder, const char *name) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "rb");
  if (!file) {
    return (blob){0};
  }
  fseek(file, 0, SEEK_END);
  blob read = new_blob((size_t)ftell(file));
  rewind(file);
  read.size = fread(read.bytes, 1, read.size, file);
  fclose(file);
  return read;
}

bool same_blobs(blob one, blob other) {
  size_t common = one.size < other.size ? one.size : other.size;
  if (one.size == other.size && memcmp(one.bytes, other.bytes, common) == 0) {
    return true;
  }
  size_t at = 0;
  while (at < common && one.bytes[at] == other.bytes[at]) {
    at++;
  }
  printf("\n    %zu and %zu bytes first differ at byte %zu", one.size, other.size, at);
  return false;
}

bool is_untouched(const uint8_t *bytes, size_t size) {
  return !size || (bytes[0] == UNTOUCHED && memcmp(bytes, bytes + 1, size - 1) == 0);
}

array new_array(zest_field field) {
  array made = {.field = field, .count = 1, .value_bytes = zest_type_size(field.type)};
  uint64_t span = 1;
  for (unsigned axis = 0; axis < 4; axis++) {
    uint64_t size = made.field.size[axis] = axis < field.dims ? field.size[axis] : 1;
    int64_t stride = field.stride[axis] ? field.stride[axis] : (int64_t)made.count;
    uint64_t extent = (size - 1) * (uint64_t)llabs(stride);
    made.stride[axis] = stride;
    made.first += stride < 0 ? extent * made.value_bytes : 0;
    made.count *= size;
    span += extent;
  }
  made.memory = new_blob(span * made.value_bytes);
  return made;
}

array array_of(zest_field field, const void *values) {
  array made = new_array(field);
  memcpy(made.memory.bytes, values, made.memory.size);
  return made;
}

void free_array(array *values) { free(values->memory.bytes); }

void coordinates_of(const zest_field *field, uint64_t place, uint64_t at[4]) {
  for (unsigned axis = 0; axis < 4; axis++) {
    at[axis] = place % field->size[axis];
    place /= field->size[axis];
  }
}

uint8_t *value_address(const array *values, const uint64_t at[4]) {
  int64_t offset = 0;
  for (unsigned axis = 0; axis < 4; axis++) {
    offset += (int64_t)at[axis] * values->stride[axis];
  }
  return (uint8_t *)array_data(values) + offset * (int64_t)values->value_bytes;
}

static void *address_at(const array *values, uint64_t place) {
  uint64_t at[4];
  coordinates_of(&values->field, place, at);
  return value_address(values, at);
}

uint64_t bits_at(const array *values, uint64_t place) {
  uint64_t bits = 0;
  memcpy(&bits, address_at(values, place), values->value_bytes);
  return bits;
}

void set_bits(array *values, uint64_t place, uint64_t bits) {
  memcpy(address_at(values, place), &bits, values->value_bytes);
}

double number_at(const array *values, uint64_t place) {
  const void *address = address_at(values, place);
  switch (values->field.type) {
  case ZEST_INT32:
    return *(const int32_t *)address;
  case ZEST_INT64:
    return (double)*(const int64_t *)address;
  case ZEST_FLOAT:
    return *(const float *)address;
  default:
    return *(const double *)address;
  }
}

void set_number(array *values, uint64_t place, double number) {
  void *address = address_at(values, place);
  switch (values->field.type) {
  case ZEST_INT32:
    *(int32_t *)address = (int32_t)number;
    break;
  case ZEST_INT64:
    *(int64_t *)address = (int64_t)number;
    break;
  case ZEST_FLOAT:
    *(float *)address = (float)number;
    break;
  default:
    *(double *)address = number;
  }
}

array crop(const array *values, const uint64_t origin[4], zest_field box) {
  array part = new_array(box);
  for (uint64_t place = 0; place < part.count; place++) {
    uint64_t at[4];
    coordinates_of(&part.field, place, at);
    uint8_t *to = value_address(&part, at);
    for (unsigned axis = 0; axis < 4; axis++) {
      at[axis] += origin[axis];
    }
    memcpy(to, value_address(values, at), part.value_bytes);
  }
  return part;
}

void choose_strides(uint64_t *random, zest_field *field) {
  memset(field->stride, 0, sizeof field->stride);
  if (!one_in(random, 3)) {
    return;
  }
  unsigned order[4] = {0, 1, 2, 3};
  for (unsigned rest = one_in(random, 2) ? field->dims : 0; rest > 1; rest--) {
    unsigned other = (unsigned)random_below(random, rest);
    unsigned axis = order[other];
    order[other] = order[rest - 1];
    order[rest - 1] = axis;
  }
  int64_t stride = one_in(random, 3) ? random_between(random, 2, 3) : 1;
  for (unsigned rank = 0; rank < field->dims; rank++) {
    field->stride[order[rank]] = one_in(random, 4) ? -stride : stride;
    stride *= (int64_t)field->size[order[rank]];
    stride += one_in(random, 2) ? random_between(random, 1, 5) : 0;
  }
}
