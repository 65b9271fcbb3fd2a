#include "common/scalar.h"

#include "common/arguments.h"

#include <math.h>

scalar parse_scalar(const char *option, const char *text, zest_type type) {
  if (type == ZEST_INT32) {
    return (scalar){.i32 = (int32_t)parse_integer(option, text, INT32_MIN, INT32_MAX)};
  }
  if (type == ZEST_INT64) {
    return (scalar){.i64 = parse_integer(option, text, INT64_MIN, INT64_MAX)};
  }
  double value = parse_real(option, text);
  if (type == ZEST_DOUBLE) {
    return (scalar){.f64 = value};
  }
  if (isfinite(value) && isinf((float)value)) {
    fail("%s: '%s' is outside the range of a float", option, text);
  }
  return (scalar){.f32 = (float)value};
}
