/* Whole streams that a GPU codes by itself, header and trailer included. */
#ifndef ZEST_API_WHOLE_STREAM_H
#define ZEST_API_WHOLE_STREAM_H

#include "core/header.h"

typedef enum zest_direction { ZEST_COMPRESS, ZEST_DECOMPRESS } zest_direction;

/* A job for one field, with no buffer yet. */
zest_whole_stream_job zest_make_whole_stream_job(const zest_stream *stream, const zest_plan *plan,
                                                 const zest_packed_header *header);

/* The same with the headers that the stream's settings write. `with_trailer` says whether one
 * follows even if no value is missing. */
zest_status zest_plan_whole_stream(zest_stream *stream, const zest_plan *plan, bool with_trailer,
                                   zest_whole_stream_job *job);

/* A CPU policy needs nothing. */
zest_status zest_reserve_whole_stream(zest_stream *stream, const zest_whole_stream_job *job);

zest_status zest_launch_whole_stream(zest_stream *stream, zest_direction direction,
                                     zest_whole_stream_job *job);

/* Codes the job's view to or from a buffer, both in device memory, and waits for the result.
 * ZEST_ERROR_UNSUPPORTED means that this needs more workspace than the stream may use. */
zest_status zest_run_whole_stream(zest_stream *stream, zest_direction direction,
                                  zest_whole_stream_job job, const void *buffer, size_t size,
                                  zest_result *result);

#endif
