/* Elements of arrays of any of the four types. With a constant type, the branches fold away. */
#ifndef UTILS_VALUES_H
#define UTILS_VALUES_H

#include "common/program.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE double load_value(zest_type type, const void *values, size_t at) {
  switch (type) {
  case ZEST_INT32:
    return ((const int32_t *)values)[at];
  case ZEST_INT64:
    return (double)((const int64_t *)values)[at];
  case ZEST_FLOAT:
    return ((const float *)values)[at];
  default:
    return ((const double *)values)[at];
  }
}

/* For an integer type the value must be in its range. */
ALWAYS_INLINE void store_value(zest_type type, void *values, size_t at, double value) {
  switch (type) {
  case ZEST_INT32:
    ((int32_t *)values)[at] = (int32_t)value;
    break;
  case ZEST_INT64:
    ((int64_t *)values)[at] = (int64_t)value;
    break;
  case ZEST_FLOAT:
    ((float *)values)[at] = (float)value;
    break;
  default:
    ((double *)values)[at] = value;
  }
}

ALWAYS_INLINE uint64_t load_bits(zest_type type, const void *values, size_t at) {
  if (type == ZEST_INT32 || type == ZEST_FLOAT) {
    uint32_t bits;
    memcpy(&bits, (const char *)values + at * sizeof bits, sizeof bits);
    return bits;
  }
  uint64_t bits;
  memcpy(&bits, (const char *)values + at * sizeof bits, sizeof bits);
  return bits;
}

/* Between big- and little-endian, in place. */
void swap_bytes(zest_type type, void *values, size_t count);

#endif
