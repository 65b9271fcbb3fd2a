/* Whole-field calls: on the reference in plain memory, and on the subject in placed memory. */
#ifndef ZEST_TESTS_ROUND_TRIP_H
#define ZEST_TESTS_ROUND_TRIP_H

#include "placement.h"

typedef struct round_trip {
  blob stream;
  zest_result result;
  array decoded;
} round_trip;

round_trip reference_trip(const sample *given);
round_trip subject_trip(sample *given);
void free_trip(round_trip *trip);

static inline bool has_trailer(const round_trip *trip) {
  return trip->stream.size > padded_bytes(trip->result.bits);
}

/* Gives all `capacity` bytes of the buffer, as the call left them. */
blob subject_compress(sample *given, size_t capacity, zest_result *result);

/* Gives the array, as the call left it, in `decoded` unless that is NULL. */
zest_result subject_decompress(sample *given, blob stream, array *decoded);

/* The subject must decode `stream` as `trip` was decoded, and consume `size` bytes. */
void check_decoding(sample *given, const round_trip *trip, blob stream, size_t size);

/* The subject must agree with the reference, and keep the promises of the mode and the options. */
void check_round_trip(sample *given);

/* Whether the valid values are within the tolerance and the sample's other bounds. */
bool keeps_bound(const sample *given, const array *decoded, double tolerance);

bool keeps_missing_values(const sample *given, const array *decoded);

/* The largest error among the values that are not missing. */
double largest_error(const sample *given, const array *decoded);

#endif
