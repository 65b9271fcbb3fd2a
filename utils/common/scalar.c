#include "common/scalar.h"

#include "common/arguments.h"
#include "common/names.h"
#include "common/values.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

static uint64_t parse_uint64(const char *option, const char *text) {
  char *end = NULL;
  errno = 0;
  uint64_t value = strtoull(text, &end, 10);
  if (end == text || *end || errno == ERANGE || strchr(text, '-')) {
    fail("%s: '%s' is not a whole number between 0 and %" PRIu64, option, text, UINT64_MAX);
  }
  return value;
}

static uint64_t parse_integer_bits(const char *option, const char *text, zest_type type) {
  if (type == ZEST_UINT64) {
    return parse_uint64(option, text);
  }
  bool is_unsigned = type == ZEST_UINT8 || type == ZEST_UINT16 || type == ZEST_UINT32;
  int64_t most = INT64_MAX >> (64 - 8 * width_of(type) - is_unsigned);
  return (uint64_t)parse_integer(option, text, is_unsigned ? 0 : -most - 1, most);
}

scalar parse_scalar(const char *option, const char *text, zest_type type) {
  scalar parsed = {.i64 = 0};
  if (!is_floating(type)) {
    store_bits(type, &parsed, 0, parse_integer_bits(option, text, type));
    return parsed;
  }
  double value = parse_real(option, text);
  store_value(type, &parsed, 0, value);
  if (isfinite(value) && isinf(load_value(type, &parsed, 0))) {
    fail("%s: '%s' is outside the range of a %s", option, text, type_names[type]);
  }
  return parsed;
}
