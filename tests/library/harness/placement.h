/* Copies of a test's bytes in each kind of memory that the policy serves, at odd addresses, between
 * margins that must stay untouched. Pageable memory has a guard page at one end. */
#ifndef ZEST_TESTS_PLACEMENT_H
#define ZEST_TESTS_PLACEMENT_H

#include "harness.h"

typedef enum memory_kind { ANY_MEMORY, PINNED, DEVICE, PAGEABLE, BEFORE_GUARD_PAGE } memory_kind;

typedef struct placed {
  uint8_t *bytes;
  size_t size;
  memory_kind kind;
  uint8_t *allocation; /* the bytes with their margins */
  size_t allocated;
} placed;

/* `alignment` divides the size. */
placed place(uint64_t *random, blob contents, size_t alignment, memory_kind kind);
placed place_empty(uint64_t *random, size_t size, memory_kind kind);

static inline placed place_array(uint64_t *random, const array *values, memory_kind kind) {
  return place(random, values->memory, values->value_bytes, kind);
}

/* Checks the margins, copies the bytes to `to` unless that is NULL, and frees them. */
void take_back(placed *memory, uint8_t *to);

#endif
