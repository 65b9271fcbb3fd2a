/* What a whole stream's trailer holds beyond an index, with no help from the host. The codec's
 * launches come between a `begin` and an `end`, and work as if there were no such thing. */
#ifndef ZEST_GPU_EXTRAS_H
#define ZEST_GPU_EXTRAS_H

#include "gpu/launch/extras.h"
#include "gpu/state.h"

/* A job for one field, with the addresses that kernels use. */
typedef struct gpu_extras {
  const zest_whole_stream_job *job;
  gpu_buffer buffer;
  char *data;
  gpu_queue queue;
  gpu_ledger
      *ledger;     /* writing: the start of the bytes that are zeroed with the codec's progress */
  char *workspace; /* writing; aligned to 8 bytes */
} gpu_extras;

static inline bool gpu_has_extras(const zest_whole_stream_job *job) {
  return job->checksum || job->coding.keep_missing || (job->has_trailer && !job->indexed);
}

typedef struct gpu_extras_room {
  size_t zeroed_bytes;
  size_t workspace_bytes;
} gpu_extras_room;

gpu_extras_room gpu_extras_writing_room(const zest_context *context,
                                        const zest_whole_stream_job *job)
    PER_VENDOR(gpu_extras_writing_room);

/* For the ledger. */
static inline size_t gpu_extras_reading_bytes(const zest_whole_stream_job *job) {
  return gpu_has_extras(job) ? sizeof(gpu_ledger) : 0;
}

/* Each `begin` adapts what the codec's kernels are to be given. Each `end` writes all of the job's
 * result. */
void gpu_begin_writing_extras(const gpu_extras *extras, gpu_buffer *buffer, zest_coding *coding)
    PER_VENDOR(gpu_begin_writing_extras);
zest_status gpu_end_writing_extras(zest_context *context, const gpu_extras *extras)
    PER_VENDOR(gpu_end_writing_extras);
zest_status gpu_begin_reading_extras(zest_context *context, const gpu_extras *extras,
                                     gpu_buffer *buffer) PER_VENDOR(gpu_begin_reading_extras);
zest_status gpu_end_reading_extras(zest_context *context, const gpu_extras *extras)
    PER_VENDOR(gpu_end_reading_extras);

#endif
