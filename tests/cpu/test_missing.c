/* The host looks for missing values a slab at a time, and for the edges of their runs a stretch at
 * a time. So a run is put at every place of a field that has several of each. */
#include <stdbool.h>
#include <string.h>

#include "cunit_main.h"
#include "zest.h"

enum { NX = 75, NY = 11, VALUES = NX * NY };

/* The run is of NaNs, and its second half differs from its first in the lowest bit alone. */
static bool keeps_run(zest_stream *stream, zest_type type, size_t start, size_t length) {
  static uint8_t values[8 * VALUES], decoded[8 * VALUES], buffer[16 * VALUES];
  size_t size = zest_type_size(type);
  memset(values, 0, sizeof values);
  memset(values + start * size, 0xff, length * size);
  for (size_t place = start + length / 2; place < start + length; place++) {
    values[place * size] = 0xfe;
  }
  zest_field field = zest_field_2d(type, NX, NY);
  zest_result result;
  return !zest_compress(stream, &field, values, buffer, sizeof buffer, &result) &&
         !result.warnings && !zest_decompress(stream, &field, decoded, buffer, result.size, NULL) &&
         memcmp(values, decoded, VALUES * size) == 0;
}

static void a_run_is_kept_wherever_it_lies(void) {
  static const size_t lengths[] = {1, 2, 9, 66, 2 * NX + 1};
  zest_stream *stream = zest_stream_open();
  CU_ASSERT(!zest_stream_set_accuracy(stream, 0.01));
  CU_ASSERT(!zest_stream_set_option(stream, ZEST_OPTION_KEEP_MISSING, 1));
  for (size_t number = 0; number < sizeof lengths / sizeof *lengths; number++) {
    bool kept = true;
    for (size_t start = 0; start + lengths[number] <= VALUES; start++) {
      kept &= keeps_run(stream, ZEST_FLOAT, start, lengths[number]) &&
              keeps_run(stream, ZEST_DOUBLE, start, lengths[number]);
    }
    CU_ASSERT(kept);
  }
  zest_stream_close(stream);
}

int main(void) {
  static const CU_TestInfo tests[] = {TEST(a_run_is_kept_wherever_it_lies), CU_TEST_INFO_NULL};
  return run_tests((const CU_TestInfo *const[]){tests, NULL}, NULL);
}
