/* A batch on a CPU policy. */
#ifndef ZEST_API_HOST_BATCH_H
#define ZEST_API_HOST_BATCH_H

#include "api/whole_stream.h"

/* `field` is NULL for the stream's reserved shapes. Every item is tried. The status, like the
 * stream's sentence, is that of the last that failed. */
zest_status zest_run_batch_on_host(zest_stream *stream, zest_direction direction,
                                   const zest_field *field, const zest_whole_stream_job *job);

#endif
