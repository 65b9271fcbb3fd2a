/* Lists and restores the missing values of an array in device memory. */
#ifndef ZEST_GPU_MISSING_H
#define ZEST_GPU_MISSING_H

#include "gpu/launch/missing.h"
#include "gpu/state.h"

/* The launches that list. Their progress must start as zeros, and the workspace need not. */
typedef struct gpu_listing {
  gpu_listing_launch launch;
  size_t progress_bytes;
  size_t workspace_bytes;
  bool starts_early;
} gpu_listing;

/* Leaves the launch's state, progress and output to the caller. */
gpu_listing gpu_plan_listing(const zest_context *context, const zest_coding *coding,
                             const zest_view *view) PER_VENDOR(gpu_plan_listing);
zest_status gpu_start_listing(zest_context *context, gpu_listing *listing, char *workspace,
                              gpu_queue queue) PER_VENDOR(gpu_start_listing);

/* Sets the span of a launch that has all else. */
zest_status gpu_start_restoring(zest_context *context, unsigned width, gpu_restoring_launch *launch,
                                gpu_queue queue, bool starts_early) PER_VENDOR(gpu_start_restoring);

zest_status gpu_list_missing(zest_context *context, const zest_coding *coding,
                             const zest_view *view, uint8_t **stored, uint64_t *size)
    PER_VENDOR(gpu_list_missing);
zest_status gpu_restore_missing(zest_context *context, const zest_restoring_job *job)
    PER_VENDOR(gpu_restore_missing);

#endif
