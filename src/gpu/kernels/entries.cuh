// Finds the entry that a seat decodes: its bits in the buffer, and which of its blocks are wanted.
#pragma once

#include "gpu/kernels/buffer.cuh"
#include "gpu/kernels/prefix.cuh"

struct Entry {
  u64 bit;
  u32 length;
  u64 box_block; // of its first block; wraps below 0 if that precedes the box
  u32 blocks;    // 0 for a seat without work
  u32 first_wanted;
  u32 end_wanted;
};

// The number in the field of a run's first block.
template <int Dims>
DEVICE u64 run_start(const gpu_decode_launch &launch, u64 run) {
  u64 in_box = run * launch.runs.blocks;
  u64 in_field = launch.runs.first_block;
  UNROLLED for (int axis = 0; axis < Dims; axis++) {
    in_field += take_remainder(in_box, launch.box.along[axis]) * launch.runs.block_stride[axis];
  }
  return in_field;
}

// For a squad whose lanes take consecutive entries from a multiple of 32.
DEVICE bool find_start_together(const zest_index &index, u64 entry, u64 &start, u32 &length) {
  zest_index_group group = {};
  u64 number = entry / ZEST_INDEX_GROUP;
  u32 place = entry % ZEST_INDEX_GROUP;
  bool valid =
      number < zest_index_groups(index.entries) && zest_index_read_group(&index, number, &group);
  length = valid ? zest_index_entry_bits(&index, &group, place) : 0;
  u32 earlier =
      valid && place >= GPU_SQUAD ? zest_index_entry_bits(&index, &group, place - GPU_SQUAD) : 0;
  start = group.start + squad_sum<u64>(earlier) + squad_running_sum<u64>(length) - length;
  return valid;
}

// The whole squad calls this. It fails if the index is not consistent.
template <int Dims>
DEVICE bool find_in_index(const gpu_decode_launch &launch, const zest_index &index, u64 entry,
                          bool wanted, u64 &start, u64 &end) {
  bool valid = true;
  if (Dims < 4 && launch.runs.count == 1 && launch.runs.first_block == 0) {
    u32 length;
    valid = find_start_together(index, entry, start, length);
    end = start + length;
    u64 next = end;
    if (wanted && valid && ((entry + 1) % ZEST_INDEX_GROUP == 0 || entry + 1 == index.entries)) {
      valid = zest_index_entry_start(&index, entry + 1, &next) && next == end;
    }
  } else if (wanted) {
    valid = zest_index_entry_start(&index, entry, &start) &&
            zest_index_entry_start(&index, entry + 1, &end);
  }
  return valid;
}

// `seat` counts through the tiles of one field.
template <int Dims>
DEVICE Entry find_entry(const gpu_decode_launch &launch, const Item &item, u32 field, u64 seat) {
  const gpu_runs &runs = launch.runs;
  zest_index index = launch.index;
  u32 shift = runs.entry_shift;
  if (launch.found_index) {
    index = *launch.found_index;
    shift = index.entry_shift;
  }
  u64 run = seat;
  u64 in_run = take_remainder(run, runs.entries);
  if (runs.count == 1) {
    run = 0;
    in_run = seat;
  }
  u64 wanted_from = runs.count == 1 ? runs.first_block : run_start<Dims>(launch, run);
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
    valid = find_in_index<Dims>(launch, index, number, wanted, start, end);
  } else if (wanted) {
    const u64 *marks =
        launch.marks + (field * runs.count + run) * (runs.entries.value + 1) + in_run;
    start = marks[0];
    end = marks[1];
  }
  start += launch.start;
  end += launch.start;
  if (wanted && !(valid && start <= end && end <= item.buffer.bits() && end - start < 1U << 31)) {
    report_failure(item.result,
                   launch.addressing == GPU_BY_RATE ? ZEST_ERROR_TRUNCATED : ZEST_ERROR_CORRUPT);
    wanted = false;
  }
  if (!wanted) {
    return {};
  }
  u32 blocks = (u32)lesser<u64>(runs.field_blocks - first, 1U << shift);
  return {start,
          (u32)(end - start),
          run * runs.blocks + (first - wanted_from),
          blocks,
          first < wanted_from ? (u32)(wanted_from - first) : 0,
          (u32)lesser<u64>(wanted_from + runs.blocks - first, blocks)};
}
