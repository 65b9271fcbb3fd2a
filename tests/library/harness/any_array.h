/* A zest_array with its memory. Its numbers are worked out here, apart from the library's. */
#ifndef ZEST_TESTS_ANY_ARRAY_H
#define ZEST_TESTS_ANY_ARRAY_H

#include "array.h"

/* Places count real numbers, x fastest, with a complex value's two parts side by side. */
typedef struct any_array {
  zest_array shape;
  int64_t stride[ZEST_MAX_AXES]; /* with zeros resolved */
  uint32_t real_type;
  unsigned parts;
  size_t real_bytes;
  uint64_t count; /* of places */
  blob memory;
  size_t first; /* the byte of `memory` that holds element 0 */
} any_array;

any_array new_any_array(zest_array shape); /* of UNTOUCHED bytes */

static inline void *any_data(const any_array *values) {
  return values->memory.bytes + values->first;
}

/* Bit patterns are zero-extended. */
uint64_t any_bits(const any_array *values, uint64_t place);
void set_any_bits(any_array *values, uint64_t place, uint64_t bits);

bool is_integer_type(uint32_t type);
long double least_of_type(uint32_t type);
long double greatest_of_type(uint32_t type);
long double number_of_bits(uint32_t type, uint64_t bits);

/* A finite value of the type, near this number. */
uint64_t bits_of_number(uint32_t type, long double number);

/* Copies between the box of `whole` at `origin` and `box`. */
void copy_box(any_array *whole, const uint64_t *origin, any_array *box, bool into_whole);

/* Gives an array, now and then, strides that are permuted, negative or leave gaps. */
void choose_any_strides(uint64_t *random, zest_array *shape);

#endif
