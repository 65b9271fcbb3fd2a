/* The .npy reader on any bytes. A header that it accepts must survive being written and read. */
#include "command/npy_header.h"

#include <ctype.h>
#include <stdlib.h>

static void expect(bool condition) {
  if (!condition) {
    abort();
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  npy_header header;
  short_text problem = {""};
  if (!npy_parse_header(bytes, size, &header, &problem)) {
    expect(problem.text[0]);
    for (const char *at = problem.text; *at; at++) {
      expect(isprint((unsigned char)*at));
    }
    return 0;
  }
  expect(npy_header_length(bytes, size, &problem) <= size && zest_field_bytes(&header.field));

  char written[NPY_WRITTEN_BYTES];
  npy_header again;
  size_t length = npy_write_header(&header.field, written);
  expect(npy_parse_header((const uint8_t *)written, length, &again, &problem));
  expect(again.field.type == header.field.type && same_shape(&again.field, &header.field));
  expect(!again.big_endian && !again.fortran_order);
  return 0;
}
