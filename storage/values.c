#include "values.h"

#include <string.h>

zest_type zest_part_type(zest_type type) {
  return type == ZEST_COMPLEX_FLOAT ? ZEST_FLOAT : type == ZEST_COMPLEX_DOUBLE ? ZEST_DOUBLE : type;
}

static uint64_t product(const uint64_t *size, unsigned dims) {
  uint64_t count = 1;
  for (unsigned axis = 0; axis < dims; axis++) {
    count *= size[axis];
  }
  return count;
}

uint64_t zest_count_values(const zest_array *array) { return product(array->size, array->dims); }

size_t zest_count_bytes(const zest_array *array) {
  return zest_count_values(array) * zest_type_size(array->type);
}

bool zest_same_shape(const zest_array *one, const zest_array *other) {
  return one->type == other->type && one->dims == other->dims &&
         memcmp(one->size, other->size, sizeof *one->size * one->dims) == 0;
}

uint64_t zest_box_values(const zest_array *chunk, const zest_chunk_box *box) {
  return product(box->size, chunk->dims);
}

bool zest_box_holds(const zest_array *chunk, const zest_chunk_box *box,
                    const zest_chunk_box *inner) {
  bool holds = true;
  for (unsigned axis = 0; axis < chunk->dims; axis++) {
    holds &= inner->origin[axis] >= box->origin[axis] &&
             inner->origin[axis] + inner->size[axis] <= box->origin[axis] + box->size[axis];
  }
  return holds;
}

size_t zest_box_offset(const zest_array *chunk, const zest_chunk_box *box, uint64_t number) {
  size_t offset = 0;
  size_t stride = zest_type_size(chunk->type);
  for (unsigned axis = 0; axis < chunk->dims; axis++) {
    offset += (box->origin[axis] + number % box->size[axis]) * stride;
    number /= box->size[axis];
    stride *= chunk->size[axis];
  }
  return offset;
}

zest_array zest_array_of_box(const zest_array *chunk, const zest_chunk_box *box) {
  zest_array array = {chunk->type, .size = {1}};
  for (unsigned axis = 0; axis < chunk->dims; axis++) {
    if (box->size[axis] > 1) {
      array.separate |= (chunk->separate >> axis & 1) << array.dims;
      array.stride[array.dims] = (int64_t)product(chunk->size, axis);
      array.size[array.dims++] = box->size[axis];
    }
  }
  array.dims += !array.dims;
  return array;
}

/* The box that is being found, by its first place and its end along each axis. */
typedef struct bounds {
  uint64_t first[ZEST_MAX_AXES];
  uint64_t end[ZEST_MAX_AXES];
} bounds;

static void include(bounds *found, unsigned axis, uint64_t place) {
  found->first[axis] = place < found->first[axis] ? place : found->first[axis];
  found->end[axis] = place >= found->end[axis] ? place + 1 : found->end[axis];
}

/* `step` is the bytes from one value of `other` to the next, or 0. */
static bool row_is_unchanged(const uint8_t *row, const uint8_t *other, size_t step, size_t width,
                             uint64_t length) {
  return step ? memcmp(row, other, length * width) == 0
              : memcmp(row, other, width) == 0 &&
                    memcmp(row, row + width, (length - 1) * width) == 0;
}

static void include_row(const zest_array *chunk, uint64_t number, const uint8_t *data,
                        const uint8_t *other, size_t step, bounds *found) {
  size_t width = zest_type_size(chunk->type);
  uint64_t length = chunk->size[0];
  data += number * length * width;
  other += number * length * step;
  if (row_is_unchanged(data, other, step, width, length)) {
    return;
  }
  uint64_t x = 0;
  while (x < found->first[0] && memcmp(data + x * width, other + x * step, width) == 0) {
    x++;
  }
  include(found, 0, x);
  x = length - 1;
  if (found->end[0] == length ||
      row_is_unchanged(data + found->end[0] * width, other + found->end[0] * step, step, width,
                       length - found->end[0])) {
    x = found->end[0] - 1;
  }
  while (x >= found->end[0] && memcmp(data + x * width, other + x * step, width) == 0) {
    x--;
  }
  include(found, 0, x);
  for (unsigned axis = 1; axis < chunk->dims; axis++) {
    include(found, axis, number % chunk->size[axis]);
    number /= chunk->size[axis];
  }
}

