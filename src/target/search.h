/* Finds where a measure meets its goal by little. The measure tends to rise, but may have steps,
 * dips and plateaus. */
#ifndef ZEST_TARGET_SEARCH_H
#define ZEST_TARGET_SEARCH_H

#include "core/stream.h"

/* Gives the excess at a point: below 0 if the goal is missed, and up to 1 within its margin. It may
 * be infinite. */
typedef zest_status zest_measure(void *shared, double at, double *excess);

typedef struct zest_target_search {
  double lowest;
  double highest;
  double slope;      /* a guess, which the search improves */
  double leeway;     /* how far from the middle of the margin an excess may be */
  double resolution; /* a rise within this distance counts as a step */
} zest_target_search;

typedef struct zest_finding {
  bool landed; /* the latest point is within the leeway */
  /* Otherwise the two sides of a step, or an infinity for a side that was not found. */
  double below;
  double above;
} zest_finding;

zest_status zest_narrow_down(zest_target_search *search, double start, zest_measure *measure,
                             void *shared, zest_finding *found);

#endif
