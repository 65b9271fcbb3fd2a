/* Elements of arrays of any real type: a complex array is taken as one of its parts. With a
 * constant type, the branches fold away. */
#ifndef UTILS_VALUES_H
#define UTILS_VALUES_H

#include "common/program.h"

#include <math.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { FLOAT16_FRACTION_BITS = 10, BFLOAT16_FRACTION_BITS = 7 };

/* As zest_type_size, but known to the compiler. */
ALWAYS_INLINE size_t width_of(zest_type type) {
  switch (type) {
  case ZEST_INT8:
  case ZEST_UINT8:
    return 1;
  case ZEST_INT16:
  case ZEST_UINT16:
  case ZEST_FLOAT16:
  case ZEST_BFLOAT16:
    return 2;
  case ZEST_INT32:
  case ZEST_UINT32:
  case ZEST_FLOAT:
    return 4;
  default:
    return 8;
  }
}

/* Little-endian, like every host of zest. */
ALWAYS_INLINE uint64_t load_bits(zest_type type, const void *values, size_t at) {
  uint64_t bits = 0;
  memcpy(&bits, (const char *)values + at * width_of(type), width_of(type));
  return bits;
}

ALWAYS_INLINE void store_bits(zest_type type, void *values, size_t at, uint64_t bits) {
  memcpy((char *)values + at * width_of(type), &bits, width_of(type));
}

ALWAYS_INLINE float float_of_bits(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

ALWAYS_INLINE float value_of_float16(uint16_t bits) {
  enum { SMALLEST_NORMAL = 0x400, INFINITE = 0x7c00 };
  uint32_t rest = bits & 0x7fffU;
  float magnitude = rest < SMALLEST_NORMAL ? (float)rest * 0x1p-24F
                    : rest < INFINITE      ? float_of_bits(rest << 13) * 0x1p112F
                    : rest == INFINITE     ? INFINITY
                                           : NAN;
  return bits >> 15 ? -magnitude : magnitude;
}

ALWAYS_INLINE double load_value(zest_type type, const void *values, size_t at) {
  switch (type) {
  case ZEST_INT8:
    return ((const int8_t *)values)[at];
  case ZEST_INT16:
    return ((const int16_t *)values)[at];
  case ZEST_INT32:
    return ((const int32_t *)values)[at];
  case ZEST_INT64:
    return (double)((const int64_t *)values)[at];
  case ZEST_FLOAT16:
    return value_of_float16(((const uint16_t *)values)[at]);
  case ZEST_BFLOAT16:
    return float_of_bits((uint32_t)((const uint16_t *)values)[at] << 16);
  case ZEST_FLOAT:
    return ((const float *)values)[at];
  case ZEST_DOUBLE:
    return ((const double *)values)[at];
  default:
    return (double)load_bits(type, values, at);
  }
}

/* The nearest 16-bit float with this many bits of fraction. */
uint16_t round_to_16_bits(double value, int fraction_bits);

/* For an integer type the value must be in its range. */
ALWAYS_INLINE void store_value(zest_type type, void *values, size_t at, double value) {
  switch (type) {
  case ZEST_FLOAT16:
    store_bits(type, values, at, round_to_16_bits(value, FLOAT16_FRACTION_BITS));
    break;
  case ZEST_BFLOAT16:
    store_bits(type, values, at, round_to_16_bits(value, BFLOAT16_FRACTION_BITS));
    break;
  case ZEST_FLOAT:
    ((float *)values)[at] = (float)value;
    break;
  case ZEST_DOUBLE:
    ((double *)values)[at] = value;
    break;
  default:
    store_bits(type, values, at, value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value);
  }
}

/* Between big- and little-endian, in place. Here the type may be complex. */
void swap_bytes(zest_type type, void *values, size_t count);

#endif
