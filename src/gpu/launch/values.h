/* What the driver passes to the kernels that take values by their places. */
#ifndef ZEST_GPU_LAUNCH_VALUES_H
#define ZEST_GPU_LAUNCH_VALUES_H

#include "gpu/launch/codec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An array that is a box of a field, or all of it. Axes of size 1 are dropped, and those that
 * continue each other are joined. */
typedef struct gpu_places {
  char *data;
  int64_t stride[4];   /* bytes */
  gpu_divisor size[4]; /* of the field */
  uint64_t origin[4];
  uint64_t extent[4];
  uint64_t values; /* of the box */
  uint32_t axes;
} gpu_places;

typedef struct gpu_extremes {
  int64_t least; /* zest_ordered_bits of floating-point values, sign-extended */
  int64_t greatest;
  uint64_t missing;
} gpu_extremes;

ZEST_INLINE gpu_extremes gpu_no_extremes(void) {
  gpu_extremes none = {INT64_MAX, INT64_MIN, 0};
  return none;
}

ZEST_INLINE void gpu_merge_extremes(gpu_extremes *all, const gpu_extremes *part) {
  all->least = part->least < all->least ? part->least : all->least;
  all->greatest = part->greatest > all->greatest ? part->greatest : all->greatest;
  all->missing += part->missing;
}

/* The groups of a range scan that a multiprocessor holds at once. */
enum { GPU_SCANNING_GROUPS = 8 };

/* Unless an array is contiguous, a thread takes this many neighbours of a line at once. */
enum { GPU_SCANNED_NEIGHBOURS = 4 };

typedef struct gpu_range_launch {
  zest_coding coding;
  gpu_places places;
  gpu_divisor line_turns; /* such sets of neighbours in a line */
  uint64_t turns;         /* and in the array */
  gpu_extremes *extremes; /* one for each group */
} gpu_range_launch;

const void *gpu_range_kernel(void) PER_VENDOR(gpu_range_kernel);

/* A thread takes a column at a time: the values at one place of a stratum's four slices. */
enum { GPU_CONVERTED_AT_ONCE = 8 * GPU_LARGE_GROUP }; /* columns, by a group */

/* The stack's box is contiguous, and has under 2^32 values. */
typedef struct gpu_conversion_launch {
  zest_conversion job;
  gpu_divisor size[3]; /* of that box */
  gpu_divisor slice_values;
  zest_axis slowest; /* of the coded axes; indexing them would take scratch memory */
  uint64_t first_stratum;
  uint32_t slices;
  uint32_t columns;
} gpu_conversion_launch;

const void *gpu_conversion_kernel(void) PER_VENDOR(gpu_conversion_kernel);

#ifdef __cplusplus
}
#endif

#endif
