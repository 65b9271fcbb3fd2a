/* A field and a mode, checked and put in the form that back ends take. */
#ifndef ZEST_CORE_PLAN_H
#define ZEST_CORE_PLAN_H

#include "codec/header_codes.h"
#include "core/type.h"

/* No stream, and no bit position in a buffer, reaches this; so two of them can be added. */
#define ZEST_BIT_LIMIT ((uint64_t)1 << 62)

typedef struct zest_plan {
  uint32_t type;
  uint32_t warnings;  /* known before coding */
  zest_params params; /* as given, for the header; `coding` has them normalised */
  zest_coding coding;
  zest_view view;
  uint64_t values;
  uint64_t blocks;
  bool is_fitted;        /* so its header can promise a trailer even in the long form */
  bool awaits_magnitude; /* it is planned for the largest that there is */
} zest_plan;

/* field.c */

typedef struct zest_field_text {
  char text[192];
} zest_field_text;

/* Such as "288x192 float". */
zest_field_text zest_describe_field(const zest_plan *plan);

/* Starts a plan with all that the field alone decides. */
zest_status zest_plan_shape(zest_stream *stream, const zest_field *field, zest_plan *plan);

/* The plan's view, as the public calls take it. */
zest_field zest_field_of_plan(const zest_plan *plan);

/* mode.c */

/* Adds a mode to a plan that has its shape. */
zest_status zest_plan_mode(zest_stream *stream, const zest_params *params, zest_plan *plan);

/* Adds the stream's fill value, if it has one. */
zest_status zest_plan_fill(zest_stream *stream, zest_plan *plan);

/* A whole plan in the stream's mode. Encoding adds the tolerance and the missing values. */
zest_status zest_plan_field(zest_stream *stream, const zest_field *field, zest_plan *plan);
zest_status zest_plan_encoding(zest_stream *stream, const zest_field *field, zest_plan *plan);

/* For a call that can scan the field, and then gives a plan that awaits it the range. */
zest_status zest_plan_whole_encoding(zest_stream *stream, const zest_field *field, zest_plan *plan);
zest_status zest_plan_magnitude(zest_stream *stream, const zest_range *range, zest_plan *plan);

/* Drops the checks that a field with valid values in this range cannot fail. */
void zest_plan_for_range(zest_plan *plan, const zest_range *range);

/* The fewest and the most bits that the plan's blocks can take; equal at fixed rate. */
static inline uint64_t zest_fewest_bits(const zest_plan *plan) {
  return plan->blocks * zest_block_min_bits(&plan->coding);
}

static inline uint64_t zest_most_bits(const zest_plan *plan) {
  return plan->blocks * zest_block_max_bits(&plan->coding);
}

/* Whether ZEST_OPTION_INDEX applies: at fixed rate every block's place is known. */
static inline bool zest_wants_index(const zest_stream *stream, const zest_plan *plan) {
  return stream->index && !zest_is_fixed_rate(&plan->coding);
}

#endif
