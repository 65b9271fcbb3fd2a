/* Synchronous jobs in bounded memory. A field is cut into chunks, boxes of consecutive blocks, that
 * take turns in a few slots, so that uploads, kernels, downloads and the host's own copies overlap.
 */
#ifndef ZEST_GPU_PIPELINE_H
#define ZEST_GPU_PIPELINE_H

#include "gpu/host_copy.h"
#include "gpu/state.h"

/* The parts of a slot's memory. Each has the same place in device memory and in pinned memory. */
typedef enum gpu_part { GPU_VALUES, GPU_BITS, GPU_START_BITS, GPU_PROGRESS, GPU_PARTS } gpu_part;

typedef struct gpu_chunk {
  uint64_t number;
  uint64_t first_block; /* in the job's box */
  uint64_t origin[4];   /* in the field */
  zest_view view;       /* in the caller's memory */
  gpu_box box;          /* as the kernel sees it */
  gpu_slot *slot;
  zest_result *result;
  char *device[GPU_PARTS];
  char *pinned[GPU_PARTS];
  bool download_staged;
  uint64_t start_bit; /* for the job's own use */
  uint64_t end_bit;
} gpu_chunk;

typedef struct gpu_pipeline gpu_pipeline;
typedef zest_status gpu_step(gpu_pipeline *pipeline, gpu_chunk *chunk);

struct gpu_pipeline {
  zest_context *context;
  const zest_coding *coding;
  const zest_view *view;
  const uint64_t *origin;
  bool values_resident;
  /* Sets the bytes that a chunk like this one may need of each part but the values. */
  void (*measure)(const gpu_pipeline *pipeline, const gpu_chunk *chunk, uint64_t bytes[GPU_PARTS]);
  /* Each chunk goes through these in order: `collect` (optional) once the next has been submitted,
   * and `retire` when its queue is empty. */
  gpu_step *submit;
  gpu_step *collect;
  gpu_step *retire;
};

zest_status gpu_run_pipeline(gpu_pipeline *pipeline) PER_VENDOR(gpu_run_pipeline);

/* Passes on the status of work in the slots. After a failure it first waits for them, since nothing
 * may touch the caller's memory once the call has returned. */
zest_status gpu_leave_slots(zest_context *context, zest_status status) PER_VENDOR(gpu_leave_slots);

/* For `submit`: copies the caller's host bytes to a part of the chunk's device memory. */
zest_status gpu_upload(zest_context *context, gpu_chunk *chunk, gpu_part part,
                       const gpu_array *from) PER_VENDOR(gpu_upload);

/* Starts the way back from `offset` in the part; gpu_deliver completes it in `retire`. */
zest_status gpu_download(zest_context *context, gpu_chunk *chunk, gpu_part part, size_t offset,
                         const gpu_array *to) PER_VENDOR(gpu_download);
void gpu_deliver(zest_context *context, const gpu_chunk *chunk, gpu_part part, const gpu_array *to)
    PER_VENDOR(gpu_deliver);

#endif
