// The encoding kernel. A group codes a tile of consecutive blocks into shared memory, finds where
// the tile starts, and writes it to the stream once.
#pragma once

#include "gpu/kernels/encode_block.cuh"
#include "gpu/kernels/occupancy.cuh"
#include "gpu/kernels/write_tile.cuh"

template <int Dims>
DEVICE const auto &share_encoding_table() {
  if constexpr (Dims == 1) {
    return share_table(plane_pair_table);
  } else {
    return share_table(doubling_table);
  }
}

// A group's share of the launch.
struct EncodedTile {
  u32 field;
  u32 number; // in its field
  u64 first_block;
  u32 blocks;

  MEMBER EncodedTile(const gpu_encode_launch &launch, u32 overall)
      : field(launch.buffer.items ? overall / launch.tile.per_field : 0),
        number(overall - field * launch.tile.per_field),
        first_block((u64)number * launch.tile.rows),
        blocks((u32)lesser<u64>(launch.box.blocks - first_block, launch.tile.rows)) {}
};

DEVICE u64 find_start(const gpu_encode_launch &launch, const EncodedTile &tile, u32 length) {
  u64 origin = launch.start;
  if (launch.previous && tile.number == 0) {
    origin = launch.previous->bits & launch.previous_mask;
  }
  u64 *posts = launch.progress + 1 + tile.field * launch.tile.per_field;
  return find_tile_start(posts, tile.number, length, origin);
}

template <int Dims>
DEVICE void write_marks(const gpu_encode_launch &launch, const EncodedTile &tile, u64 start,
                        const u32 *offsets) {
  ROLLED for (u32 row = thread_index(); row < tile.blocks; row += group_size()) {
    u64 block = tile.first_block + row + launch.phase;
    if (block % (1U << zest_unit_shift(Dims)) == 0 || block == launch.phase) {
      launch.marks[block >> zest_unit_shift(Dims)] = start + offsets[row];
    }
  }
}

DEVICE void write_header(const gpu_buffer &launch, const Buffer &buffer) {
  ROLLED for (u32 i = 0; header_word_bits(launch, i); i++) {
    buffer.put(32 * i, header_word(launch, i), header_word_bits(launch, i));
  }
}

template <int Dims>
DEVICE void finish_stream(const gpu_encode_launch &launch, const Item &item, u64 end) {
  u64 padded = (end + launch.padding_mask) & ~(u64)launch.padding_mask;
  item.result->bits = end;
  item.result->size = padded / 8;
  if (launch.marks) {
    launch.marks[zest_shift_up(launch.box.blocks + launch.phase, zest_unit_shift(Dims))] = end;
  }
  if (padded > item.buffer.bits()) {
    item.result->status = ZEST_ERROR_CAPACITY;
    return;
  }
  write_header(launch.buffer, item.buffer);
  ROLLED for (; end < padded; end += 32) {
    item.buffer.put(end, 0, (u32)lesser<u64>(padded - end, 32));
  }
}

// `lengths` has the length of each row.
template <int Dims>
DEVICE void write_tile(const gpu_encode_launch &launch, const EncodedTile &tile, const Item &item,
                       const u32 *words, u32 *lengths) {
  Rows rows = {words, lengths, tile.blocks, launch.tile.pitch, launch.tile.row_words};
  u32 block_bits = launch.coding.maxbits;
  u32 length = tile.blocks * block_bits;
  u64 start = launch.start + tile.first_block * block_bits;
  bool whole_words = false;
  if (launch.progress) {
    length = sum_row_lengths(lengths, tile.blocks, launch.tile.rounds);
    start = find_start(launch, tile, length);
    if (launch.marks) {
      write_marks<Dims>(launch, tile, start, lengths);
    }
  } else {
    whole_words = block_bits == 32 * rows.filled_words && (item.buffer.lead + start) % 32 == 0;
    if (!whole_words) {
      ROLLED for (u32 row = thread_index(); row <= tile.blocks; row += group_size()) {
        lengths[row] = row * block_bits;
      }
      group_sync();
    }
  }
  if (start + length <= item.buffer.bits()) {
    if (whole_words) {
      write_whole_rows(item.buffer.words + (item.buffer.lead + start) / 32, rows, launch.tile);
    } else {
      write_rows(item.buffer, item.buffer.lead + start, rows);
    }
  }
  if (tile.number == launch.tile.per_field - 1 && thread_index() == 0) {
    finish_stream<Dims>(launch, item, start + length);
    report_warnings(item.result, launch.warnings);
  }
}

