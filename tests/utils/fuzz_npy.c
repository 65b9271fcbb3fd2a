/* The .npy reader on any bytes. A header that it accepts must survive being written and read. */
#include "command/npy_header.h"
#include "fuzz.h"

#include <ctype.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  npy_header header;
  short_text problem = {""};
  if (!npy_parse_header(data, size, &header, &problem)) {
    REQUIRE(problem.text[0]);
    for (const char *at = problem.text; *at; at++) {
      REQUIRE(isprint((unsigned char)*at));
    }
    return 0;
  }
  REQUIRE(npy_header_length(data, size, &problem) <= size && zest_field_bytes(&header.field));

  char written[NPY_WRITTEN_BYTES];
  npy_header again;
  size_t length = npy_write_header(&header.field, written);
  REQUIRE(npy_parse_header((const uint8_t *)written, length, &again, &problem));
  REQUIRE(again.field.type == header.field.type && same_shape(&again.field, &header.field));
  REQUIRE(!again.big_endian && !again.fortran_order);
  return 0;
}