static zest_chunk_box box_of(const zest_array *chunk, const bounds *found) {
  zest_chunk_box box = {0};
  for (unsigned axis = 0; axis < chunk->dims && found->end[0]; axis++) {
    box.origin[axis] = found->first[axis];
    box.size[axis] = found->end[axis] - found->first[axis];
  }
  return box;
}

zest_chunk_box zest_bound_changes(const zest_array *chunk, const void *data, const void *other,
                                  bool is_one_value) {
  bounds found = {0};
  memcpy(found.first, chunk->size, sizeof found.first);
  size_t step = is_one_value ? 0 : zest_type_size(chunk->type);
  uint64_t rows = zest_count_values(chunk) / chunk->size[0];
  /* Taken from both ends in turn, a few rows show that the box is the whole chunk. */
  for (uint64_t turn = 0; turn < rows; turn++) {
    include_row(chunk, turn % 2 ? rows - 1 - turn / 2 : turn / 2, data, other, step, &found);
    if (product(found.end, chunk->dims) == rows * chunk->size[0] &&
        memcmp(found.first, (uint64_t[ZEST_MAX_AXES]){0}, sizeof *found.first * chunk->dims) == 0) {
      break;
    }
  }
  return box_of(chunk, &found);
}

zest_box_change zest_compare_box(const zest_array *chunk, const zest_chunk_box *box,
                                 const uint8_t *now, const uint8_t *before,
                                 const void *background) {
  zest_box_change change = ZEST_BOX_UNCHANGED;
  size_t width = zest_type_size(chunk->type);
  for (uint64_t done = 0, count = zest_box_values(chunk, box); done < count; done += box->size[0]) {
    size_t at = zest_box_offset(chunk, box, done);
    size_t end = at + box->size[0] * width;
    if (memcmp(now + at, before + at, end - at) == 0) {
      continue;
    }
    for (change = ZEST_BOX_FILLED_IN; at < end; at += width) {
      if (memcmp(now + at, before + at, width) != 0 &&
          memcmp(before + at, background, width) != 0) {
        return ZEST_BOX_OVERWRITTEN;
      }
    }
  }
  return change;
}

void zest_gather_box(const zest_array *chunk, const zest_chunk_box *box, const void *data,
                     void *to) {
  size_t width = zest_type_size(chunk->type);
  for (uint64_t done = 0, count = zest_box_values(chunk, box); done < count; done += box->size[0]) {
    memcpy((uint8_t *)to + done * width, (const uint8_t *)data + zest_box_offset(chunk, box, done),
           box->size[0] * width);
  }
}

void zest_repeat_value(const zest_array *chunk, const void *value, void *data) {
  size_t done = zest_type_size(chunk->type);
  size_t size = zest_count_bytes(chunk);
  memcpy(data, value, done);
  for (; done < size; done *= 2) {
    memcpy((uint8_t *)data + done, data, done < size - done ? done : size - done);
  }
}

/* Inlined with a constant width, this is a few instructions a value. */
static inline void swap_each(const uint8_t *from, uint8_t *to, size_t size, size_t width) {
  for (size_t at = 0; at < size; at += width) {
    uint64_t word = 0;
    memcpy(&word, from + at, width);
    word = __builtin_bswap64(word) >> (64 - 8 * width);
    memcpy(to + at, &word, width);
  }
}

void zest_swap_bytes(zest_type type, const void *from, void *to, size_t size) {
  switch (zest_type_size(zest_part_type(type))) {
  case 2:
    swap_each(from, to, size, 2);
    break;
  case 4:
    swap_each(from, to, size, 4);
    break;
  case 8:
    swap_each(from, to, size, 8);
    break;
  default:
    memmove(to, from, size);
  }
}
