// What the decoding kernels share: a group's field, and the verdict on a fixed-rate stream.
#pragma once

#include "gpu/kernels/common/buffer.cuh"
#include "gpu/kernels/common/field.cuh"

// Worked out at each use, so that it takes no register in between.
DEVICE u32 own_field(const gpu_decode_launch &launch) {
  return locate_tile(launch, opaque(group_index())).field;
}

// What one thread of a field's first tile has to say about a fixed-rate stream.
DEVICE void judge_fixed_rate(const gpu_decode_launch &launch, const Item &item, u32 field) {
  u64 end = start_of(launch.buffer, launch.start) +
            field_blocks(launch.buffer, field, launch.box.blocks) * launch.coding.maxbits;
  u32 status = check_opening(launch.buffer, item, field);
  if (status == ZEST_OK && end > item.buffer.bits()) {
    status = ZEST_ERROR_TRUNCATED;
  }
  if (status != ZEST_OK) {
    item.result->status = status;
  } else {
    report_end(item, end);
  }
}