// Seats past the tile's last block repeat it, so that every thread reaches every barrier.
DEVICE u64 block_of_row(const EncodedTile &tile, u32 row) {
  return tile.first_block + lesser(row, tile.blocks - 1);
}

template <class Word, int Dims>
DEVICE bool tile_breaks_tolerance(const gpu_encode_launch &launch, const EncodedTile &tile,
                                  char *data, const Team<Dims> &team) {
  bool broken = false;
  ROLLED for (u32 round = 0; round < (Dims < 3 ? launch.tile.rounds : 1); round++) {
    u64 block = block_of_row(tile, round * launch.tile.seats + team.seat);
    broken |= breaks_tolerance<Word>(launch, data, block, team);
  }
  return broken;
}

template <class Word, int Dims, bool Reversible>
KERNEL(GROUP_THREADS<Dims>, (RESIDENT_GROUPS<Word, Dims>))
encode_kernel(const gpu_encode_launch launch) {
  const auto &table = share_encoding_table<Dims>();
  Team<Dims> team(launch.tile, group_memory());
  u32 *words = group_memory() + team_words<Word, Dims>(launch.tile);
  u32 *lengths = words + launch.tile.rows * launch.tile.pitch;
  u32 overall = group_index();
  if (launch.progress) {
    overall = claim_tile(launch.progress);
  } else {
    group_sync();
  }

  u32 warnings = 0;
  {
    EncodedTile tile(launch, overall);
    char *data = find_item(launch.buffer, launch.box.data, tile.field).data;
    u32 row = team.seat;
    ROLLED do {
      u32 length = encode_block<Word, Reversible>(words + row * launch.tile.pitch, launch, data,
                                                  block_of_row(tile, row), table, team, warnings);
      if (team.member == 0) {
        lengths[row] = length;
      }
      row += launch.tile.seats;
    }
    while (Dims < 3 && row < tile.blocks)
      ;
  }
  group_sync();

  // Found again, to keep the registers free until here.
  EncodedTile tile(launch, opaque(overall));
  Item item = find_item(launch.buffer, launch.box.data, tile.field);
  write_tile<Dims>(launch, tile, item, words, lengths);
  if constexpr (!Reversible) {
    if (launch.coding.check_tolerance && team.must_follow(warnings & SUSPECT_BLOCK) &&
        tile_breaks_tolerance<Word>(launch, tile, item.data, team)) {
      warnings |= ZEST_WARNING_TOLERANCE;
    }
    report_warnings(item.result, warnings & ~SUSPECT_BLOCK);
  }
}

template <class Word>
static const void *encode_kernel_handle(unsigned dims, gpu_encoder kind) {
  const void *handles[4][GPU_ENCODERS] = {
      {KERNEL_HANDLE(encode_kernel<Word, 1, false>), KERNEL_HANDLE(encode_kernel<Word, 1, true>)},
      {KERNEL_HANDLE(encode_kernel<Word, 2, false>), KERNEL_HANDLE(encode_kernel<Word, 2, true>)},
      {KERNEL_HANDLE(encode_kernel<Word, 3, false>), KERNEL_HANDLE(encode_kernel<Word, 3, true>)},
      {KERNEL_HANDLE(encode_kernel<Word, 4, false>), KERNEL_HANDLE(encode_kernel<Word, 4, true>)}};
  return handles[dims - 1][kind];
}
