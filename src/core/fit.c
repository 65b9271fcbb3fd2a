#include "core/fit.h"

#include "codec/fit.h"

#include <float.h>

bool zest_needs_magnitude(const zest_stream *stream, const zest_plan *plan) {
  return stream->tolerance_was_given && plan->coding.floating &&
         (stream->fit || zest_has_bounds(stream));
}

zest_status zest_known_magnitude(zest_stream *stream, double *magnitude) {
  if (!stream->has_magnitude && !stream->relative.is_set) {
    return ZEST_FAIL(
        stream, ZEST_ERROR_ARGUMENT,
        "Here the fit needs the field's largest magnitude: state it with "
        "zest_stream_set_magnitude. Only zest_compress finds it, and only with a header.");
  }
  *magnitude = stream->has_magnitude ? stream->magnitude : stream->relative.magnitude;
  return ZEST_OK;
}

zest_status zest_check_fit(zest_stream *stream, const zest_plan *plan) {
  if (plan->coding.fit.thorough && stream->backend->gpu) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "The thorough fit runs only on the CPU: use the fast fit, or another policy.");
  }
  if (zest_has_bounds(stream) && !plan->coding.floating) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "Pointwise and non-negative bounds are for floating-point values, not %s.",
                     zest_type_name(plan->type));
  }
  if (zest_has_bounds(stream) && !stream->tolerance_was_given) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "Pointwise and non-negative bounds need a tolerance, absolute or relative.");
  }
  return ZEST_OK;
}

zest_status zest_judge_fit(zest_stream *stream, uint32_t raised) {
  if (raised & ZEST_FIT_NEGATIVE) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The field has a negative value, although none may decode below zero.");
  }
  if (raised & ZEST_FIT_TOO_LARGE) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The field has a value above the largest magnitude that the fit was given.");
  }
  return ZEST_OK;
}

static zest_status use_pointwise(zest_stream *stream, double fraction) {
  if (!(fraction >= 0 && fraction < 1)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The pointwise bound must be at least 0 and below 1, not %g.", fraction);
  }
  stream->has_pointwise = fraction > 0;
  stream->pointwise = fraction;
  return ZEST_OK;
}

zest_status zest_stream_set_pointwise(zest_stream *stream, double fraction) {
  return zest_set_number(stream, use_pointwise, fraction);
}

static zest_status use_magnitude(zest_stream *stream, double largest) {
  if (!(largest <= DBL_MAX)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The largest magnitude must be finite, not %g.",
                     largest);
  }
  stream->has_magnitude = largest >= 0;
  stream->magnitude = largest;
  return ZEST_OK;
}

zest_status zest_stream_set_magnitude(zest_stream *stream, double largest) {
  return zest_set_number(stream, use_magnitude, largest);
}
