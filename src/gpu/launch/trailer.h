/* What the driver passes to the kernels that write and read a trailer. */
#ifndef ZEST_GPU_LAUNCH_TRAILER_H
#define ZEST_GPU_LAUNCH_TRAILER_H

#include "gpu/launch/codec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The threads that pack one page of an index. */
enum { GPU_INDEX_PACKERS = 4 };

typedef struct gpu_trailer_launch {
  gpu_buffer buffer;
  uint64_t tie;
  uint64_t blocks;
  uint32_t unit_shift;
  const uint64_t *start_bits; /* writing */
  uint64_t *progress;         /* writing: as in gpu_encode_launch */
  zest_index *found;          /* reading */
} gpu_trailer_launch;

typedef enum gpu_indexer { GPU_INDEX_WRITE, GPU_INDEX_FIND, GPU_INDEXERS } gpu_indexer;

const void *gpu_index_kernel(gpu_indexer kind) PER_VENDOR(gpu_index_kernel);

#ifdef __cplusplus
}
#endif

#endif
