// One field's stream, cut into segments, as each of the walk's kernels sees it.
#pragma once

#include "gpu/kernels/common/field.cuh"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/kernels/decode/walk_lengths.cuh"
#include "gpu/launch/walk.h"

struct Walk {
  static constexpr u32 EMPTY_RUN = GPU_LONGEST_WALKED + 1;
  const gpu_walk_launch &launch;
  u32 field;
  Item item;
  gpu_segment *segments;
  gpu_walked_tile *tiles;
  u64 *progress;
  u16 *notes;
  u64 start;
  u64 blocks;
  u64 limit; // no block starts here or later
  u32 row_address;
  u32 segment_bits;
  u32 segment_count; // those that start before the limit, or one

  MEMBER explicit Walk(const gpu_walk_launch &given)
      : launch(given), field(group_index() / launch.groups), item(find_item(launch.buffer, field)),
        segments(launch.segments + (u64)field * launch.segment_count),
        tiles(launch.tiles + (u64)field * gpu_walk_tiles(&launch)),
        progress(launch.progress + (u64)field * launch.progress_words),
        notes(launch.notes + (u64)field * launch.noted_steps * launch.segment_count),
        start(start_of(launch.buffer, launch.start)), blocks(count_blocks()),
        row_address(shared_address(group_memory()) + GPU_WALK_ROW_PITCH * thread_index()) {
    u64 bits = item.buffer.bits();
    u64 room = bits > start + launch.margin ? bits - start - launch.margin : 0;
    u32 longest = zest_block_max_bits(&launch.coding);
    room = lesser(room, blocks * longest);
    limit = start + room;
    segment_bits = greater((u32)zest_divide_up(room, launch.segment_count),
                           greater<u32>(longest, GPU_SEGMENT_BITS));
    segment_count = greater((u32)zest_divide_up(room, segment_bits), 1U);
  }

  // Of this field. The workspace has room for `launch.blocks` in each.
  MEMBER u64 count_blocks() const { return field_blocks(launch.buffer, field, launch.blocks); }

  // Among those of the field.
  MEMBER u32 group() const { return group_index() % launch.groups; }

  MEMBER u64 boundary(u32 segment) const {
    return lesser(start + (u64)segment * segment_bits, limit);
  }

  MEMBER Row row() const { return {item.buffer, row_address}; }

  // The bits that a step of a segment's parse passed: one block's, or EMPTY_RUN and several
  // blocks'.
  MEMBER u16 &note(u32 number, u32 step) const {
    return notes[step * launch.segment_count + number];
  }

  // Records the parse of a segment, and returns its exit.
  MEMBER u64 parse(u32 number, u64 entry, u64 stop) const {
    Row in = row();
    u32 place = in.start_at(entry);
    u32 end = in.place_of(greater(entry, stop));
    u32 passed = 0;
    u32 step = 0;
    pass_until(in, place, end, launch.rules, [&](u32 before, u32 count) {
      passed += count;
      if (step < launch.noted_steps) {
        note(number, step++) = (u16)(place - before + (count > 1 ? EMPTY_RUN : 0));
      }
    });
    volatile gpu_segment &segment = segments[number];
    segment.entry = entry;
    segment.exit = in.bit_at(place);
    segment.blocks = passed;
    return in.bit_at(place);
  }
};

// Numbers the threads of a group that say yes. A barrier must part one call from the next.
template <int Use>
DEVICE u32 group_rank(bool yes, u32 &count) {
  SHARED u32 counts[GPU_GROUP / GPU_SQUAD];
  u32 votes = squad_vote(yes);
  u32 squad = thread_index() / GPU_SQUAD;
  if (squad_lane() == 0) {
    counts[squad] = count_ones(votes);
  }
  group_sync();
  u32 rank = count_ones(votes & low_mask(squad_lane()));
  count = 0;
  UNROLLED for (u32 i = 0; i < GPU_GROUP / GPU_SQUAD; i++) {
    rank += i < squad ? counts[i] : 0;
    count += counts[i];
  }
  return rank;
}
