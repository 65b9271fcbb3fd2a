/* The fit, and the bounds that imply it, as the user asked for them. */
#ifndef UTILS_FIT_H
#define UTILS_FIT_H

#include "common/mode.h"

/* {0} is zfp's own encoder. */
typedef struct fit_choice {
  zest_fit_effort effort; /* not off if there is a bound or a target */
  double pointwise;
  bool non_negative;
} fit_choice;

extern const char *const effort_names[ZEST_FIT_THOROUGH + 1];

/* `text` is NULL for a bare --fit. */
zest_fit_effort parse_effort(const char *text);
double parse_pointwise(const char *text);

static inline bool has_bounds(const fit_choice *fit) {
  return fit->pointwise > 0 || fit->non_negative;
}

/* Such a fit needs the largest magnitude, and has parameters of its own. */
static inline bool fits_to_bound(const fit_choice *fit, mode_kind kind, zest_type type) {
  return fit->effort && is_tolerance(kind) && keeps_tolerance(type);
}

static inline bool is_fitted(const fit_choice *fit, mode_kind kind, zest_type type) {
  return fits_to_bound(fit, kind, type) || (fit->effort && is_floating(type));
}

void apply_fit(zest_stream *stream, const fit_choice *fit);

/* The largest magnitude among the valid values, as zest_compress would find it. */
double find_magnitude(zest_stream *stream, const zest_field *field, const void *values);

#endif
