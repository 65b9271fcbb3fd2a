/* What the driver passes to the kernels that write and read a trailer. */
#ifndef ZEST_GPU_LAUNCH_TRAILER_H
#define ZEST_GPU_LAUNCH_TRAILER_H

#include "gpu/launch/codec.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The threads that pack one page of an index. */
enum { GPU_INDEX_PACKERS = 4 };
enum { GPU_INDEX_TILE_UNITS = GPU_LARGE_GROUP / GPU_INDEX_PACKERS * ZEST_INDEX_PAGE };

typedef struct gpu_trailer_launch {
  gpu_buffer buffer;
  uint64_t tie;
  uint64_t blocks;
  uint32_t unit_shift;
  uint32_t fields;
  zest_index *found; /* reading: one for each field */
  /* Writing: as in gpu_tile and gpu_encode_launch. */
  const gpu_tile_place *places;
  uint32_t tiles_per_field;
  const uint64_t *start_bits;
  uint64_t *progress;
} gpu_trailer_launch;

typedef enum gpu_indexer { GPU_INDEX_WRITE, GPU_INDEX_FIND, GPU_INDEXERS } gpu_indexer;

const void *gpu_index_kernel(gpu_indexer kind) PER_VENDOR(gpu_index_kernel);

#ifdef __cplusplus
}
#endif

#endif
