/* The range of a field's values, and the tolerance that is relative to it. */
#include "core/dispatch.h"

#include <float.h>

zest_status zest_field_range(zest_stream *stream, const zest_field *field, const void *data,
                             zest_range *range) {
  ZEST_REQUIRE(stream, range);
  zest_plan plan;
  ZEST_TRY(zest_plan_shape(stream, field, &plan));
  ZEST_TRY(zest_plan_fill(stream, &plan));
  ZEST_TRY(zest_plan_data(stream, data, &plan));
  return zest_scan_range(stream, &plan, range);
}

static zest_status use_fraction(zest_stream *stream, double fraction, const zest_field *field,
                                const void *data) {
  if (!(fraction >= 0 && fraction <= DBL_MAX)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The relative tolerance must be finite and not negative, not %g.", fraction);
  }
  zest_range range;
  ZEST_TRY(zest_field_range(stream, field, data, &range));
  double extent = range.max - range.min;
  double tolerance =
      extent <= DBL_MAX ? fraction * extent : fraction * range.max - fraction * range.min;
  return zest_stream_set_accuracy(stream, tolerance);
}

zest_status zest_stream_set_relative_accuracy(zest_stream *stream, double fraction,
                                              const zest_field *field, const void *data,
                                              double *tolerance) {
  volatile double after_the_switch = fraction;
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = use_fraction(stream, after_the_switch, field, data);
  zest_fp_restore(saved);
  if (status == ZEST_OK && tolerance) {
    *tolerance = stream->tolerance;
  }
  return status;
}
