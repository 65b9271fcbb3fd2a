/* A field inside a layer of ghost cells, as a simulation holds it. */
#ifndef BENCH_GHOSTS_H
#define BENCH_GHOSTS_H

#include "bench/memory.h"

typedef struct layout {
  zest_field field;
  size_t origin; /* bytes before the field's first value */
  size_t bytes;  /* of the whole array */
} layout;

/* One ghost cell on every side, so that no line is aligned; or none. */
layout lay_out(const zest_field *field, bool ghosts);

/* Copies contiguous values into an array with ghost cells, and spoils those. */
void *spread_values(const zest_field *field, const void *values, buffer *array);

#endif
