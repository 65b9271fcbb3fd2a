/* What the driver passes to the kernels that list and restore missing values. */
#ifndef ZEST_GPU_LAUNCH_MISSING_H
#define ZEST_GPU_LAUNCH_MISSING_H

#include "codec/missing_list.h"
#include "codec/trailer_layout.h"
#include "gpu/launch/values.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A stream that the codec's kernels have written as if it had no missing value. */
typedef struct gpu_draft {
  const zest_result *result; /* with ZEST_WARNING_NONFINITE if it has one */
  bool keeps_missing;
  bool indexed;           /* it ends with a trailer that holds the index */
  uint32_t header_growth; /* bits by which its blocks move if it has a missing value */
} gpu_draft;

ZEST_INLINE bool gpu_draft_has_missing(const gpu_draft *draft) {
  return draft->keeps_missing && draft->result->warnings & ZEST_WARNING_NONFINITE;
}

ZEST_INLINE uint64_t gpu_final_bits(const gpu_draft *draft) {
  return draft->result->bits + (gpu_draft_has_missing(draft) ? draft->header_growth : 0);
}

ZEST_INLINE uint64_t gpu_draft_index_bytes(const gpu_draft *draft) {
  return draft->indexed ? draft->result->size - zest_padded_bytes(draft->result->bits) -
                              sizeof(zest_trailer_frame)
                        : 0;
}

/* The places, of 32, at which a run starts, and those that follow a run's last value. */
typedef struct __attribute__((aligned(8))) gpu_marks {
  uint32_t starts;
  uint32_t ends;
} gpu_marks;

/* Of the marks in some places: the ends, and the last of either kind or else 0. */
typedef struct gpu_tally {
  uint64_t runs;
  uint64_t last_start;
  uint64_t last_end;
} gpu_tally;

/* In a round, each thread of a group has one gpu_marks. */
enum {
  GPU_LISTING_GROUP = GPU_LARGE_GROUP,
  GPU_ROUND_PLACES = 32 * GPU_LISTING_GROUP,
  GPU_MOST_LISTING_ROUNDS = 8,
  GPU_LISTING_GROUPS = 4 /* on a multiprocessor */
};

/* Zeroed before the first launch. */
typedef struct gpu_listing_state {
  uint64_t groups_done;
  uint64_t values;
  uint64_t stored_bytes;
  /* The bits that are 1 in some missing value, and those that are 0 in some, in halves. If none is
   * both, there is only one pattern, and the list needs no more of the array. */
  uint32_t ones[2];
  uint32_t zeros[2];
} gpu_listing_state;

typedef struct gpu_listing_launch {
  zest_coding coding;
  gpu_places places;
  uint32_t rounds;     /* of a tile */
  uint32_t tiles;      /* which cover the place after the last, too */
  uint32_t kept_tiles; /* whose marks are kept; the others' are found twice */
  gpu_marks *marks;
  gpu_tally *tallies; /* of all before each tile, and then of the field */
  gpu_listing_state *state;
  uint64_t *progress; /* as in gpu_encode_launch */
  /* With a draft, the list goes to its place in that stream, as far as it fits. Without, the bytes
   * receive the list from byte `skipped` on. */
  gpu_draft draft;
  uint8_t *bytes;
  uint64_t size;
  uint64_t skipped;
} gpu_listing_launch;

enum { GPU_RESTORING_GROUP = GPU_LARGE_GROUP, GPU_RESTORING_GROUPS = 4 };

typedef struct gpu_restoring_launch {
  gpu_places places;
  /* Each squad restores `span` places, below 2^31, of [begin, end). */
  uint64_t begin;
  uint64_t end;
  uint64_t span;
  /* Only these chapters are read, and the directory's entry after them. */
  zest_missing_runs missing;
  uint64_t first_chapter;
  uint64_t end_chapter;
  const zest_missing_runs *found; /* if set, all of this replaces those */
  uint32_t *verdict;              /* receives ZEST_ERROR_CORRUPT for damage */
} gpu_restoring_launch;

typedef enum gpu_lister { GPU_MARK_RUNS, GPU_LIST_RUNS, GPU_LISTERS } gpu_lister;

const void *gpu_listing_kernel(gpu_lister kind, unsigned width) PER_VENDOR(gpu_listing_kernel);
const void *gpu_restoring_kernel(unsigned width) PER_VENDOR(gpu_restoring_kernel);

#ifdef __cplusplus
}
#endif

#endif
