/* What the libFuzzer targets share. A broken promise of the API aborts, as a fault would. */
#ifndef ZEST_TESTS_FUZZ_H
#define ZEST_TESTS_FUZZ_H

#include "zest.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Larger fields find nothing new, and would slow the search. */
enum { MOST_VALUES = 4096 };

#define REQUIRE(condition) ((condition) ? (void)0 : abort())

typedef struct input {
  const uint8_t *bytes;
  size_t size;
} input;

/* Takes a number from the front of the input, which reads as zeros once it is used up. */
static inline uint64_t take(input *from, size_t bytes) {
  uint64_t number = 0;
  bytes = bytes < from->size ? bytes : from->size;
  memcpy(&number, from->bytes, bytes);
  from->bytes += bytes;
  from->size -= bytes;
  return number;
}

/* For a target whose whole input is a file. */
static inline uint64_t choice_from(const uint8_t *data, size_t size) {
  uint64_t choice = 0;
  for (size_t at = 0; at < size; at++) {
    choice = choice * 0x100000001b3ULL + data[at];
  }
  return choice;
}

static inline uint64_t count_values(const zest_field *field) {
  return zest_field_bytes(field) / zest_type_size(field->type);
}

/* Memory of exactly the field's size, so that the sanitizer sees any access beyond it. */
static inline uint8_t *allocate_field(const zest_field *field) {
  uint8_t *values = calloc(1, zest_field_bytes(field));
  REQUIRE(values);
  return values;
}

/* Decodes the box that `choice` picks. If `whole` is not NULL the box must equal that part of it.
 */
static inline void try_region(zest_stream *stream, const zest_field *field, uint64_t choice,
                              const zest_window *window, input from, const uint8_t *whole) {
  zest_region region = {.box = *field, .window = window};
  for (unsigned axis = 0; axis < field->dims; axis++, choice >>= 16) {
    region.origin[axis] = (choice & 0xff) * field->size[axis] >> 8;
    region.box.size[axis] = 1 + (choice >> 8 & 0xff) % (field->size[axis] - region.origin[axis]);
  }
  uint8_t *box = allocate_field(&region.box);
  zest_status status = zest_decompress_region(stream, field, &region, box, from.bytes, from.size);
  REQUIRE(!whole || status == ZEST_OK);
  size_t width = zest_type_size(field->type);
  for (uint64_t place = 0, count = whole ? count_values(&region.box) : 0; place < count; place++) {
    uint64_t in_field = 0;
    for (uint64_t axis = 0, rest = place, stride = 1; axis < field->dims; axis++) {
      in_field += (region.origin[axis] + rest % region.box.size[axis]) * stride;
      rest /= region.box.size[axis];
      stride *= field->size[axis];
    }
    REQUIRE(memcmp(box + place * width, whole + in_field * width, width) == 0);
  }
  free(box);
}

#endif
