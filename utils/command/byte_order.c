#include "command/byte_order.h"

#include "common/names.h"
#include "common/values.h"

#include <byteswap.h>
#include <stdlib.h>

enum { MOST_PAIRS = 4096, LEAST_PAIRS = 16 };

/* In the wrong order a value's top byte is its lowest, which is noise or zero. Zero there makes a
 * floating-point value subnormal. Both values are shifted to the top of a word. */
static bool leaps(zest_type type, uint64_t one, uint64_t other) {
  if (!is_floating(type)) {
    return abs((int8_t)(one >> 56) - (int8_t)(other >> 56)) > 8;
  }
  if (width_of(type) == 2) { /* all but the sign of the top byte */
    return abs((int)(one << 1 >> 57) - (int)(other << 1 >> 57)) > 8;
  }
  unsigned shift = type == ZEST_FLOAT ? 56 : 53;
  int exponents[] = {(int)(one << 1 >> shift), (int)(other << 1 >> shift)};
  return !exponents[0] || !exponents[1] || abs(exponents[0] - exponents[1]) > 16;
}

bool looks_byte_swapped(zest_type type, const void *values, uint64_t count) {
  unsigned spare = 64 - 8 * (unsigned)zest_type_size(type);
  unsigned pairs = 0;
  unsigned leaps_as_read = 0;
  unsigned leaps_if_swapped = 0;
  for (uint64_t at = 1; at < count; at += count / MOST_PAIRS | 1) {
    uint64_t one = load_bits(type, values, at - 1);
    uint64_t other = load_bits(type, values, at);
    if (one && other && one != other) {
      pairs++;
      leaps_as_read += leaps(type, one << spare, other << spare);
      leaps_if_swapped += leaps(type, bswap_64(one), bswap_64(other));
    }
  }
  return pairs >= LEAST_PAIRS && leaps_as_read > pairs / 2 && leaps_if_swapped <= pairs / 8;
}
