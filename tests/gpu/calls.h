/* An asynchronous round trip, in steps, so that tests can choose how it is run. */
#ifndef ZEST_TESTS_GPU_CALLS_H
#define ZEST_TESTS_GPU_CALLS_H

#include "round_trip.h"

typedef struct calls {
  sample *given;
  placed input;
  placed buffer;
  placed output;
  placed results; /* of compressing, then of decompressing */
} calls;

/* Takes from the case what asynchronous calls cannot serve. */
void make_asynchronous(sample *given);

calls prepare_calls(zest_stream *stream, sample *given);
zest_status enqueue_calls(zest_stream *stream, const calls *made, void *gpu_stream);

/* Compares with the serial back end on the case's present values, and frees the memory. */
void check_calls(calls *made);

/* Gives the status that lands in the result. */
zest_status decode_asynchronously(sample *given, blob stream);

#endif
