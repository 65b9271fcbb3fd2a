/* What the API asks of a GPU back end, beyond what it asks of any. */
#ifndef ZEST_BACKEND_GPU_CALLS_H
#define ZEST_BACKEND_GPU_CALLS_H

#include "backend/backend.h"
#include "codec/missing_list.h"

/* What sets a field apart in a batch of different shapes. */
typedef struct zest_item_shape {
  zest_view view;
  uint64_t header[3];
  uint64_t tie;
} zest_item_shape;

/* Whole streams, header to trailer, coded on a GPU with no help from the host: one field, or
 * `count` of them where `items` is set. */
typedef struct zest_whole_stream_job {
  zest_coding coding;
  zest_view view;
  uint8_t *buffer;
  uint64_t size;
  const zest_batch_item *items;
  uint64_t count;
  /* The items have the shapes that were reserved, and the view, header and tie are those of the one
   * with the most blocks. `shapes` is set only to reserve them. */
  bool shapes_differ;
  const zest_item_shape *shapes;
  uint64_t header[3]; /* written, or compared (ZEST_ERROR_MISMATCH); zeros past header_bits */
  uint32_t header_bits;
  uint64_t lead_bits; /* in place of a header: so many precede the blocks, and are the caller's */
  uint32_t warnings;  /* known before coding */
  bool indexed;       /* never at fixed rate */
  /* A batch has no checksum, keeps no missing values, and has a trailer only for an index. */
  bool has_trailer; /* even if no value is missing */
  zest_checksum checksum;
  /* Replaces the header if the coding keeps missing values, and there is one. */
  uint64_t listing_header[3];
  uint32_t listing_header_bits;
  uint64_t tie;
  const zest_result *compressed;
  zest_result *results;
  /* A synchronous job runs on a GPU stream of the back end's choice and may allocate. It has one
   * field, in device memory, and its result is in any host memory. It is ZEST_ERROR_UNSUPPORTED if
   * its workspace would pass the limit on device memory. */
  bool synchronous;
  void *gpu_stream;
} zest_whole_stream_job;

/* A whole stream in any memory, whose trailer has a checksum of this kind. That is stored, or
 * else verified (ZEST_ERROR_CHECKSUM). */
typedef struct zest_checksum_job {
  zest_checksum kind;
  uint8_t *bytes;
  uint64_t size;
  bool stores;
} zest_checksum_job;

/* The view, in device memory, is the box at `origin` of the list's field. The list has runs, and is
 * in any memory. Damage to the chapters that lie in the box's way is ZEST_ERROR_CORRUPT. */
typedef struct zest_restoring_job {
  unsigned width;
  zest_view view;
  uint64_t origin[4];
  uint64_t field_size[4];
  zest_missing_runs missing;
} zest_restoring_job;

typedef struct zest_gpu_calls {
  /* Both work without a context. Managed memory is in device memory, and the host can reach it. */
  bool (*in_device_memory)(const void *pointer);
  bool (*host_can_reach)(const void *pointer);

  /* Whether the calling thread's current device is the one that the context was opened on. */
  bool (*on_current_device)(const zest_context *context);

  /* How many threads may work on the caller's host memory. */
  unsigned (*host_threads)(const zest_context *context);

  /* Synchronous jobs come after the caller's earlier work on the default GPU streams. This is for
   * the API itself, before it touches the caller's host memory. */
  zest_status (*wait)(zest_context *context);

  zest_status (*allocate)(zest_context *context, zest_memory kind, size_t size, void **memory);
  zest_status (*release)(zest_context *context, void *memory);
  /* Up to half of the context's device memory, which jobs do without until the next such call. A
   * size of 0 ends the loan, and cannot fail. */
  zest_status (*lend)(zest_context *context, size_t size, void **memory);
  zest_status (*copy)(zest_context *context, void *to, const void *from, size_t size);

  /* For views in device memory. */
  zest_status (*range)(zest_context *context, const zest_coding *coding, const zest_view *view,
                       zest_range *range);
  zest_status (*convert)(zest_context *context, const zest_conversion *job);
  /* Gives the stored form of the view's list, for the caller to free. */
  zest_status (*list_missing)(zest_context *context, const zest_coding *coding,
                              const zest_view *view, uint8_t **stored, uint64_t *size);
  zest_status (*restore_missing)(zest_context *context, const zest_restoring_job *job);

  zest_status (*checksum)(zest_context *context, const zest_checksum_job *job);

  /* These return what is known on the host; the rest is in the job's results. `reserve` reads the
   * coding, the view's size, `count`, what the trailer holds, and any shapes. */
  zest_status (*reserve)(zest_context *context, const zest_whole_stream_job *job);
  zest_status (*compress)(zest_context *context, const zest_whole_stream_job *job);
  zest_status (*decompress)(zest_context *context, const zest_whole_stream_job *job);
} zest_gpu_calls;

#endif
