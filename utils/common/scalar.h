/* One value of a real type, such as its fill value. */
#ifndef UTILS_SCALAR_H
#define UTILS_SCALAR_H

#include "common/program.h"

typedef union scalar {
  int8_t i8;
  int16_t i16;
  int32_t i32;
  int64_t i64;
  float f32;
  double f64;
} scalar;

scalar parse_scalar(const char *option, const char *text, zest_type type);

#endif
