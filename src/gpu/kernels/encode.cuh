// The encoding kernel. A group codes a tile of consecutive blocks into shared memory, finds where
// the tile starts, and writes it to the stream once.
#pragma once

#include "gpu/kernels/encode_block.cuh"
#include "gpu/kernels/occupancy.cuh"
#include "gpu/kernels/tolerance.cuh"
#include "gpu/kernels/write_tile.cuh"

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

// Ends the rows with zeros, so they must have been written out.
template <class Word, int Dims>
DEVICE bool tile_breaks_tolerance(const gpu_encode_launch &launch, const EncodedTile &tile,
                                  char *data, u32 *words, const u32 *offsets,
                                  const Team<Dims> &team) {
  bool broken = false;
  u32 row = team.seat;
  ROLLED do {
    u32 length = row < tile.blocks ? offsets[row + 1] - offsets[row] : 0;
    broken |= breaks_tolerance<Word>(words + row * launch.tile.pitch, length, launch, data,
                                     block_of_row(tile, row), team);
    row += launch.tile.seats;
  }
  while (Dims < 3 && row < tile.blocks)
    ;
  return broken;
}

template <class Word, int Dims, gpu_encoder Kind>
KERNEL(GROUP_THREADS<Dims>, (ENCODING_GROUPS[sizeof(Word) / 8][Kind][Dims - 1]))
encode_kernel(const gpu_encode_launch given) {
  constexpr bool reversible = Kind == GPU_ENCODE_REVERSIBLE;
  gpu_encode_launch launch = given;
  if constexpr (Kind == GPU_ENCODE_FIXED) { // known to the compiler, these free registers
    launch.coding.keep_missing = launch.coding.has_fill = launch.coding.check_tolerance = false;
    launch.progress = nullptr;
  }
  const auto &table = share_table(encoding_table<Dims>());
  Team<Dims> team(launch.tile, group_memory());
  u32 *words = group_memory() + team_words<Word, Dims>(launch.tile);
  u32 *lengths = words + launch.tile.rows * launch.tile.pitch;
  const volatile u32 &claimed = claim_tile(launch.progress);

  SHARED u8 noted_warnings[GROUP_THREADS<Dims>]; // the plane coder has no register to spare
  noted_warnings[thread_index()] = 0;
  {
    EncodedTile tile(launch, Kind == GPU_ENCODE_FIXED ? group_index() : claimed);
    char *data = find_item(launch.buffer, launch.box.data, tile.field).data;
    u32 row = team.seat;
    ROLLED do {
      u32 length = encode_block<Word, reversible>(words + row * launch.tile.pitch, launch, data,
                                                  block_of_row(tile, row), table, team,
                                                  noted_warnings[thread_index()]);
      if (Kind != GPU_ENCODE_FIXED && team.member == 0) {
        lengths[row] = length;
      }
      row += launch.tile.seats;
    }
    while (Dims < 3 && row < tile.blocks)
      ;
  }
  group_sync();

  // Found again, to keep the registers free until here.
  EncodedTile tile(launch, claimed);
  Item item = find_item(launch.buffer, launch.box.data, tile.field);
  write_tile<Dims>(launch, tile, item, words, lengths);
  if constexpr (!reversible) {
    bool suspect = noted_warnings[thread_index()] & SUSPECT_BLOCK;
    if (launch.coding.check_tolerance && group_any(suspect) && team.must_follow(suspect) &&
        tile_breaks_tolerance<Word>(launch, tile, item.data, words, lengths, team)) {
      noted_warnings[thread_index()] |= ZEST_WARNING_TOLERANCE;
    }
    report_warnings(item.result, noted_warnings[thread_index()] & ~SUSPECT_BLOCK);
  }
}

template <class Word, int Dims>
static const void *encode_kernel_handle(gpu_encoder kind) {
  const void *handles[GPU_ENCODERS] = {
      KERNEL_HANDLE(encode_kernel<Word, Dims, GPU_ENCODE_FIXED>),
      KERNEL_HANDLE(encode_kernel<Word, Dims, GPU_ENCODE_LOSSY>),
      KERNEL_HANDLE(encode_kernel<Word, Dims, GPU_ENCODE_REVERSIBLE>)};
  return handles[kind];
}

template <class Word>
static const void *encode_kernel_handle(unsigned dims, gpu_encoder kind) {
  return dims == 1   ? encode_kernel_handle<Word, 1>(kind)
         : dims == 2 ? encode_kernel_handle<Word, 2>(kind)
         : dims == 3 ? encode_kernel_handle<Word, 3>(kind)
                     : encode_kernel_handle<Word, 4>(kind);
}
