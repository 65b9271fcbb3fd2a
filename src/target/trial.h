/* Codes a field or its sample with the stream's settings, and keeps only the size or the error. */
#ifndef ZEST_TARGET_TRIAL_H
#define ZEST_TARGET_TRIAL_H

#include "target/sample.h"

typedef struct zest_trial {
  zest_field_source *source;
  bool wants_error; /* rather than the size */
  double unit;      /* of the error; it may be 0 */
  zest_scratch coded;
  zest_scratch decoded;
  zest_scratch narrowed;
} zest_trial;

/* These give the whole stream's bytes, or the mean square of the valid values' errors. The first is
 * an estimate. The second is exact, or a hair too high, and does not depend on the slabs. */
zest_status zest_try_sample(zest_trial *trial, const zest_sample *sample, double *figure);
zest_status zest_try_whole(zest_trial *trial, double *figure);

void zest_end_trials(zest_trial *trial);

#endif
