#include "common/json.h"

#include <math.h>

json_t *json_figure(double value) { return isfinite(value) ? json_real(value) : json_null(); }

json_t *json_sizes(const zest_field *field) {
  json_t *sizes = json_array();
  for (unsigned axis = 0; axis < field->dims; axis++) {
    json_array_append_new(sizes, json_integer((json_int_t)field->size[axis]));
  }
  return sizes;
}

void json_print(FILE *file, json_t *document, size_t flags) {
  if (json_dumpf(document, file, flags) != 0 || fputc('\n', file) == EOF) {
    fail("cannot write the JSON report");
  }
  json_decref(document);
}
