/* What the driver passes to the kernels that frame a trailer with a checksum or missing values. */
#ifndef ZEST_GPU_LAUNCH_EXTRAS_H
#define ZEST_GPU_LAUNCH_EXTRAS_H

#include "gpu/launch/checksum.h"
#include "gpu/launch/missing.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a call's kernels leave for each other, in device memory. It starts as zeros. */
typedef struct gpu_ledger {
  zest_result blocks; /* the result as the codec's kernels know it */
  gpu_checksum_state checksum;
  gpu_listing_state listing;
  uint64_t hashed_size; /* of the stream, if it is to be hashed */
  uint64_t moved_parts; /* counter */

  /* Decoding. The codec's kernels take `opening` for the result that wrote the blocks. */
  zest_result opening;
  uint64_t start;
  uint64_t stream_bits; /* these two are 0 unless there is a trailer */
  uint64_t size;
  zest_index index;
  zest_missing_runs missing;
  uint32_t checksum_verdict;
  uint32_t list_verdict;
} gpu_ledger;

typedef struct gpu_extras_launch {
  gpu_buffer buffer;  /* with the header of a stream that has no missing value */
  gpu_buffer listing; /* the same, with that of one that has */
  bool headers_differ;
  bool always_has_trailer;
  bool fixed_rate;
  zest_checksum checksum;
  gpu_draft draft; /* decoding: its flags say what the trailer may hold */
  uint64_t tie;
  uint64_t blocks;
  uint64_t fewest_bits; /* of the blocks */
  uint32_t unit_shift;
  zest_missing_runs no_runs; /* of this field */
  gpu_ledger *ledger;
  uint64_t *moving_posts; /* a zeroed word for each group that moves blocks */
} gpu_extras_launch;

/* The groups that move blocks on a multiprocessor, and the words that each takes at a time. */
enum { GPU_MOVING_GROUPS = 8, GPU_MOVED_AT_ONCE = 4 * GPU_LARGE_GROUP };

typedef enum gpu_framer {
  GPU_MOVE_BLOCKS,
  GPU_END_WRITING,
  GPU_BEGIN_READING,
  GPU_END_READING,
  GPU_FRAMERS
} gpu_framer;

const void *gpu_framing_kernel(gpu_framer kind) PER_VENDOR(gpu_framing_kernel);

#ifdef __cplusplus
}
#endif

#endif
