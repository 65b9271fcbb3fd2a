#include "common/names.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const policy_names[] = {"serial", "omp", "cuda", "hip"};
const char *const type_codes[] = {"none", "i32", "i64", "f32", "f64",  "i8",  "u8",  "i16",
                                  "u16",  "u32", "u64", "f16", "bf16", "c64", "c128"};
const char *const type_names[] = {"none",   "int32",   "int64",    "float",     "double",
                                  "int8",   "uint8",   "int16",    "uint16",    "uint32",
                                  "uint64", "float16", "bfloat16", "complex64", "complex128"};

short_text short_format(const char *format, ...) {
  short_text result;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(result.text, sizeof result.text, format, arguments);
  va_end(arguments);
  return result;
}

short_text lengths_text(const uint64_t *lengths, unsigned count, char joint) {
  short_text list = count ? short_format("%" PRIu64, lengths[0]) : short_format("()");
  for (unsigned at = 1; at < count; at++) {
    list = short_format("%s%c%" PRIu64, list.text, joint, lengths[at]);
  }
  return list;
}

void reverse_lengths(uint64_t *lengths, unsigned count) {
  for (unsigned at = 0; at < count / 2; at++) {
    uint64_t first = lengths[at];
    lengths[at] = lengths[count - 1 - at];
    lengths[count - 1 - at] = first;
  }
}

bool same_shape(const zest_field *a, const zest_field *b) {
  return a->dims == b->dims && memcmp(a->size, b->size, a->dims * sizeof a->size[0]) == 0;
}
