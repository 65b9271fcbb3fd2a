// The decoding kernels. Each block's bits are copied to a row of shared memory, ended with zeros,
// and decoded from there, so the plane decoders check neither the budget's last bits nor the
// buffer's end.
#pragma once

#include "gpu/kernels/array.cuh"
#include "gpu/kernels/columns.cuh"
#include "gpu/kernels/decode_block.cuh"
#include "gpu/kernels/entries.cuh"
#include "gpu/kernels/occupancy.cuh"

// What one thread of a field's first tile has to say about a fixed-rate stream.
DEVICE void judge_fixed_rate(const gpu_decode_launch &launch, const Item &item, u32 field) {
  u64 end = launch.start + launch.box.blocks * launch.coding.maxbits;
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

// Each row starts with the word that holds its block's first bit, the first at `start`.
DEVICE void stage_tile(u32 *words, const gpu_tile &tile, const Buffer &buffer, u64 start, u32 rows,
                       u32 block_bits) {
  u64 first = start / 32;
  u32 phase = start % 32;
  bool inside = buffer.holds_words(first, (phase + (rows - 1) * block_bits) / 32 + tile.row_words);
  for_own_columns(tile, rows, [&](u32 column, u32 row, u32 step, u32 count) {
    const u32 *from = buffer.words + first + column;
    u32 *to = words + row * tile.pitch + column;
    auto source = [&](u32 i) { return (phase + (row + i * step) * block_bits) / 32; };
    if (inside) {
      IN_FOURS for (u32 i = 0; i < count; i++) {
        start_copy(to + i * step * tile.pitch, from + source(i));
      }
    } else {
      ROLLED for (u32 i = 0; i < count; i++) {
        to[i * step * tile.pitch] = buffer.load(first + column + source(i));
      }
    }
  });
}

// Lossy blocks of a fixed size that follow each other from `launch.start`.
template <class Word, int Dims>
KERNEL(GROUP_THREADS<Dims>, (DECODING_GROUPS[sizeof(Word) / 8][GPU_DECODE_CONSECUTIVE][Dims - 1]))
decode_consecutive_kernel(const gpu_decode_launch launch) {
  Team<Dims> team(launch.tile, group_memory());
  u32 *words = group_memory() + team_words<Word, Dims>(launch.tile);
  u32 field = launch.buffer.items ? group_index() / launch.tile.per_field : 0;
  u64 first_block = (u64)(group_index() - field * launch.tile.per_field) * launch.tile.rows;
  u32 blocks = (u32)lesser<u64>(launch.box.blocks - first_block, launch.tile.rows);
  u32 block_bits = launch.coding.maxbits;
  Item item = find_item(launch.buffer, launch.box.data, field);
  u64 start = item.buffer.lead + launch.start + first_block * block_bits;

  stage_tile(words, launch.tile, item.buffer, start, blocks, block_bits);
  const auto &table = share_table(decoding_table<Dims>());
  if (first_block == 0 && thread_index() == 0) {
    judge_fixed_rate(launch, item, field);
  }
  finish_copies();
  group_sync();

  u32 row = team.seat;
  ROLLED do {
    u32 phase = ((u32)start + row * block_bits) % 32;
    u32 budget = row < blocks ? launch.tile.content_bits : 0;
    Word values[Team<Dims>::values];
    decode_block<false>(values, words + row * launch.tile.pitch, budget ? phase : 0,
                        budget ? phase + budget : 0, launch.coding, table, team);
    store_block(values, launch.box, item.data, first_block + row, row < blocks, team);
    row += launch.tile.seats;
  }
  while (Dims < 3 && row - team.seat < blocks)
    ;
}

// Copies `count` bits from bit `start`, counted from the buffer's first word, keeping their phase.
DEVICE void stage_row(u32 *row, const Buffer &buffer, u64 start, u32 count) {
  u64 first = start / 32;
  u32 words = (start % 32 + count + 31) / 32;
  if (buffer.holds_words(first, words)) {
    const u32 *source = buffer.words + first;
    for (u32 i = 0; i < words; i++) {
      start_copy(row + i, source + i);
    }
    finish_copies();
  } else {
    ROLLED for (u32 i = 0; i < words; i++) { row[i] = buffer.load(first + i); }
  }
}

// Any blocks, found through entries. A seat decodes the blocks of its entry one after another.
template <class Word, int Dims, bool Reversible>
KERNEL(GROUP_THREADS<Dims>,
       (DECODING_GROUPS[sizeof(Word) / 8][GPU_DECODE_LOSSY + Reversible][Dims - 1]))
decode_entries_kernel(const gpu_decode_launch launch) {
  // Parked in shared memory, since a block of doubles leaves no registers to hold it in.
  struct Cursor {
    u64 bit;
    u64 box_block;
    u32 left;
    u32 blocks : 10, first_wanted : 10, end_wanted : 10;
  };
  SHARED Cursor cursors[GROUP_THREADS<Dims> / (Dims == 4 ? GPU_TEAM_4D : 1)];
  const auto &table = share_table(decoding_table<Dims>());
  Team<Dims> team(launch.tile, group_memory());
  Cursor &cursor = cursors[team.seat];
  u32 *row = group_memory() + team_words<Word, Dims>(launch.tile) + team.seat * launch.tile.pitch;
  u32 field = launch.buffer.items ? group_index() / launch.tile.per_field : 0;

  if (team.member == 0) {
    Item item = find_item(launch.buffer, launch.box.data, field);
    u64 seat = (u64)(group_index() - field * launch.tile.per_field) * launch.tile.seats + team.seat;
    if (seat == 0 && launch.addressing == GPU_BY_RATE &&
        launch.runs.blocks == launch.runs.field_blocks) {
      judge_fixed_rate(launch, item, field);
    }
    Entry entry = find_entry<Dims>(launch, item, field, seat);
    cursor = {entry.bit,    entry.box_block,    entry.length,
              entry.blocks, entry.first_wanted, entry.end_wanted};
  }
  group_sync();

  ROLLED for (u32 block = 0; team.must_follow(squad_vote(block < cursor.blocks)); block++) {
    Item item = find_item(launch.buffer, launch.box.data, opaque(field));
    bool working = block < cursor.blocks;
    u64 start = item.buffer.lead + cursor.bit;
    u32 phase = working ? start % 32 : 0;
    // One bit more than the entry has, so that a block which outruns it shows.
    u32 budget = working ? lesser(launch.tile.content_bits, cursor.left + 1) : 0;
    if (working && team.member == 0) {
      stage_row(row, item.buffer, start, budget);
    }
    Word values[Team<Dims>::values];
    u32 used =
        decode_block<Reversible>(values, row, phase, phase + budget, launch.coding, table, team);

    item = find_item(launch.buffer, launch.box.data, opaque(field));
    bool wanted = block >= cursor.first_wanted && block < cursor.end_wanted;
    store_block(values, launch.box, item.data, wanted ? cursor.box_block + block : 0, wanted, team);
    if constexpr (Dims == 4) {
      group_sync(); // the other members have read the cursor
    }
    if (team.member == 0 && block < cursor.blocks) {
      used = greater(used, launch.coding.minbits);
      if (block + 1 == cursor.blocks ? used != cursor.left : used > cursor.left) {
        report_failure(item.result, ZEST_ERROR_CORRUPT);
      }
      used = lesser(used, cursor.left);
      cursor.bit += used;
      cursor.left -= used;
    }
  }
}

template <class Word, int Dims>
static const void *decode_kernel_handle(gpu_decoder kind) {
  const void *handles[GPU_DECODERS] = {KERNEL_HANDLE(decode_consecutive_kernel<Word, Dims>),
                                       KERNEL_HANDLE(decode_entries_kernel<Word, Dims, false>),
                                       KERNEL_HANDLE(decode_entries_kernel<Word, Dims, true>)};
  return handles[kind];
}

template <class Word>
static const void *decode_kernel_handle(unsigned dims, gpu_decoder kind) {
  return dims == 1   ? decode_kernel_handle<Word, 1>(kind)
         : dims == 2 ? decode_kernel_handle<Word, 2>(kind)
         : dims == 3 ? decode_kernel_handle<Word, 3>(kind)
                     : decode_kernel_handle<Word, 4>(kind);
}
