/* What every task works with, and what it leaves for the report. */
#ifndef COMMAND_SESSION_H
#define COMMAND_SESSION_H

#include "command/boxes.h"
#include "command/files.h"
#include "command/options.h"
#include "common/deviation.h"

enum { STREAM_OUTPUT, RAW_OUTPUT, OUTPUTS };

typedef struct session {
  const options *chosen;
  zest_stream *stream;
  output outputs[OUTPUTS];
  double start_seconds;
  double progress_seconds;

  /* Set by session_set_format. */
  zest_field field;
  coding_mode mode; /* never relative */
  zest_params params;
  bool fixed_rate;
  zest_stream *sizer; /* the same mode with no header or trailer */
  tiling slabs;

  bool has_header;
  uint64_t stream_bytes; /* trailer included */
  zest_trailer_info trailer;
  uint32_t warnings;
  deviation error;
} session;

session session_open(const options *chosen);
void session_close(session *run);

void session_set_format(session *run, const zest_field *field, const coding_mode *mode);

/* Slabs within --slab, as values and as a stream. */
tiling session_plan_slabs(const session *run, const zest_field *field);

/* The most bytes that the blocks of this part of the field can take. */
size_t session_bound(const session *run, const zest_field *part);

/* Room for the largest of the slabs; release it with free. */
void *allocate_slab(const tiling *slabs);

/* Shows how far long work has come, on a terminal. */
void session_progress(session *run, const char *activity, uint64_t done, uint64_t total);

static inline zest_piece piece_at(const box *slab, uint64_t bit, zest_trailer *trailer) {
  const uint64_t *at = slab->origin;
  return (zest_piece){.bit = bit, .trailer = trailer, .origin = {at[0], at[1], at[2], at[3]}};
}

#endif
