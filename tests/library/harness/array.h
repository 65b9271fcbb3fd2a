/* Arrays and byte strings in host memory. Running out of memory ends the program. */
#ifndef ZEST_TESTS_ARRAY_H
#define ZEST_TESTS_ARRAY_H

#include "random.h"
#include "zest.h"

/* What fills memory that a call must leave alone. */
enum { UNTOUCHED = 0xa5 };

typedef struct blob {
  uint8_t *bytes;
  size_t size;
} blob;

blob new_blob(size_t size); /* of UNTOUCHED bytes */
blob copy_blob(const void *bytes, size_t size);
blob read_blob(const char *folder, const char *name); /* `bytes` is NULL if it cannot be read */
bool same_blobs(blob one, blob other);
bool is_untouched(const uint8_t *bytes, size_t size);

static inline size_t whole_bytes(uint64_t bits) { return (bits + 7) / 8; }
static inline size_t padded_bytes(uint64_t bits) { return (bits + 63) / 64 * 8; }

/* A field with its memory, gaps between strided values included. All four sizes are set. */
typedef struct array {
  zest_field field;
  int64_t stride[4]; /* with zeros resolved */
  uint64_t count;
  size_t value_bytes;
  blob memory;
  size_t first; /* the byte of `memory` that holds element 0 */
} array;

array new_array(zest_field field); /* of UNTOUCHED bytes */
array array_of(zest_field field, const void *values);
void free_array(array *values);

static inline void *array_data(const array *values) { return values->memory.bytes + values->first; }
static inline bool is_floating(uint32_t type) { return type == ZEST_FLOAT || type == ZEST_DOUBLE; }

/* Places count x fastest. Bit patterns are zero-extended. */
void coordinates_of(const zest_field *field, uint64_t place, uint64_t at[4]);
uint8_t *value_address(const array *values, const uint64_t at[4]);
uint64_t bits_at(const array *values, uint64_t place);
void set_bits(array *values, uint64_t place, uint64_t bits);
double number_at(const array *values, uint64_t place);
void set_number(array *values, uint64_t place, double number);

/* The box of `values` at `origin`, laid out as `box` says. */
array crop(const array *values, const uint64_t origin[4], zest_field box);

/* Gives a field, now and then, strides that are permuted, negative or leave gaps. */
void choose_strides(uint64_t *random, zest_field *field);

#endif
