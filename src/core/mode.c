/* Modes: from what the caller sets to the four parameters, and from those to a coding.
 *
 * The setters do all of the floating-point arithmetic, so that planning a call needs none but
 * for a range. They read their argument through a volatile copy, which keeps that arithmetic after
 * the switch to the default environment. */
#include "backend/fp_environment.h"
#include "codec/fit.h"
#include "codec/losses.h"
#include "core/fit.h"

#include <float.h>
#include <math.h>

static zest_params variable_rate(uint32_t maxprec, int32_t minexp) {
  return (zest_params){1, ZEST_DEFAULT_MAXBITS, maxprec, minexp};
}

static zest_status use_params(zest_stream *stream, zest_params params) {
  stream->params = params;
  stream->has_rate = false;
  stream->has_tolerance = stream->tolerance_was_given = false;
  stream->relative.is_set = false;
  stream->relative.tuning = (zest_tuning){0};
  stream->relative.warning[0] = stream->relative.excess_warning[0] = '\0';
  return ZEST_OK;
}

static zest_status use_rate(zest_stream *stream, double rate) {
  if (!(rate > 0 && rate <= DBL_MAX)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The rate must be a positive number of bits a value, not %g.", rate);
  }
  if (rate * zest_block_values(1) > ZEST_MAX_MINBITS) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                     "A rate of %g is more than the limit of %d bits a block.", rate,
                     ZEST_MAX_MINBITS);
  }
  use_params(stream, variable_rate(ZEST_MAX_PRECISION, ZEST_MIN_EXPONENT));
  stream->has_rate = true;
  for (unsigned dims = 1; dims <= 4; dims++) {
    stream->rate_bits[dims - 1] = (uint32_t)floor(zest_block_values(dims) * rate + 0.5);
  }
  return ZEST_OK;
}

static zest_status use_tolerance(zest_stream *stream, double tolerance) {
  if (!(tolerance >= 0 && tolerance <= DBL_MAX)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The tolerance must be finite and not negative, not %g.", tolerance);
  }
  int minexp = tolerance > 0 ? ilogb(tolerance) : ZEST_MIN_EXPONENT;
  use_params(stream, variable_rate(ZEST_MAX_PRECISION, minexp));
  stream->has_tolerance = stream->tolerance_was_given = true;
  stream->tolerance = tolerance;
  return ZEST_OK;
}

zest_status zest_stream_set_rate(zest_stream *stream, double rate) {
  return zest_set_number(stream, use_rate, rate);
}

zest_status zest_stream_set_accuracy(zest_stream *stream, double tolerance) {
  return zest_set_number(stream, use_tolerance, tolerance);
}

zest_status zest_stream_set_precision(zest_stream *stream, unsigned precision) {
  ZEST_REQUIRE(stream, stream);
  bool full = !precision || precision > ZEST_MAX_PRECISION;
  return use_params(stream,
                    variable_rate(full ? ZEST_MAX_PRECISION : precision, ZEST_MIN_EXPONENT));
}

zest_status zest_stream_set_reversible(zest_stream *stream) {
  ZEST_REQUIRE(stream, stream);
  return use_params(stream, variable_rate(ZEST_MAX_PRECISION, ZEST_MIN_EXPONENT - 1));
}

/* 2^exponent, or the largest finite number above that; built from bits, in any environment. */
static double tolerance_of(int32_t exponent) {
  uint64_t bits = 0x7fefffffffffffffULL;
  if (exponent < DBL_MIN_EXP - 1) {
    bits = (uint64_t)1 << (exponent - ZEST_MIN_EXPONENT);
  } else if (exponent < DBL_MAX_EXP) {
    bits = (uint64_t)(exponent + zest_exponent_bias(64)) << zest_fraction_bits(64);
  }
  double tolerance;
  __builtin_memcpy(&tolerance, &bits, sizeof bits);
  return tolerance;
}

zest_status zest_stream_set_params(zest_stream *stream, const zest_params *params) {
  ZEST_REQUIRE(stream, params);
  if (!params->maxbits) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "maxbits is 0, which leaves a block no bits.");
  }
  if (params->minbits > params->maxbits) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "minbits (%u) is above maxbits (%u).",
                     params->minbits, params->maxbits);
  }
  if (params->maxprec < 1 || params->maxprec > ZEST_MAX_PRECISION) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "maxprec must be 1 to 64, not %u.",
                     params->maxprec);
  }
  if (params->minbits > ZEST_MAX_MINBITS) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT, "minbits (%u) is above the limit of %d.",
                     params->minbits, ZEST_MAX_MINBITS);
  }
  use_params(stream, *params);
  if (zest_params_mode(params) == ZEST_MODE_ACCURACY) {
    stream->has_tolerance = true;
    stream->tolerance = tolerance_of(params->minexp);
  }
  return ZEST_OK;
}

zest_mode zest_params_mode(const zest_params *params) {
  return params ? zest_mode_of_params(params) : ZEST_MODE_EXPERT;
}

/* Parameters that code alike by passing through a header become equal, and those that pad every
 * block to one length become fixed rate. */
static void normalise(const zest_params *params, zest_coding *coding) {
  coding->minbits = (uint32_t)zest_max(params->minbits, 1);
  coding->maxbits = (uint32_t)zest_min(params->maxbits, ZEST_DEFAULT_MAXBITS);
  coding->maxprec = params->maxprec;
  coding->minexp = params->minexp > ZEST_HIGHEST_MINEXP ? ZEST_HIGHEST_MINEXP : params->minexp;
  if (zest_is_reversible(coding)) {
    coding->minexp = ZEST_MIN_EXPONENT - 1;
  }
  if (coding->minbits >= zest_block_content_bits(coding)) {
    coding->maxbits = coding->minbits;
  } else if (zest_is_reversible(coding) && coding->maxprec < coding->width) {
    /* A damaged block can claim more planes than maxprec. The budget keeps it within the bound. */
    coding->maxbits = zest_block_content_bits(coding);
  }
}

