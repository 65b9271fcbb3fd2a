/* What a search for a target shares with the relative tolerance. */
#ifndef ZEST_API_RANGE_H
#define ZEST_API_RANGE_H

#include "core/plan.h"

/* Sets this tolerance as a relative one over the values of `field`, which have been `seen`. */
zest_status zest_use_found_tolerance(zest_stream *stream, const zest_plan *field,
                                     const zest_relative *seen, double tolerance);

#endif
