/* Shows a field of any type to a scan as parts of zfp's types. */
#ifndef ZEST_API_SCANNING_H
#define ZEST_API_SCANNING_H

#include "core/plan.h"

typedef zest_status zest_scan_task(zest_stream *stream, const zest_plan *part, void *shared);

/* Every value is in one part, with the size that it has, and the fill value counts as missing. */
zest_status zest_for_each_scanned_part(zest_stream *stream, const zest_field *field,
                                       const void *data, zest_scan_task *task, void *shared);

#endif
