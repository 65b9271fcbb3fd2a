// The kernel for lossy blocks of a fixed size that follow each other from `launch.start`.
#pragma once

#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/occupancy.cuh"
#include "gpu/kernels/decode/decode_block.cuh"
#include "gpu/kernels/decode/decoded_field.cuh"
#include "gpu/kernels/decode/stage.cuh"

// 1D blocks need no zeros after them, so they share one row.
template <class Word, int Dims, class Access>
DEVICE void decode_consecutive(const gpu_decode_launch &launch) {
  const gpu_tile &tile = launch.tile;
  FetchedTable fetched(decoding_table<Dims>());
  Team<Dims> team(tile, group_memory());
  u32 row = Dims == 1 ? tile_rows<Dims>(tile) : own_row(tile, team);
  auto [field, number] = locate_tile(launch, group_index());
  share_box(reread(launch), field);
  BlockNumber<Dims> first_block = (u64)number * tile.blocks;
  u32 blocks = (u32)lesser<u64>(field_blocks(launch.buffer, field, launch.box.blocks) - first_block,
                                tile.blocks);
  u32 block_bits = launch.coding.maxbits;
  Item item = find_item(launch.buffer, field);
  u64 start =
      item.buffer.lead + start_of(launch.buffer, launch.start) + (u64)first_block * block_bits;
  // Seats past the tile's last block repeat it, so that every thread reaches every barrier.
  auto offset_of = [&](u32 block) { return lesser(block, blocks - 1) * block_bits; };
  auto stage = [&](u32 block) {
    constexpr int in_flight = Dims != 3 ? 2 : sizeof(Word) == 4 ? 5 : 8; // all of 8 bits a value
    return stage_row<in_flight>(row, item.buffer, start + offset_of(block), tile.content_bits,
                                team);
  };

  Reader in;
  if constexpr (Dims == 1) {
    in =
        copy_packets<4>(row, item.buffer, start, blocks * block_bits, thread_index(), group_size());
  } else {
    in = stage(team.seat);
  }
  const auto &table = fetched.share();
  if (first_block == 0 && thread_index() == 0) {
    judge_fixed_rate(launch, item, field);
  }
  group_sync();

  ROLLED for (u32 done = 0;;) {
    u32 block = done + team.seat;
    if constexpr (Dims == 1) {
      in.position = 8 * row + (u32)start % GPU_PACKET_BITS + offset_of(block);
      in.end = in.position + tile.content_bits;
    }
    Word values[Team<Dims>::values];
    decode_block<false>(values, in, launch.coding, table, team);
    Access::store(values, tile, first_block + lesser(block, blocks - 1), block < blocks, team);
    done += tile.seats;
    if (Dims > 2 || done >= blocks) {
      break;
    }
    if constexpr (Dims == 2) {
      in = stage(done + team.seat);
    }
  }
}

template <class Word, int Dims>
KERNEL(GROUP_THREADS<Dims>, (DECODING_GROUPS[sizeof(Word) / 8][GPU_DECODE_CONSECUTIVE][Dims - 1]))
decode_consecutive_kernel(const gpu_decode_launch launch) {
  decode_consecutive<Word, Dims, FieldAccess>(launch);
}
