/* Widening and narrowing, a line of values at a time. */
#ifndef ZEST_SERIAL_LINES_H
#define ZEST_SERIAL_LINES_H

#include "codec/widening.h"

typedef struct zest_line {
  uint8_t *own;
  uint8_t *carried;
  int64_t own_step; /* bytes */
  int64_t carried_step;
  int64_t count;
} zest_line;

typedef void zest_line_converter(const zest_widening *how, bool narrows, const zest_line *line);

#endif
