/* The .npy reader on any bytes. A header that it accepts must survive being written and read. */
#include "command/npy_header.h"
#include "fuzz.h"

#include <ctype.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  zest_array header;
  short_text problem = {""};
  if (!npy_parse_header(data, size, &header, &problem)) {
    REQUIRE(problem.text[0]);
    for (const char *at = problem.text; *at; at++) {
      REQUIRE(isprint((unsigned char)*at));
    }
    return 0;
  }
  REQUIRE(npy_header_length(data, size, &problem) <= size && has_countable_bytes(&header));

  char written[NPY_WRITTEN_BYTES];
  zest_array again;
  size_t length = npy_write_header(&header, written);
  REQUIRE(npy_parse_header((const uint8_t *)written, length, &again, &problem));
  REQUIRE(again.type == header.type && same_lengths(&again, &header));
  REQUIRE(again.layout == header.layout || zest_type_size(header.type) == 1);
  return 0;
}
