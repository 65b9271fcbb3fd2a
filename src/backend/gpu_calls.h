/* What the API asks of a GPU back end, beyond what it asks of any. */
#ifndef ZEST_BACKEND_GPU_CALLS_H
#define ZEST_BACKEND_GPU_CALLS_H

#include "backend/backend.h"
#include "codec/missing_list.h"

/* Takes runs in rising order; neighbours may continue each other. */
typedef zest_status zest_run_sink(void *receiver, const zest_run *runs, size_t count);

/* Whole streams, header to trailer, coded on a GPU with no help from the host: one field, or
 * `count` like ones where `items` is set. */
typedef struct zest_whole_stream_job {
  zest_coding coding;
  zest_view view;
  uint8_t *buffer;
  uint64_t size;
  const zest_batch_item *items;
  uint64_t count;
  uint64_t header[3]; /* written, or compared (ZEST_ERROR_MISMATCH); zeros past header_bits */
  uint32_t header_bits;
  uint32_t warnings; /* known before coding */
  bool indexed;      /* a trailer with an index and nothing else; never at fixed rate */
  uint64_t tie;
  const zest_result *compressed;
  zest_result *results;
  /* A synchronous job runs on a GPU stream of the back end's choice and may allocate. It has one
   * field, in device memory, and its result is in any host memory. It is ZEST_ERROR_UNSUPPORTED if
   * its workspace would pass the limit on device memory. */
  bool synchronous;
  void *gpu_stream;
} zest_whole_stream_job;

typedef struct zest_gpu_calls {
  /* Both work without a context. Managed memory is in device memory, and the host can reach it. */
  bool (*in_device_memory)(const void *pointer);
  bool (*host_can_reach)(const void *pointer);

  /* Whether the calling thread's current device is the one that the context was opened on. */
  bool (*on_current_device)(const zest_context *context);

  /* Synchronous jobs come after the caller's earlier work on the default GPU streams. This is for
   * the API itself, before it touches the caller's host memory. */
  zest_status (*wait)(zest_context *context);

  zest_status (*allocate)(zest_context *context, zest_memory kind, size_t size, void **memory);
  zest_status (*release)(zest_context *context, void *memory);
  zest_status (*copy)(zest_context *context, void *to, const void *from, size_t size);

  /* For views in device memory. Runs to restore are in host memory and lie within the view. */
  zest_status (*range)(zest_context *context, const zest_coding *coding, const zest_view *view,
                       zest_range *range);
  zest_status (*find_missing)(zest_context *context, const zest_coding *coding,
                              const zest_view *view, zest_run_sink *sink, void *receiver);
  zest_status (*restore_missing)(zest_context *context, const zest_coding *coding,
                                 const zest_view *view, const zest_run *runs, size_t count);

  /* These return what is known on the host; the rest is in the job's results. `reserve` reads the
   * coding, the view's size, `count` and `indexed`. */
  zest_status (*reserve)(zest_context *context, const zest_whole_stream_job *job);
  zest_status (*compress)(zest_context *context, const zest_whole_stream_job *job);
  zest_status (*decompress)(zest_context *context, const zest_whole_stream_job *job);
} zest_gpu_calls;

#endif
