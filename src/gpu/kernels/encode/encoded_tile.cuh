// What the encoding kernels share: a tile's blocks, and the end of a stream.
#pragma once

#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/buffer.cuh"

// A group's share of the launch.
template <int Dims>
struct EncodedTile {
  u32 field;
  u32 number; // in its field
  BlockNumber<Dims> first_block;
  u32 blocks;

  MEMBER EncodedTile(const gpu_encode_launch &launch, u32 overall)
      : field(launch.buffer.items ? overall / launch.tile.per_field : 0),
        number(overall - field * launch.tile.per_field),
        first_block((BlockNumber<Dims>)number * launch.tile.blocks),
        blocks((u32)lesser<u64>(launch.box.blocks - first_block, launch.tile.blocks)) {}

  // Seats past the tile's last block repeat it, so that every thread reaches every barrier.
  MEMBER BlockNumber<Dims> block(u32 index) const {
    return first_block + lesser(index, blocks - 1);
  }
};

DEVICE void write_header(const gpu_buffer &launch, const Buffer &buffer) {
  ROLLED for (u32 i = 0; header_word_bits(launch, i); i++) {
    buffer.put(32 * i, header_word(launch, i), header_word_bits(launch, i));
  }
}

// One thread of a field's last tile writes what surrounds the blocks, and the result.
template <bool MayBeRefused = false, int Dims>
DEVICE void finish_stream(const gpu_encode_launch &launch, const EncodedTile<Dims> &tile,
                          const Item &item, u64 end) {
  if (tile.number != launch.tile.per_field - 1 || thread_index() != 0) {
    return;
  }
  u64 padded = (end + launch.padding_mask) & ~(u64)launch.padding_mask;
  item.result->bits = end;
  item.result->size = padded / 8;
  report_warnings(item.result, launch.warnings);
  if (launch.start_bits) {
    launch.start_bits[zest_shift_up(launch.box.blocks + launch.phase, zest_unit_shift(Dims))] = end;
  }
  if (padded > item.buffer.bits()) {
    if constexpr (MayBeRefused) { // which outranks this, since more room would not help
      report_failure(item.result, ZEST_ERROR_CAPACITY);
    } else {
      item.result->status = ZEST_ERROR_CAPACITY;
    }
    return;
  }
  write_header(launch.buffer, item.buffer);
  ROLLED for (; end < padded; end += 32) {
    item.buffer.put(end, 0, (u32)lesser<u64>(padded - end, 32));
  }
}
