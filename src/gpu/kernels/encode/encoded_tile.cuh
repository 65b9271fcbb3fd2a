// What the encoding kernels share: a tile's blocks, and the end of a stream.
#pragma once

#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/buffer.cuh"

// A group's share of the launch.
template <int Dims>
struct EncodedTile : gpu_tile_place {
  BlockNumber<Dims> first_block;
  u64 remaining; // blocks of the field from there
  u32 blocks;

  MEMBER EncodedTile(const gpu_encode_launch &launch, gpu_tile_place place, u64 field_blocks)
      : gpu_tile_place(place), first_block((BlockNumber<Dims>)number * launch.tile.blocks),
        remaining(field_blocks - first_block),
        blocks((u32)lesser<u64>(remaining, launch.tile.blocks)) {}

  // A tile of the group's own box.
  MEMBER EncodedTile(const gpu_encode_launch &launch, u32 overall)
      : EncodedTile(launch, locate_tile(launch, overall), own_box().blocks) {}

  MEMBER u64 *start_bits(const gpu_encode_launch &launch) const {
    return launch.start_bits +
           first_start_bit(launch.buffer, field,
                           zest_shift_up(launch.box.blocks, zest_unit_shift(Dims)));
  }

  // Seats past the tile's last block repeat it, so that every thread reaches every barrier.
  MEMBER BlockNumber<Dims> block(u32 index) const {
    return first_block + lesser(index, blocks - 1);
  }
};

// Those of the field of a tile that is `overall` in the launch.
DEVICE u64 *posts_of(const gpu_encode_launch &launch, u32 overall, const gpu_tile_place &tile) {
  return launch.progress + 1 + (overall - tile.number);
}

// The bit at which a tile starts, once the tiles before it have posted their lengths. The whole
// group calls this.
template <int Dims>
DEVICE u64 await_start(const gpu_encode_launch &launch, u32 overall, const EncodedTile<Dims> &tile,
                       u32 length) {
  bool follows = launch.previous && tile.number == 0;
  return find_tile_start(posts_of(launch, overall, tile), tile.number, length,
                         follows ? launch.previous->bits & launch.previous_mask : launch.start);
}

DEVICE void write_header(const gpu_buffer &launch, u32 field, const Buffer &buffer) {
  ROLLED for (u32 i = 0; header_word_bits(launch, i); i++) {
    buffer.put(32 * i, header_word(launch, field, i), header_word_bits(launch, i));
  }
}

// One thread of a field's last tile writes what surrounds the blocks, and the result.
template <bool MayBeRefused = false, int Dims>
DEVICE void finish_stream(const gpu_encode_launch &launch, const EncodedTile<Dims> &tile,
                          const Item &item, u64 end) {
  if (tile.remaining > launch.tile.blocks || thread_index() != 0) {
    return;
  }
  u64 padded = (end + launch.padding_mask) & ~(u64)launch.padding_mask;
  item.result->bits = end;
  item.result->size = padded / 8;
  report_warnings(item.result, launch.warnings);
  if (launch.start_bits) {
    u64 blocks = tile.first_block + tile.remaining;
    tile.start_bits(launch)[zest_shift_up(blocks + launch.phase, zest_unit_shift(Dims))] = end;
  }
  if (padded > item.buffer.bits()) {
    if constexpr (MayBeRefused) { // which outranks this, since more room would not help
      report_failure(item.result, ZEST_ERROR_CAPACITY);
    } else {
      item.result->status = ZEST_ERROR_CAPACITY;
    }
    return;
  }
  write_header(launch.buffer, tile.field, item.buffer);
  ROLLED for (; end < padded; end += 32) {
    item.buffer.put(end, 0, (u32)lesser<u64>(padded - end, 32));
  }
}
