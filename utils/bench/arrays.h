/* Times arrays that are not plain against plain fields of the same values. */
#ifndef BENCH_ARRAYS_H
#define BENCH_ARRAYS_H

#include "bench/measure.h"

typedef enum array_kind {
  HALF_PRECISION, /* the sample as float16, against the same numbers as float */
  INTERLEAVED     /* its thirds as the components of one array, against three fields */
} array_kind;

/* The sample is of floats. `speed` is in values a second, and `ratio` the compression ratio, both
 * as a share of the fields'. False if a result is wrong. */
bool compare_with_fields(bench *state, engine on, array_kind kind, double speed[DIRECTIONS],
                         double *ratio);

#endif
