/* The types of values. */
#ifndef ZEST_CORE_TYPE_H
#define ZEST_CORE_TYPE_H

#include "core/stream.h"

/* Refuses what is no zest_type. */
zest_status zest_check_type(zest_stream *stream, uint32_t type);
const char *zest_type_name(uint32_t type);

static inline bool zest_is_zfp_type(uint32_t type) {
  return type >= ZEST_INT32 && type <= ZEST_DOUBLE;
}

/* That of a complex type's parts, or else the type itself. */
static inline uint32_t zest_real_type(uint32_t type) {
  return type == ZEST_COMPLEX_FLOAT ? ZEST_FLOAT : type == ZEST_COMPLEX_DOUBLE ? ZEST_DOUBLE : type;
}

static inline bool zest_is_half(uint32_t type) {
  return type == ZEST_FLOAT16 || type == ZEST_BFLOAT16;
}

/* Refuses a fill value that was declared for another type than this real one. */
zest_status zest_check_fill(zest_stream *stream, uint32_t type);

#endif
