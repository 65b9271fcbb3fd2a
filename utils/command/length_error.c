#include "command/length_error.h"

#include "command/foreign.h"

#include <byteswap.h>
#include <inttypes.h>
#include <string.h>

static bool starts_with_record_marker(const input *file, uint64_t expected) {
  uint32_t marker = 0;
  memcpy(&marker, file->head, sizeof marker);
  return marker == expected || bswap_32(marker) == expected;
}

static short_text likely_cause(const array_reader *array, uint64_t length, uint64_t expected) {
  /* To NumPy, i8 and u8 are eight bytes. */
  static const zest_type other_width[TYPE_COUNT] = {[ZEST_INT8] = ZEST_INT64,
                                                    [ZEST_INT16] = ZEST_INT32,
                                                    [ZEST_INT32] = ZEST_INT64,
                                                    [ZEST_INT64] = ZEST_INT32,
                                                    [ZEST_UINT8] = ZEST_UINT64,
                                                    [ZEST_UINT16] = ZEST_UINT32,
                                                    [ZEST_UINT32] = ZEST_UINT64,
                                                    [ZEST_UINT64] = ZEST_UINT32,
                                                    [ZEST_FLOAT16] = ZEST_FLOAT,
                                                    [ZEST_BFLOAT16] = ZEST_FLOAT,
                                                    [ZEST_FLOAT] = ZEST_DOUBLE,
                                                    [ZEST_DOUBLE] = ZEST_FLOAT,
                                                    [ZEST_COMPLEX_FLOAT] = ZEST_COMPLEX_DOUBLE,
                                                    [ZEST_COMPLEX_DOUBLE] = ZEST_COMPLEX_FLOAT};
  zest_array other = array->layout.shape;
  other.type = other_width[other.type];
  uint64_t extra = length - expected;
  if (array->is_npy) {
    return short_format("it %s", length < expected ? "is cut short" : "may hold several arrays");
  }
  if (foreign_format(&array->file)) {
    return short_format("it %s", foreign_format(&array->file));
  }
  if (length > expected && starts_with_record_marker(&array->file, expected)) {
    return short_format("it starts with a Fortran record marker; write it with access='stream'");
  }
  if (length == array_bytes(&other)) {
    return short_format("that size fits the type %s (-t %s)", type_names[other.type],
                        type_codes[other.type]);
  }
  if (length < expected) {
    return short_format("it is cut short, or the type or shape is wrong");
  }
  if (expected && extra % expected == 0) {
    return short_format("it may hold %" PRIu64 " such fields", length / expected);
  }
  return short_format("the other %" PRIu64 " may be a header%s, or the shape is wrong", extra,
                      extra == 8 || extra == 16 ? " or Fortran record markers" : "");
}

void fail_for_length(const array_reader *array, uint64_t length, bool exact) {
  const zest_array *shape = &array->layout.shape;
  uint64_t expected = array->layout.start + array_bytes(shape);
  fail("%s has %s%" PRIu64 " bytes, but %s %s%s takes %" PRIu64 ": %s", array->file.name,
       exact ? "" : "at least ", length, array_text(shape).text, type_names[shape->type],
       array->is_npy ? " with its .npy header" : "", expected,
       exact ? likely_cause(array, length, expected).text : "the type or shape is wrong");
}
