/* Seeded test cases for the calls on arrays. */
#ifndef ZEST_TESTS_ARRAY_SAMPLE_H
#define ZEST_TESTS_ARRAY_SAMPLE_H

#include "any_array.h"
#include "placement.h"

typedef struct array_sample {
  uint64_t random;
  settings settings;
  any_array values;
  memory_kind memory; /* of the subject's data and buffers */
} array_sample;

/* Makes this the current case, and configures both streams for it. */
void use_array_sample(const array_sample *given);

bool is_missing_at(const array_sample *given, uint64_t place);

/* As for_each_sample, with arrays of about `values` values at most. */
void for_each_array_sample(unsigned count, uint64_t values, void (*test)(array_sample *));

/* The same for those that a GPU codes in place, or nearly such, in device memory. */
void for_each_grid_sample(unsigned count, uint64_t values, void (*test)(array_sample *));

typedef struct array_trip {
  blob stream;
  zest_result result;
  any_array decoded;
} array_trip;

/* Through the reference in plain memory, or the subject in placed memory. */
array_trip trip_of_array(array_sample *given, zest_stream *stream);
void free_array_trip(array_trip *trip);

/* Decodes into `box`, which is the whole array if `origin` is NULL. */
zest_result decode_array(array_sample *given, zest_stream *stream, blob bytes,
                         const uint64_t *origin, any_array *box);

/* What the mode and the options promise of the decoded values. */
void check_array_promises(const array_sample *given, const array_trip *trip);

#endif
