// Which field of a launch a tile belongs to, and that field's array.
#pragma once

#include <cstddef>

#include "gpu/kernels/common/bits.cuh"

// Here and below `opaque` keeps a compiler from choosing between addresses, for which it would copy
// the launch to scratch memory.
DEVICE gpu_tile_place locate_tile(const gpu_buffer &launch, const gpu_tile_place *places,
                                  u32 per_field, u32 tile) {
  if (!launch.items) {
    return {0, tile};
  }
  if (places) {
    return {opaque(places[tile].field), opaque(places[tile].number)};
  }
  return {tile / per_field, tile % per_field};
}

template <class Launch>
DEVICE gpu_tile_place locate_tile(const Launch &launch, u32 tile) {
  return locate_tile(launch.buffer, launch.tile.places, launch.tile.per_field, tile);
}

// `most` is that of the launch's own box.
DEVICE u64 field_blocks(const gpu_buffer &launch, u32 field, u64 most) {
  return launch.shapes ? opaque(launch.shapes[field].box.blocks) : most;
}

// Each field has a start bit for each unit, and then its end.
DEVICE u64 first_start_bit(const gpu_buffer &launch, u32 field, u64 most_units) {
  return launch.shapes ? opaque(launch.shapes[field].first_start_bit) : field * (most_units + 1);
}

// The array of the group's tile. One kernel serves single fields and every kind of batch, since
// all read it from here. It is not static, since members of classes that files share call it.
MEMBER gpu_box &own_box() {
  SHARED struct alignas(16) { gpu_box box; } own;
  return own.box;
}

// The box is ready after the next barrier. `launch` must be the kernel's own argument.
template <class Launch>
DEVICE void share_box(const Launch &launch, u32 field) {
  static_assert(sizeof(gpu_box) <= 8 * GPU_SMALLEST_GROUP && offsetof(gpu_box, data) == 0);
  u32 part = opaque(thread_index()); // or what follows from it is kept for the next tile
  if (part < sizeof(gpu_box) / 8) {
    u64 word = opaque(((const u64 *)&launch.box)[part]);
    if (launch.buffer.items && part == 0) {
      word = (u64)launch.buffer.items[field].data;
    } else if (launch.buffer.shapes) {
      word = ((const u64 *)&launch.buffer.shapes[field].box)[part];
    }
    ((u64 *)&own_box())[part] = word;
  }
}
