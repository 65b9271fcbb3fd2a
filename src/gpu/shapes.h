/* Batches of different shapes: the tables that tell each tile its field. */
#ifndef ZEST_GPU_SHAPES_H
#define ZEST_GPU_SHAPES_H

#include "gpu/state.h"

/* Replaces the stream's tables with those of the job's shapes, for tiles of these many blocks. */
zest_status gpu_store_shapes(zest_context *context, const zest_whole_stream_job *job,
                             const uint64_t tile_blocks[GPU_TILINGS]) PER_VENDOR(gpu_store_shapes);

/* Fails unless the tables were made for this job's settings, and for such tiles. */
zest_status gpu_check_shapes(zest_context *context, const zest_whole_stream_job *job,
                             gpu_tiled launch, uint64_t tile_blocks) PER_VENDOR(gpu_check_shapes);

#endif
