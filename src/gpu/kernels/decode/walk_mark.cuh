// Numbers the blocks, and parses the settled segments once more to mark where each unit starts.
#pragma once

#include "gpu/kernels/decode/walk_segments.cuh"

DEVICE void mark_end(const Walk &walk, u64 *marks, u64 blocks, u64 bit) {
  const gpu_walk_launch &launch = walk.launch;
  marks[zest_shift_up(blocks + launch.phase, zest_unit_shift(launch.coding.dims))] = bit;
  report_end(walk.item, bit);
  u32 status = check_opening(launch.buffer, walk.item, walk.field);
  if (launch.walked) {
    *launch.walked = blocks;
  } else if (status != ZEST_OK || blocks < walk.blocks || bit > walk.item.buffer.bits()) {
    walk.item.result->status = status != ZEST_OK ? status : (u32)ZEST_ERROR_TRUNCATED;
  }
}

// Marks the units that start among a segment's first `count` blocks, the first of which is `phase`
// blocks into the unit of `marks`. Returns the end of these blocks.
DEVICE u64 mark_units(const Walk &walk, u32 number, u64 *marks, u32 phase, u32 count) {
  const zest_coding &coding = walk.launch.coding;
  u32 unit = 1U << zest_unit_shift(coding.dims);
  Row in = walk.row();
  u32 place = in.start_at(walk.segments[number].entry);
  u32 due = -phase & (unit - 1); // blocks before the next unit
  marks += phase != 0;
  auto mark = [&](u32 first, u32 passed) {
    ROLLED for (; due < passed; due += unit) { *marks++ = in.bit_at(first + due); }
    due -= passed;
    count -= passed;
  };
  for (u32 step = 0; count && step < walk.launch.noted_steps; step++) {
    u32 note = walk.note(number, step);
    u32 passed = note < Walk::EMPTY_RUN ? 1 : lesser(note - Walk::EMPTY_RUN, count);
    mark(place, passed);
    place += note < Walk::EMPTY_RUN ? note : passed;
  }
  pass_while(
      in, place, walk.launch.rules, [&] { return count; }, mark);
  return in.bit_at(place);
}

KERNEL(GPU_GROUP, 4) mark_kernel(const gpu_walk_launch launch) {
  Walk walk(launch);
  u32 tile = claim_tile(walk.progress + GPU_WALK_MARKED);
  u32 number = tile * GPU_GROUP + thread_index();
  u64 count = number < walk.segment_count ? walk.segments[number].blocks : 0;
  u64 *posts = walk.progress + GPU_WALK_POSTS;
  u64 total;
  u64 block = group_sum_below(count, total);
  post_length(posts, tile, total);
  block += find_tile_start(posts, tile, total, 0);
  if (number >= walk.segment_count || block >= walk.blocks) {
    return;
  }

  u32 shift = zest_unit_shift(launch.coding.dims);
  u64 *marks =
      launch.start_bits + walk.field * (zest_shift_up(launch.blocks + launch.phase, shift) + 1);
  if (!number) {
    marks[0] = walk.start;
  }
  u64 end = lesser(block + count, walk.blocks);
  u64 first = block + launch.phase;
  u64 bit = mark_units(walk, number, marks + (first >> shift), (u32)first & low_mask(shift),
                       (u32)(end - block));
  if (end == walk.blocks || number == walk.segment_count - 1) {
    mark_end(walk, marks, end, bit);
  }
}
