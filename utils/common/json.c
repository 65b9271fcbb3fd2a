#include "common/json.h"

#include <math.h>

json_t *json_figure(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_lengths(const uint64_t *lengths, unsigned count) {
  json_t *list = json_array();
  for (unsigned at = 0; at < count; at++) {
    json_array_append_new(list, json_integer((json_int_t)lengths[at]));
  }
  return list;
}

void json_print(FILE *file, json_t *document, size_t flags) {
  if (json_dumpf(document, file, flags) != 0 || fputc('\n', file) == EOF) {
    fail("cannot write the JSON report");
  }
  json_decref(document);
}
