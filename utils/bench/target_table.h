/* The project's speed targets. GPU figures are for one H100. */
#ifndef BENCH_TARGET_TABLE_H
#define BENCH_TARGET_TABLE_H

#include "bench/measure.h"

typedef enum metric {
  GPU_THROUGHPUT,    /* GB/s */
  GPU_STEADY_CALL,   /* microseconds */
  GPU_FIRST_CALL,    /* microseconds */
  GPU_TO_ONE_CORE,   /* against serial */
  GPU_BOXES,         /* a batch of boxes against the field that they are cut from */
  TIMES_PEER,        /* serial against the peer's serial, which has no fit */
  TIMES_PEER_AVX512, /* the same, where the serial back end uses AVX-512 */
  SMOOTH_BLOCKS,     /* libzfp's calls on single blocks against the peer's */
  ZERO_BLOCKS,       /* the same, with zeros for the field */
  TIMES_FILLED_IN,   /* serial against the same with zeros for the missing values */
  TIMES_ONE_CORE,    /* omp against serial; a share of the copy roof will also do */
  DECODING_SPEEDUP,  /* omp against serial */
  CONTROL_SPEEDUP,   /* independent serial coders against one */
  HALF_TO_FLOAT,     /* float16 against float, in values a second */
  VECTORS_TO_FIELDS, /* three interleaved components against three fields */
  VECTORS_RATIO,     /* the same for the compression ratio */
} metric;

/* Bounds of 0 are not set. */
typedef struct target {
  const char *group;
  short_text name;
  const char *file; /* or a texture of the synthetic field */
  recipe steps;
  format form;
  metric measured; /* that of an array is on a GPU if the memory is, and otherwise serial */
  memory_kind memory;
  double must[DIRECTIONS];
  double aim[DIRECTIONS];
} target;

enum { TARGET_LIMIT = 256, TARGET_CORES = 16, TARGET_ROOF_PERCENT = 70 };

/* Fills `targets` in the order to run them, and returns their number. */
size_t list_targets(target targets[TARGET_LIMIT]);

/* The same case on a synthetic field of the same type, size and number of axes. */
target with_synthetic_field(target row);

#endif
