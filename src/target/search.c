#include "target/search.h"

#include <math.h>

enum { MOST_TRIALS = 48 };

static const double middle = 0.5;

typedef struct point {
  double at;
  double excess;
} point;

static double clamp(double value, double least, double most) {
  return fmin(fmax(value, least), most);
}

/* Follows the slope, in strides that grow until the margin has a point on each side. */
static double stride(point latest, double slope, int strides) {
  double wanted = middle - latest.excess;
  double length = slope > 0 ? fabs(wanted) / slope : INFINITY;
  return latest.at + copysign(clamp(length, ldexp(1, strides - 8), ldexp(2, strides)), wanted);
}

static double between(point below, point above, bool halves) {
  double rise = above.excess - below.excess;
  double share = halves || isinf(rise) ? 0.5 : (middle - below.excess) / rise;
  return below.at + clamp(share, 0.02, 0.98) * (above.at - below.at);
}

zest_status zest_narrow_down(zest_target_search *search, double start, zest_measure *measure,
                             void *shared, zest_finding *found) {
  point below = {-INFINITY, 0}, above = {INFINITY, 0}, latest = {0};
  double next = start;
  for (int trial = 0; trial < MOST_TRIALS; trial++) {
    point earlier = latest;
    latest.at = clamp(next, search->lowest, search->highest);
    ZEST_TRY(measure(shared, latest.at, &latest.excess));
    *(latest.excess < middle ? &below : &above) = latest;
    *found = (zest_finding){latest.excess >= middle - search->leeway &&
                                latest.excess <= middle + search->leeway,
                            below.at, above.at};
    double width = above.at - below.at;
    if (found->landed || width < search->resolution || below.at == search->highest ||
        above.at == search->lowest) {
      break;
    }
    if (isinf(width)) {
      double slope =
          trial ? (latest.excess - earlier.excess) / (latest.at - earlier.at) : search->slope;
      search->slope = slope > 0 && isfinite(slope) ? slope : search->slope;
      next = stride(latest, isfinite(slope) ? slope : 0, trial);
    } else {
      /* Interpolation creeps up on a step from one side. */
      next = between(below, above, (latest.excess < middle) == (earlier.excess < middle));
    }
  }
  return ZEST_OK;
}
