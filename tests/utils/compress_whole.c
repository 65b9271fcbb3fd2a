/* What one call of zest_compress makes of standard input: the command must write the same.
 *
 *   compress-whole TYPE NXxNY... MODE VALUE [header] [index] [checksum] [keep] [fill=V]
 *                  [fit] [non-negative]... */
#include "common/arguments.h"
#include "common/mode.h"
#include "common/values.h"

#include <stdio.h>
#include <stdlib.h>

static void apply_setting(zest_stream *stream, zest_type type, char *text) {
  static const char *const names[] = {"header", "index", "checksum",    "keep",
                                      "fill",   "fit",   "non-negative"};
  static const zest_option options[] = {ZEST_OPTION_HEADER,       ZEST_OPTION_INDEX,
                                        ZEST_OPTION_CHECKSUM,     ZEST_OPTION_KEEP_MISSING,
                                        ZEST_OPTION_KEEP_MISSING, ZEST_OPTION_FIT,
                                        ZEST_OPTION_NON_NEGATIVE};
  set_option(stream, options[parse_choice("setting", strsep(&text, "="), names, COUNT_OF(names))],
             true);
  if (text) {
    void *fill = resize_memory(NULL, sizeof(double));
    store_value(type, fill, 0, parse_real("fill", text));
    require(stream, zest_stream_set_fill(stream, type, fill));
    free(fill);
  }
}

int main(int argc, char **argv) {
  if (argc < 5) {
    fail("too few arguments");
  }
  zest_field field = {.type = parse_type("type", argv[1])};
  parse_extents("shape", argv[2], &field);
  coding_mode mode = parse_mode(parse_choice("mode", argv[3], mode_options, MODE_COUNT), argv[4]);
  void *values = resize_memory(NULL, zest_field_bytes(&field));
  if (fread(values, zest_field_bytes(&field), 1, stdin) != 1) {
    fail("the input is short");
  }

  zest_stream *stream = open_stream();
  set_option(stream, ZEST_OPTION_HEADER, false);
  for (int at = 5; at < argc; at++) {
    apply_setting(stream, field.type, argv[at]);
  }
  if (mode.kind == MODE_RELATIVE) {
    require(stream, zest_stream_set_relative_accuracy(stream, mode.value, &field, values, NULL));
  } else if (is_target(mode.kind)) {
    require(stream,
            zest_stream_set_target(stream, target_of(mode.kind), mode.value, &field, values, NULL));
  } else {
    apply_mode(stream, &mode, field.type);
  }
  size_t capacity = zest_compress_bound(stream, &field);
  void *buffer = resize_memory(NULL, capacity);
  zest_result result;
  require(stream, zest_compress(stream, &field, values, buffer, capacity, &result));
  fwrite(buffer, 1, result.size, stdout);
  finish_stdout();
  free(buffer);
  free(values);
  zest_stream_close(stream);
  return EXIT_SUCCESS;
}
