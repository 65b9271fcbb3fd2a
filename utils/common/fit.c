#include "common/fit.h"

#include "common/arguments.h"

#include <math.h>

const char *const effort_names[] = {"off", "fast", "thorough"};

zest_fit_effort parse_effort(const char *text) {
  return text ? parse_choice("--fit", text, effort_names, COUNT_OF(effort_names)) : ZEST_FIT_FAST;
}

double parse_pointwise(const char *text) {
  double fraction = parse_real("--pointwise", text);
  if (!(fraction > 0 && fraction < 1)) {
    fail("--pointwise: '%s' must be above 0 and below 1; 0.01 is 1%% of each value", text);
  }
  return fraction;
}

void apply_fit(zest_stream *stream, const fit_choice *fit) {
  set_option(stream, ZEST_OPTION_FIT, fit->effort);
  set_option(stream, ZEST_OPTION_NON_NEGATIVE, fit->non_negative);
  require(stream, zest_stream_set_pointwise(stream, fit->pointwise));
}

double find_magnitude(zest_stream *stream, const zest_field *field, const void *values) {
  zest_range range;
  require(stream, zest_field_range(stream, field, values, &range));
  return fmax(fabs(range.min), fabs(range.max));
}
