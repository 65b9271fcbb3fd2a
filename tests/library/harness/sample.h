/* Seeded test cases: a field, its values and a stream's settings. */
#ifndef ZEST_TESTS_SAMPLE_H
#define ZEST_TESTS_SAMPLE_H

#include "array.h"

typedef struct settings {
  zest_mode mode;
  zest_params params;
  unsigned threads;
  double number; /* the rate, precision or tolerance */
  uint64_t fill;
  unsigned chunk;
  bool no_header;
  bool index;
  bool keep_missing;
  bool has_fill;
  bool little_device_memory;
  bool non_negative;
  bool has_magnitude;
  zest_checksum checksum;
  zest_fit_effort fit;
  double pointwise;
  double magnitude;
} settings;

typedef enum trait {
  WITH_TRAILERS = 1,
  WITH_EXTREMES = 2, /* the values and modes where zest departs from zfp, and the fit */
  SMALL = 4,         /* a few blocks */
  LARGE = 8,         /* several chunks of the least device memory */
  ANY = WITH_TRAILERS | WITH_EXTREMES
} trait;

typedef struct sample {
  uint64_t random; /* for the test's own choices */
  settings settings;
  array values;
  const char *pattern;
} sample;

sample make_sample(uint64_t seed, unsigned traits);
void describe_sample(const sample *given, char *text, size_t capacity);

/* Sets every mode and option of the stream, so that nothing is left from an earlier case. */
bool configure(zest_stream *stream, const settings *chosen, zest_type type);

bool is_missing(const sample *given, uint64_t place);
double largest_magnitude(const sample *given); /* among the valid values */
bool fits_to_bound(const sample *given);

/* Raises a stated magnitude, and withdraws `non_negative`, if the values would be refused. */
void admit_values(sample *given);

#endif
