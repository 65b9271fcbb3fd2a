/* Fields and bounds at the limits of the fit. */
#ifndef ZEST_TESTS_HARD_BOUNDS_H
#define ZEST_TESTS_HARD_BOUNDS_H

#include "harness.h"

/* Gives a sample of reals new values and a fit to a bound, with a header and no stated magnitude,
 * and makes it the current case. Tolerances run from above the range to below the last bit, and
 * values from subnormal to the largest. False for integers. */
bool use_hard_bound(sample *given);

/* Makes the same tolerance, with no fit and no other bound, the current case. */
void use_plain_tolerance(sample *given);

#endif
