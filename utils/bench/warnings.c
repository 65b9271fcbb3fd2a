#include "bench/warnings.h"

#include <stdarg.h>
#include <stdlib.h>

static json_t *lines;

json_t *json_text(const char *text) {
  json_t *string = json_string(text);
  if (!string) {
    char *ascii = format_text("%s", text);
    for (char *at = ascii; *at; at++) {
      *at = (unsigned char)*at < 0x80 ? *at : '?';
    }
    string = json_string(ascii);
    free(ascii);
  }
  return string;
}

static bool was_shown(const json_t *line) {
  for (size_t at = 0; at < json_array_size(lines); at++) {
    if (json_equal(line, json_array_get(lines, at))) {
      return true;
    }
  }
  return false;
}

void add_warning(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = format_listed(format, arguments);
  va_end(arguments);
  json_t *line = json_text(text);
  if (!was_shown(line)) {
    notice("%s", text);
    lines = lines ? lines : json_array();
    json_array_append(lines, line);
  }
  json_decref(line);
  free(text);
}

json_t *take_warnings(void) {
  json_t *taken = lines ? lines : json_array();
  lines = NULL;
  return taken;
}
