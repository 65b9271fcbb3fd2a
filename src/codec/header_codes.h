/* The numbers that stand for a field and a mode in zfp's header. libzfp's replacement shares them.
 */
#ifndef ZEST_CODEC_HEADER_CODES_H
#define ZEST_CODEC_HEADER_CODES_H

#include "codec/coding.h"
#include "zest.h"

enum {
  ZEST_MAGIC_BITS = 32,
  ZEST_FIELD_CODE_BITS = 52,
  ZEST_SHORT_MODE_BITS = 12,
  ZEST_LONG_MODE_BITS = 64,
  ZEST_CODEC_VERSION = 5,
  ZEST_MAGIC = 'z' | 'f' << 8 | 'p' << 16 | ZEST_CODEC_VERSION << 24
};

/* Where each mode's values start in the short form. The last announces the long form. */
enum {
  ZEST_CODE_PRECISION = 2048,
  ZEST_CODE_REVERSIBLE = 2176,
  ZEST_CODE_ACCURACY = 2177,
  ZEST_CODE_LONG = 4095
};

/* What the long form can hold. No block is coded differently beyond these values of minexp. */
enum {
  ZEST_MAX_PRECISION = 64,
  ZEST_HEADER_MAX_BUDGET = 32768,
  ZEST_LOWEST_MINEXP = -16495,
  ZEST_HIGHEST_MINEXP = 16272
};

ZEST_INLINE unsigned zest_axis_code_bits(unsigned dims) { return 48 / dims; }

ZEST_INLINE uint64_t zest_code_part(uint64_t code, unsigned first, unsigned bits) {
  return code >> first & (((uint64_t)1 << bits) - 1);
}

/* The first axis whose size a header cannot hold, or `dims` if there is none. */
static inline unsigned zest_axis_beyond_header(unsigned dims, const uint64_t size[4]) {
  unsigned axis = 0;
  while (axis < dims && !((size[axis] - 1) >> zest_axis_code_bits(dims))) {
    axis++;
  }
  return axis;
}

static inline uint64_t zest_field_code(uint32_t type, unsigned dims, const uint64_t size[4]) {
  uint64_t code = (type - ZEST_INT32) | (dims - 1) << 2;
  for (unsigned axis = 0; axis < dims; axis++) {
    code |= (size[axis] - 1) << (4 + axis * zest_axis_code_bits(dims));
  }
  return code;
}

static inline zest_field zest_field_of_code(uint64_t code) {
  zest_field field = {.type = (uint32_t)zest_code_part(code, 0, 2) + ZEST_INT32,
                      .dims = (uint32_t)zest_code_part(code, 2, 2) + 1,
                      .size = {1, 1, 1, 1}};
  unsigned bits = zest_axis_code_bits(field.dims);
  for (unsigned axis = 0; axis < field.dims; axis++) {
    field.size[axis] = zest_code_part(code, 4 + axis * bits, bits) + 1;
  }
  return field;
}

static inline zest_mode zest_mode_of_params(const zest_params *params) {
  bool all_planes = params->maxprec == ZEST_MAX_PRECISION;
  bool all_exponents = params->minexp == ZEST_MIN_EXPONENT;
  if (params->minbits == params->maxbits && params->maxbits && all_planes && all_exponents) {
    return ZEST_MODE_RATE;
  }
  if (params->minbits > 1 || params->maxbits < ZEST_DEFAULT_MAXBITS) {
    return ZEST_MODE_EXPERT;
  }
  if (all_exponents) {
    bool defaults = params->minbits == 1 && params->maxbits == ZEST_DEFAULT_MAXBITS && all_planes;
    return defaults ? ZEST_MODE_EXPERT : ZEST_MODE_PRECISION;
  }
  if (!all_planes) {
    return ZEST_MODE_EXPERT;
  }
  return params->minexp > ZEST_MIN_EXPONENT ? ZEST_MODE_ACCURACY : ZEST_MODE_REVERSIBLE;
}

ZEST_INLINE uint64_t zest_clamped_code(int64_t value, int64_t least, int64_t most) {
  return (uint64_t)((value < least ? least : value > most ? most : value) - least);
}

static inline uint64_t zest_long_mode_code(const zest_params *params) {
  return ZEST_CODE_LONG | zest_clamped_code(params->minbits, 1, ZEST_HEADER_MAX_BUDGET) << 12 |
         zest_clamped_code(params->maxbits, 1, ZEST_HEADER_MAX_BUDGET) << 27 |
         zest_clamped_code(params->maxprec, 1, 128) << 42 |
         zest_clamped_code(params->minexp, ZEST_LOWEST_MINEXP, ZEST_HIGHEST_MINEXP) << 49;
}

/* The short form, which is below ZEST_CODE_LONG, where there is one; otherwise the long form. */
static inline uint64_t zest_mode_code(const zest_params *params) {
  zest_mode mode = zest_mode_of_params(params);
  int64_t accuracy = (int64_t)ZEST_CODE_ACCURACY + params->minexp - ZEST_MIN_EXPONENT;
  if (mode == ZEST_MODE_RATE && params->maxbits <= ZEST_CODE_PRECISION) {
    return params->maxbits - 1;
  }
  if (mode == ZEST_MODE_PRECISION) {
    return ZEST_CODE_PRECISION + params->maxprec - 1;
  }
  if (mode == ZEST_MODE_ACCURACY && accuracy < ZEST_CODE_LONG) {
    return (uint64_t)accuracy;
  }
  return mode == ZEST_MODE_REVERSIBLE ? ZEST_CODE_REVERSIBLE : zest_long_mode_code(params);
}

/* The result is not valid if maxprec is above 64 or minbits above maxbits. */
static inline zest_params zest_params_of_code(uint64_t code) {
  zest_params params = {1, ZEST_DEFAULT_MAXBITS, ZEST_MAX_PRECISION, ZEST_MIN_EXPONENT};
  if (code < ZEST_CODE_PRECISION) {
    params.minbits = params.maxbits = (uint32_t)code + 1;
  } else if (code < ZEST_CODE_REVERSIBLE) {
    params.maxprec = (uint32_t)code - ZEST_CODE_PRECISION + 1;
  } else if (code < ZEST_CODE_LONG) {
    params.minexp += (int32_t)code - ZEST_CODE_ACCURACY;
  } else {
    params.minbits = (uint32_t)zest_code_part(code, 12, 15) + 1;
    params.maxbits = (uint32_t)zest_code_part(code, 27, 15) + 1;
    params.maxprec = (uint32_t)zest_code_part(code, 42, 7) + 1;
    params.minexp = (int32_t)zest_code_part(code, 49, 15) + ZEST_LOWEST_MINEXP;
  }
  return params;
}

#endif
