/* What every task works with, and what it leaves for the report. */
#ifndef COMMAND_SESSION_H
#define COMMAND_SESSION_H

#include "command/arrays.h"
#include "common/deviation.h"
#include "common/json.h"
#include "common/scalar.h"

enum { STREAM_OUTPUT, RAW_OUTPUT, OUTPUTS };

typedef struct session {
  const options *chosen;
  zest_stream *stream;
  output outputs[OUTPUTS];
  double start_seconds;
  double progress_seconds;

  /* Set by session_set_format. */
  zest_array array; /* with all its separate axes */
  coding_mode mode; /* a derived tolerance is made absolute */
  tiling slabs;

  bool has_header;
  zest_summary summary; /* its parameters are set with the format */
  json_t *warnings;     /* the sentences of all that were given */
  deviation error;
  uint64_t breaches; /* of a fit's bounds, counted for --verify */
} session;

session session_open(const options *chosen);
void session_close(session *run);

/* `which` is STREAM_OUTPUT or RAW_OUTPUT. */
output *session_open_output(session *run, int which, const char *path);

/* Prints a warning, even with -q, and lists it for --json. No file's name may be part of it, since
 * JSON cannot spell them all. */
__attribute__((format(printf, 2, 3))) void session_warn(session *run, const char *format, ...);

/* The same for each of the library's zest_warning bits. */
void session_warn_of(session *run, uint32_t warnings);

/* Call this first, since the format depends on it. */
void session_set_header(session *run, bool has_header);

/* Declares --fill, and returns its value: for a complex type, that of a part. */
scalar session_set_fill(session *run, zest_type type);

/* A derived tolerance is left for the caller to set. */
void session_set_format(session *run, const zest_array *array, const coding_mode *mode);

/* Slabs within --slab, as values and as a stream. */
tiling session_plan_slabs(const session *run, const zest_array *array);

/* The simplest mode that has these parameters. */
coding_mode session_mode_of(const session *run, const zest_params *params);

static inline double session_ratio(const session *run) {
  return (double)array_bytes(&run->array) / (double)run->summary.size;
}

/* Starts -o, with a warning if a raw file will not be in C order. */
array_writer session_create_array(session *run, const tiling *slabs);

/* Room for the largest of the slabs; release it with free. */
void *allocate_slab(const tiling *slabs);

/* Shows how far long work has come, on a terminal. */
void session_progress(session *run, const char *activity, uint64_t done, uint64_t total);

#endif