zest_status zest_plan_mode(zest_stream *stream, const zest_params *params, zest_plan *plan) {
  plan->params = *params;
  normalise(params, &plan->coding);
  unsigned least = (unsigned)zest_max(zest_block_header_bits(&plan->coding), 1);
  if (params->maxbits < least) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The mode allows %u bits a block (maxbits), but a block of %s needs %u.",
                     params->maxbits, zest_type_name(plan->type), least);
  }
  if (params->minbits > ZEST_MAX_MINBITS) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                     "The rate gives %u bits a block, above the limit of %d.", params->minbits,
                     ZEST_MAX_MINBITS);
  }
  uint64_t bits;
  if (__builtin_mul_overflow(plan->blocks, zest_block_max_bits(&plan->coding), &bits) ||
      bits >= ZEST_BIT_LIMIT) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                     "The field is too large: its stream could take 2^62 bits.");
  }
  return ZEST_OK;
}

zest_status zest_plan_magnitude(zest_stream *stream, const zest_range *range, zest_plan *plan) {
  zest_params params = stream->params;
  zest_fit_to_bound(stream, range, &params, &plan->coding);
  plan->is_fitted = true;
  return zest_plan_mode(stream, &params, plan);
}

static zest_status plan_field(zest_stream *stream, const zest_field *field, bool can_scan,
                              zest_plan *plan) {
  ZEST_REQUIRE(stream, field);
  ZEST_TRY(zest_plan_shape(stream, field, plan));
  if (zest_needs_magnitude(stream, plan)) {
    plan->awaits_magnitude = can_scan && stream->header && !stream->has_magnitude;
    zest_range range = {.max = DBL_MAX};
    ZEST_TRY(plan->awaits_magnitude ? ZEST_OK : zest_known_magnitude(stream, &range.max));
    return zest_plan_magnitude(stream, &range, plan);
  }
  zest_params params = stream->params;
  if (stream->has_rate) {
    params.minbits = params.maxbits = (uint32_t)zest_max(stream->rate_bits[field->dims - 1],
                                                         zest_block_header_bits(&plan->coding));
    if (stream->fit && plan->coding.floating &&
        params.maxbits > zest_block_header_bits(&plan->coding)) {
      plan->coding.fit.search = ZEST_SEARCH_RATE;
    }
  }
  return zest_plan_mode(stream, &params, plan);
}

zest_status zest_plan_field(zest_stream *stream, const zest_field *field, zest_plan *plan) {
  return plan_field(stream, field, false, plan);
}

zest_status zest_plan_fill(zest_stream *stream, zest_plan *plan) {
  if (!stream->fill_type) {
    return ZEST_OK;
  }
  ZEST_TRY(zest_check_fill(stream, plan->type));
  plan->coding.has_fill = true;
  plan->coding.fill = stream->fill;
  return ZEST_OK;
}

static zest_status plan_encoding(zest_stream *stream, const zest_field *field, bool can_scan,
                                 zest_plan *plan) {
  ZEST_TRY(plan_field(stream, field, can_scan, plan));
  ZEST_TRY(zest_check_fit(stream, plan));
  zest_coding *coding = &plan->coding;
  if (coding->floating) {
    coding->checks = stream->has_tolerance ? ZEST_WARNING_TOLERANCE : 0;
    coding->tolerance = stream->tolerance;
    plan->warnings = (stream->relative.warning[0] ? ZEST_WARNING_UNDECLARED_FILL : 0) |
                     (stream->relative.excess_warning[0] ? ZEST_WARNING_TARGET_EXCEEDED : 0);
  } else if (stream->has_tolerance || coding->minexp > ZEST_MIN_EXPONENT) {
    plan->warnings = ZEST_WARNING_TOLERANCE_IGNORED;
  }
  if (stream->keep_missing && !zest_is_reversible(coding)) {
    ZEST_TRY(zest_plan_fill(stream, plan));
    coding->keep_missing = coding->floating || coding->has_fill;
  }
  coding->checks |= zest_checks_due(coding);
  return ZEST_OK;
}

zest_status zest_plan_encoding(zest_stream *stream, const zest_field *field, zest_plan *plan) {
  return plan_encoding(stream, field, false, plan);
}

zest_status zest_plan_whole_encoding(zest_stream *stream, const zest_field *field,
                                     zest_plan *plan) {
  return plan_encoding(stream, field, true, plan);
}

void zest_plan_for_range(zest_plan *plan, const zest_range *range) {
  zest_coding *coding = &plan->coding;
  const zest_coding *volatile given = coding;
  volatile double min = range->min, max = range->max;
  zest_fp_environment saved = zest_fp_use_default();
  volatile bool in_reach =
      zest_fits_to_bound(coding)
          ? zest_fit_may_reach_fill(given, min, max)
          : zest_range_may_decode_as_fill(given, coding->width, coding->dims, min, max);
  zest_fp_restore(saved);
  coding->checks &= in_reach ? ~0U : ~(uint32_t)ZEST_WARNING_DECODES_AS_FILL;
}

zest_status zest_stream_params(zest_stream *stream, const zest_field *field, zest_params *params) {
  ZEST_REQUIRE(stream, params);
  zest_plan plan;
  ZEST_TRY(zest_plan_field(stream, field, &plan));
  *params = plan.params;
  return ZEST_OK;
}
