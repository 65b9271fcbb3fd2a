/* Converts lines of values. It is compiled for each instruction set, and left to the vectoriser. */
#include "serial/common/lines.h"

/* Values need no alignment in host memory. */
typedef uint16_t loose_16 __attribute__((aligned(1), may_alias));
typedef uint32_t loose_32 __attribute__((aligned(1), may_alias));
typedef uint64_t loose_64 __attribute__((aligned(1), may_alias));

ZEST_INLINE uint64_t load(const uint8_t *from, int64_t bytes) {
  return bytes == 1   ? *from
         : bytes == 2 ? *(const loose_16 *)from
         : bytes == 4 ? *(const loose_32 *)from
                      : *(const loose_64 *)from;
}

ZEST_INLINE void store(uint8_t *to, int64_t bytes, uint64_t value) {
  if (bytes == 1) {
    *to = (uint8_t)value;
  } else if (bytes == 2) {
    *(loose_16 *)to = (uint16_t)value;
  } else if (bytes == 4) {
    *(loose_32 *)to = (uint32_t)value;
  } else {
    *(loose_64 *)to = value;
  }
}

typedef struct form {
  zest_widener kind;
  int64_t own_bytes;
  int64_t carried_bytes;
} form;

ZEST_INLINE void convert(form of, zest_widening how, bool narrows, zest_line line) {
  uint8_t *restrict own = line.own;
  uint8_t *restrict carried = line.carried;
  if (narrows) {
    for (int64_t i = 0; i < line.count; i++) {
      store(own + i * line.own_step, of.own_bytes,
            zest_narrow(&how, of.kind, load(carried + i * line.carried_step, of.carried_bytes)));
    }
  } else {
    for (int64_t i = 0; i < line.count; i++) {
      store(carried + i * line.carried_step, of.carried_bytes,
            zest_widen(&how, of.kind, load(own + i * line.own_step, of.own_bytes)));
    }
  }
}

/* Each branch has constants that let the compiler use vectors, or fewer instructions. */
ZEST_INLINE void specialise(form of, zest_widening how, bool narrows, zest_line line) {
  if (line.own_step != of.own_bytes || line.carried_step != of.carried_bytes) {
    convert(of, how, narrows, line);
    return;
  }
  line.own_step = of.own_bytes;
  line.carried_step = of.carried_bytes;
  if (how.has_fill) {
    how.has_fill = true;
    convert(of, how, narrows, line);
  } else {
    how.has_fill = false;
    convert(of, how, narrows, line);
  }
}

zest_line_converter ZEST_EXPORT;

void ZEST_EXPORT(const zest_widening *how, bool narrows, const zest_line *line) {
#define CASE(kind, own_bytes, carried_bytes)                                                       \
  case kind:                                                                                       \
    specialise((form){kind, own_bytes, carried_bytes}, *how, narrows, *line);                      \
    break;
  switch (how->kind) { ZEST_FOR_EACH_WIDENER(CASE) }
}
