/* The input is an array's file. Its header's hash is mended, so that any header gets further. A box
 * of it must decode as it does in the whole. */
#include "fuzz.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static void mend_hash(uint8_t *file, size_t size) {
  enum { DIMS_BYTE = 10, SIZES_BYTE = 40 };
  size_t hashed = size > DIMS_BYTE ? SIZES_BYTE + 8 * (size_t)file[DIMS_BYTE] : size;
  if (hashed + 8 <= size && memcmp(file, "zestar", 6) == 0) {
    uint64_t hash = XXH3_64bits(file, hashed);
    memcpy(file + hashed, &hash, sizeof hash);
  }
}

static uint64_t values_of(const zest_array *array) {
  uint64_t values = 1;
  for (unsigned axis = 0; axis < array->dims; axis++) {
    values *= array->size[axis];
  }
  return values;
}

static void try_box(zest_stream *stream, const zest_array *array, input file,
                    const uint8_t *whole) {
  uint64_t choice = choice_from(file.bytes, file.size);
  uint64_t origin[ZEST_MAX_AXES];
  zest_array box = *array;
  for (unsigned axis = 0; axis < array->dims; axis++, choice >>= 8) {
    origin[axis] = (choice & 0xf) * array->size[axis] >> 4;
    box.size[axis] = 1 + (choice >> 4 & 0xf) % (array->size[axis] - origin[axis]);
  }
  size_t width = zest_type_size(array->type);
  uint8_t *values = calloc(values_of(&box), width);
  REQUIRE(values);
  zest_status status =
      zest_decompress_array(stream, &box, origin, values, file.bytes, file.size, NULL);
  for (uint64_t place = 0; whole && status == ZEST_OK && place < values_of(&box); place++) {
    uint64_t in_whole = 0;
    for (uint64_t axis = 0, rest = place, stride = 1; axis < array->dims;
         stride *= array->size[axis++]) {
      in_whole += (origin[axis] + rest % box.size[axis]) * stride;
      rest /= box.size[axis];
    }
    REQUIRE(memcmp(values + place * width, whole + in_whole * width, width) == 0);
  }
  free(values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  zest_stream *stream = zest_stream_open();
  uint8_t *file = malloc(size + !size);
  REQUIRE(file);
  mend_hash(memcpy(file, data, size), size);
  zest_array array;
  zest_header header;
  if (zest_read_array_header(stream, file, size, &array, &header) == ZEST_OK &&
      count_values(&header.field) <= MOST_VALUES && values_of(&array) <= MOST_VALUES) {
    uint64_t count = values_of(&array);
    uint8_t *values = calloc(count + !count, zest_type_size(array.type));
    zest_result result;
    REQUIRE(values);
    zest_status status = zest_decompress_array(stream, &array, NULL, values, file, size, &result);
    REQUIRE(status != ZEST_OK || (result.size >= header.min_size && result.size <= size));
    if (count) {
      try_box(stream, &array, (input){file, size}, status == ZEST_OK ? values : NULL);
    }
    free(values);
  }
  free(file);
  zest_stream_close(stream);
  return 0;
}
