/* Describes a field, or a box in one, as the blocks and runs of blocks that kernels take. */
#ifndef ZEST_GPU_GEOMETRY_H
#define ZEST_GPU_GEOMETRY_H

#include "gpu/launch/codec.h"

static inline gpu_divisor gpu_make_divisor(uint64_t value) {
  return (gpu_divisor){value, UINT64_MAX / value, (uint32_t)(UINT32_MAX / value)};
}

/* Whether the view is an array's stack that has several parts. */
static inline bool gpu_is_stacked(const zest_view *view) {
  return view->in_place && view->in_place->inner;
}

int64_t gpu_value_bytes(const zest_view *view, const zest_coding *coding)
    PER_VENDOR(gpu_value_bytes);

/* `origin` is where the view lies in its field, or NULL if it starts on a block. */
gpu_box gpu_make_box(const zest_view *view, const zest_coding *coding, const uint64_t origin[4])
    PER_VENDOR(gpu_make_box);

/* For a box whose first block is at `corner`, in blocks. */
gpu_runs gpu_make_runs(const gpu_box *box, const uint64_t corner[4], const uint64_t field_size[4],
                       unsigned entry_shift) PER_VENDOR(gpu_make_runs);

#endif
