// Finds the entry that a seat decodes: its bits in the buffer, and which of its blocks are wanted.
#pragma once

#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/buffer.cuh"
#include "gpu/kernels/common/find_index.cuh"
#include "gpu/kernels/decode/index_page.cuh"

// Alignment would pad the cursors in shared memory, for which a multiprocessor has no room.
template <int Dims>
struct __attribute__((packed, aligned(4))) Entry {
  u64 bit;
  BlockNumber<Dims> box_block; // of its first block; wraps below 0 if that precedes the box
  u32 length;
  u16 blocks; // 0 for a seat without work
  u16 first_wanted;
  u16 end_wanted;
  bool shared; // with a neighbouring seat, by gpu_sharing_shift
};

// Takes an entry's bits, unless they cannot be those of the stream.
template <int Dims>
DEVICE void take_extent(Entry<Dims> &entry, const Extent &extent, const gpu_decode_launch &launch,
                        const Item &item) {
  u64 origin = start_of(launch.buffer, launch.start);
  u64 start = origin + extent.start;
  u64 end = origin + extent.end;
  if (extent.valid && start <= end && end <= item.buffer.bits() && end - start < 1U << 31) {
    entry.bit = start;
    entry.length = (u32)(end - start);
  } else {
    report_failure(item.result,
                   launch.addressing == GPU_BY_RATE ? ZEST_ERROR_TRUNCATED : ZEST_ERROR_CORRUPT);
    entry.blocks = entry.first_wanted = entry.end_wanted = 0;
  }
}

// As find_in_page, for entries in several pages, one page after another.
template <class Number>
DEVICE Extent find_in_pages(const zest_index &index, Number entry, bool wanted) {
  Extent extent = {};
  ROLLED for (u32 pending = squad_vote(wanted); pending;) {
    Number first = squad_read(entry, trailing_zeros(pending));
    bool is_there = entry / ZEST_INDEX_PAGE == first / ZEST_INDEX_PAGE;
    Extent found = find_in_page(index, is_there ? entry : first);
    if (is_there) {
      extent = found;
    }
    pending &= ~squad_vote(is_there);
  }
  return extent;
}

// For a whole field with an index.
template <class Word, int Dims, bool MayBeWoven>
DEVICE Entry<Dims> find_in_field(const gpu_decode_launch &launch, const Item &item, u32 field,
                                 BlockNumber<Dims> seat) {
  u64 blocks = field_blocks(launch.buffer, field, launch.box.blocks);
  zest_index index = launch.index;
  if (launch.found_index) {
    await_earlier_launch();
    index = launch.found_index[field];
  } else if (launch.finds_index) {
    if (group_index() == launch.tile.count && thread_index() == 0) {
      judge_trailer(launch.buffer, item, 0, launch.tie, blocks, zest_unit_shift(Dims));
    }
    index = glance_at_index(item.buffer, blocks, zest_unit_shift(Dims));
  }
  Entry<Dims> entry = {};
  entry.shared = gpu_sharing_shift(Width<Word>::bits, Dims, index.entry_shift);
  BlockNumber<Dims> number = seat >> entry.shared;
  bool wanted = number < (BlockNumber<Dims>)index.entries;
  if (squad_vote(wanted)) {
    Extent extent = MayBeWoven ? find_in_pages(index, number, wanted) : find_in_page(index, number);
    if (wanted) {
      entry.box_block = number << index.entry_shift;
      entry.blocks = entry.end_wanted = (u16)lesser<BlockNumber<Dims>>(
          (BlockNumber<Dims>)blocks - entry.box_block, 1U << index.entry_shift);
      take_extent(entry, extent, launch, item);
    }
  }
  return entry;
}

template <class Word, int Dims>
DEVICE Entry<Dims> find_in_runs(const gpu_decode_launch &launch, const Item &item, u32 field,
                                u64 seat) {
  const gpu_runs &runs = launch.runs;
  u32 shift = runs.entry_shift;
  Entry<Dims> entry = {};
  entry.shared = gpu_sharing_shift(Width<Word>::bits, Dims, shift);
  u64 run = 0;
  u64 in_run = seat >> entry.shared;
  u64 wanted_from = runs.first_block;
  if (Dims > 1 && runs.count > 1) {
    run = in_run;
    in_run = take_remainder(run, runs.entries);
    wanted_from = gpu_run_start(&runs, &launch.box, run, Dims);
  }
  u64 wanted_to = wanted_from + field_blocks(launch.buffer, field, runs.blocks);
  u64 number = (wanted_from >> shift) + in_run;
  u64 first = number << shift;
  if (run >= runs.count || first >= wanted_to) {
    return entry;
  }

  Extent extent = {number * launch.coding.maxbits, (number + 1) * launch.coding.maxbits, true};
  if (launch.addressing == GPU_BY_INDEX) {
    extent.valid = zest_index_entry_start(&launch.index, number, &extent.start) &&
                   zest_index_entry_start(&launch.index, number + 1, &extent.end);
  } else if (launch.addressing == GPU_BY_LIST) {
    const u64 *marks =
        launch.start_bits + (field * runs.count + run) * (runs.entries.value + 1) + in_run;
    extent.start = marks[0];
    extent.end = marks[1];
  }
  entry.box_block = run * runs.blocks + (first - wanted_from);
  entry.blocks =
      (u16)lesser<u64>(field_blocks(launch.buffer, field, runs.field_blocks) - first, 1U << shift);
  entry.first_wanted = first < wanted_from ? (u16)(wanted_from - first) : 0;
  entry.end_wanted = (u16)lesser<u64>(wanted_to - first, entry.blocks);
  take_extent(entry, extent, launch, item);
  return entry;
}

// The seat, in the stream's order, whose work this one does: see gpu_runs.
template <class Word, int Dims>
DEVICE u64 weave_seat(const gpu_decode_launch &launch, u64 seat) {
  const gpu_divisor &parts = launch.box.strata.inner;
  const gpu_divisor &entries = launch.runs.woven_entries;
  if (!entries.value) {
    return seat;
  }
  u32 shared = gpu_sharing_shift(Width<Word>::bits, Dims, launch.runs.entry_shift);
  auto round = (u32)(seat >> shared);
  u32 part = gpu_take_remainder(&round, &parts);
  u32 in_stratum = gpu_take_remainder(&round, &entries);
  return ((round * parts.value + part) * entries.value + in_stratum) << shared | (seat & shared);
}

// The whole squad calls this. `seat` counts through the tiles of one field.
template <class Word, int Dims, bool MayBeWoven>
DEVICE Entry<Dims> find_entry(const gpu_decode_launch &launch, const Item &item, u32 field,
                              u64 seat) {
  if constexpr (MayBeWoven) {
    seat = weave_seat<Word, Dims>(launch, seat);
  }
  return launch.addressing == GPU_BY_PAGES
             ? find_in_field<Word, Dims, MayBeWoven>(launch, item, field, (BlockNumber<Dims>)seat)
             : find_in_runs<Word, Dims>(launch, item, field, seat);
}
