#include "any_array.h"

#include <float.h>
#include <math.h>
#include <string.h>

any_array new_any_array(zest_array shape) {
  uint32_t type = shape.type;
  any_array made = {shape, .real_type = type == ZEST_COMPLEX_FLOAT    ? ZEST_FLOAT
                                        : type == ZEST_COMPLEX_DOUBLE ? ZEST_DOUBLE
                                                                      : type};
  made.parts = made.real_type == type ? 1 : 2;
  made.real_bytes = zest_type_size(made.real_type);
  made.count = 1;
  int64_t lowest = 0;
  int64_t highest = 0;
  for (unsigned axis = 0; axis < shape.dims; axis++) {
    made.stride[axis] = shape.stride[axis] ? shape.stride[axis] : (int64_t)made.count;
    int64_t extent = made.stride[axis] * (int64_t)(shape.size[axis] - (shape.size[axis] > 0));
    *(extent < 0 ? &lowest : &highest) += extent;
    made.count *= shape.size[axis];
  }
  made.count *= made.parts;
  made.memory = new_blob((size_t)(highest - lowest + 1) * zest_type_size(type));
  made.first = (size_t)-lowest * zest_type_size(type);
  return made;
}

static uint8_t *address_of(const any_array *values, uint64_t place) {
  int64_t offset = (int64_t)(place % values->parts);
  place /= values->parts;
  for (unsigned axis = 0; axis < values->shape.dims; place /= values->shape.size[axis++]) {
    offset += (int64_t)(place % values->shape.size[axis] * values->parts) * values->stride[axis];
  }
  return (uint8_t *)any_data(values) + offset * (int64_t)values->real_bytes;
}

uint64_t any_bits(const any_array *values, uint64_t place) {
  uint64_t bits = 0;
  memcpy(&bits, address_of(values, place), values->real_bytes);
  return bits;
}

void set_any_bits(any_array *values, uint64_t place, uint64_t bits) {
  memcpy(address_of(values, place), &bits, values->real_bytes);
}

/* 0 for integers. */
static int fraction_bits(uint32_t type) {
  return type == ZEST_FLOAT16    ? 10
         : type == ZEST_BFLOAT16 ? 7
         : type == ZEST_FLOAT    ? 23
         : type == ZEST_DOUBLE   ? 52
                                 : 0;
}

static int width_of(uint32_t type) { return 8 * (int)zest_type_size(type); }
static int bias_of(uint32_t type) { return (1 << (width_of(type) - fraction_bits(type) - 2)) - 1; }

static bool is_unsigned(uint32_t type) {
  return type == ZEST_UINT8 || type == ZEST_UINT16 || type == ZEST_UINT32 || type == ZEST_UINT64;
}

bool is_integer_type(uint32_t type) { return !fraction_bits(type); }

long double greatest_of_type(uint32_t type) {
  return is_integer_type(type) ? ldexpl(1, width_of(type) - !is_unsigned(type)) - 1
                               : ldexpl(2 - ldexpl(1, -fraction_bits(type)), bias_of(type));
}

long double least_of_type(uint32_t type) {
  return is_unsigned(type) ? 0 : -greatest_of_type(type) - is_integer_type(type);
}

long double number_of_bits(uint32_t type, uint64_t bits) {
  uint64_t sign = (uint64_t)1 << (width_of(type) - 1);
  if (is_integer_type(type)) {
    return (long double)bits - (is_unsigned(type) ? 0 : 2 * (long double)(bits & sign));
  }
  int places = fraction_bits(type);
  int exponent = (int)(bits % sign >> places);
  uint64_t fraction = bits % ((uint64_t)1 << places);
  long double magnitude = ldexpl((long double)(fraction | (uint64_t)(exponent > 0) << places),
                                 (exponent ? exponent : 1) - bias_of(type) - places);
  magnitude = exponent <= 2 * bias_of(type) ? magnitude : fraction ? NAN : INFINITY;
  return bits & sign ? -magnitude : magnitude;
}

uint64_t bits_of_number(uint32_t type, long double number) {
  uint64_t sign = (uint64_t)1 << (width_of(type) - 1);
  number = fminl(fmaxl(number, least_of_type(type)), greatest_of_type(type));
  if (is_integer_type(type)) {
    return (number < 0 ? (uint64_t)(int64_t)rintl(number) : (uint64_t)rintl(number)) &
           (2 * sign - 1);
  }
  int places = fraction_bits(type);
  int exponent = (int)fmaxl(logbl(number), 1 - bias_of(type));
  uint64_t significand = (uint64_t)rintl(ldexpl(fabsl(number), places - exponent));
  return (signbit(number) ? sign : 0) + ((uint64_t)(exponent + bias_of(type) - 1) << places) +
         significand;
}

void copy_box(any_array *whole, const uint64_t *origin, any_array *box, bool into_whole) {
  for (uint64_t place = 0; place < box->count; place++) {
    uint64_t in_whole = place % box->parts;
    uint64_t step = box->parts;
    uint64_t rest = place / box->parts;
    for (unsigned axis = 0; axis < box->shape.dims; rest /= box->shape.size[axis++]) {
      in_whole += (origin[axis] + rest % box->shape.size[axis]) * step;
      step *= whole->shape.size[axis];
    }
    if (into_whole) {
      set_any_bits(whole, in_whole, any_bits(box, place));
    } else {
      set_any_bits(box, place, any_bits(whole, in_whole));
    }
  }
}

void choose_any_strides(uint64_t *random, zest_array *shape) {
  memset(shape->stride, 0, sizeof shape->stride);
  if (!shape->dims || !one_in(random, 3)) {
    return;
  }
  unsigned fastest = one_in(random, 2) ? 0 : (unsigned)random_below(random, shape->dims);
  int64_t step = 1 + one_in(random, 3);
  for (unsigned turn = 0; turn < shape->dims; turn++) {
    unsigned axis = (fastest + turn) % shape->dims;
    shape->stride[axis] = one_in(random, 4) ? -step : step;
    step = step * (int64_t)(shape->size[axis] + !shape->size[axis]) + one_in(random, 4);
  }
}
