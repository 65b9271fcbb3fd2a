/* Plans a fitted encoding: its parameters, and the constants of its search. */
#ifndef ZEST_CORE_FIT_H
#define ZEST_CORE_FIT_H

#include "core/plan.h"

static inline bool zest_has_bounds(const zest_stream *stream) {
  return stream->has_pointwise || stream->non_negative;
}

/* Whether the stream's settings fit this plan's type to a bound, which needs a magnitude. */
bool zest_needs_magnitude(const zest_stream *stream, const zest_plan *plan);

/* The magnitude that the caller has stated, or else the one that a relative tolerance has seen. */
zest_status zest_known_magnitude(zest_stream *stream, double *magnitude);

/* Refuses a fit or a bound that the stream's mode, its policy or the plan's type cannot serve. */
zest_status zest_check_fit(zest_stream *stream, const zest_plan *plan);

/* Turns the plain parameters into those for a field of this range, and fills the coding's fit.
 */
void zest_fit_to_bound(const zest_stream *stream, const zest_range *range, zest_params *params,
                       zest_coding *coding);

/* zest_range_may_decode_as_fill for a fit to a bound, in the default floating-point environment. */
bool zest_fit_may_reach_fill(const zest_coding *coding, double min, double max);

/* Turns the refusals among a back end's warnings into an error. */
zest_status zest_judge_fit(zest_stream *stream, uint32_t raised);

#endif
