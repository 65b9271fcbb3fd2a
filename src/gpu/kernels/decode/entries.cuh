// Finds the entry that a seat decodes: its bits in the buffer, and which of its blocks are wanted.
#pragma once

#include "gpu/kernels/common/array.cuh"
#include "gpu/kernels/common/buffer.cuh"
#include "gpu/kernels/common/prefix.cuh"

template <int Dims>
struct Entry {
  u64 bit;
  BlockNumber<Dims> box_block; // of its first block; wraps below 0 if that precedes the box
  u32 length;
  u16 blocks; // 0 for a seat without work
  u16 first_wanted;
  u16 end_wanted;
  bool shared; // with a neighbouring seat, by gpu_sharing_shift
};

// For a squad whose entries are all in one page of the index. Each lane unpacks two of its
// lengths.
DEVICE bool find_together(const zest_index &index, u64 entry, u64 &start, u64 &end) {
  zest_index_page page = {};
  u64 number = entry / ZEST_INDEX_PAGE;
  bool valid =
      number < zest_index_pages(index.entries) && zest_index_read_page(&index, number, &page);
  u32 first = valid ? zest_index_entry_bits(&index, &page, 2 * squad_lane()) : 0;
  u32 second = valid ? zest_index_entry_bits(&index, &page, 2 * squad_lane() + 1) : 0;
  u32 owner = entry % ZEST_INDEX_PAGE / 2;
  u64 middle = page.start + squad_read(squad_running_sum(first + second) - second, owner);
  first = squad_read(first, owner);
  second = squad_read(second, owner);
  start = entry % 2 ? middle : middle - first;
  end = entry % 2 ? middle + second : middle;
  return valid;
}

// The whole squad calls this. It fails if the index is not consistent.
DEVICE bool find_in_index(const gpu_decode_launch &launch, const zest_index &index, u64 entry,
                          bool wanted, u64 &start, u64 &end) {
  bool valid = true;
  bool together = launch.runs.count == 1 && launch.runs.first_block == 0;
  if (together) {
    valid = find_together(index, entry, start, end);
  } else if (wanted) {
    valid = zest_index_entry_start(&index, entry, &start);
  }
  if (wanted && valid && (!together || zest_index_closes_page(&index, entry))) {
    valid = zest_index_entry_start(&index, entry + 1, &end);
  }
  return valid;
}

// `seat` counts through the tiles of one field.
template <class Word, int Dims>
DEVICE Entry<Dims> find_entry(const gpu_decode_launch &launch, const Item &item, u32 field,
                              u64 seat) {
  const gpu_runs &runs = launch.runs;
  zest_index index = launch.index;
  u32 shift = runs.entry_shift;
  if (launch.found_index) {
    index = *launch.found_index;
    shift = index.entry_shift;
  }
  u32 sharing = gpu_sharing_shift(Width<Word>::bits, Dims, shift);
  u64 run = 0;
  u64 in_run = seat >> sharing;
  u64 wanted_from = runs.first_block;
  if (Dims > 1 && runs.count > 1) {
    run = in_run;
    in_run = take_remainder(run, runs.entries);
    wanted_from = gpu_run_start(&runs, &launch.box, run, Dims);
  }
  u64 number = (wanted_from >> shift) + in_run;
  u64 first = number << shift;
  bool wanted = run < runs.count && first < wanted_from + runs.blocks;

  u64 start = 0;
  u64 end = 0;
  bool valid = true;
  if (launch.addressing == GPU_BY_RATE) {
    start = number * launch.coding.maxbits;
    end = start + launch.coding.maxbits;
  } else if (launch.addressing == GPU_BY_INDEX) {
    wanted &= index.entries != 0;
    valid = find_in_index(launch, index, number, wanted, start, end);
  } else if (wanted) {
    const u64 *marks =
        launch.start_bits + (field * runs.count + run) * (runs.entries.value + 1) + in_run;
    start = marks[0];
    end = marks[1];
  }
  u64 origin = start_of(launch.buffer, launch.start);
  start += origin;
  end += origin;
  if (wanted && !(valid && start <= end && end <= item.buffer.bits() && end - start < 1U << 31)) {
    report_failure(item.result,
                   launch.addressing == GPU_BY_RATE ? ZEST_ERROR_TRUNCATED : ZEST_ERROR_CORRUPT);
    wanted = false;
  }
  Entry<Dims> entry = {};
  entry.shared = sharing;
  if (wanted) {
    entry.bit = start;
    entry.box_block = run * runs.blocks + (first - wanted_from);
    entry.length = (u32)(end - start);
    entry.blocks = (u16)lesser<u64>(runs.field_blocks - first, 1U << shift);
    entry.first_wanted = first < wanted_from ? (u16)(wanted_from - first) : 0;
    entry.end_wanted = (u16)lesser<u64>(wanted_from + runs.blocks - first, entry.blocks);
  }
  return entry;
}
