// Finds the segments' entries with no guesses, where those have failed.
//
// A group takes a stretch of segments and follows a path from every bit at which its first block
// could start. Paths that meet go on as one, so few remain after a few blocks, also in a periodic
// stream. The group then knows its exit for any entry, and passes on the right one as soon as the
// stretch before it has.
#pragma once

#include "gpu/kernels/decode/walk_segments.cuh"

// Each path is named by its first bit, counted from the stretch's start.
struct Paths {
  static constexpr u32 JOINED = 0x8000;
  u32 count;
  u16 *states;  // the bits by which it has passed the front; or JOINED and another's name
  u16 *scratch; // the names of those that go on; then one path for each state

  MEMBER u32 state_of(u32 name) const {
    while (states[name] & JOINED) {
      name = states[name] - JOINED;
    }
    return states[name];
  }
};

// Joins the paths that are at the same bit, and lists the others. Returns how many those are.
DEVICE u32 join_paths(const Paths &paths) {
  for (u32 name = thread_index(); name < paths.count; name += group_size()) {
    if (paths.states[name] < paths.count) {
      paths.scratch[paths.states[name]] = (u16)name;
    }
  }
  group_sync();
  u32 own = 0;
  for (u32 name = thread_index(); name < paths.count; name += group_size()) {
    u32 state = paths.states[name];
    if (state < paths.count && paths.scratch[state] != name) {
      paths.states[name] = (u16)(Paths::JOINED + paths.scratch[state]);
    }
    own += paths.states[name] < Paths::JOINED;
  }
  u32 live;
  u32 listed = group_sum_below(own, live);
  for (u32 name = thread_index(); name < paths.count; name += group_size()) {
    if (paths.states[name] < Paths::JOINED) {
      paths.scratch[listed++] = (u16)name;
    }
  }
  group_sync();
  return live;
}

// The front moves in longer strides as meetings grow rare.
DEVICE void trace_paths(const Walk &walk, const Paths &paths, u64 start, u64 end) {
  for (u32 name = thread_index(); name < paths.count; name += group_size()) {
    paths.states[name] = paths.scratch[name] = (u16)name;
  }
  group_sync();
  u32 live = paths.count;
  for (u64 front = start; front < end;) {
    u64 wanted = greater<u64>((front - start) / 2, paths.count / 4 + 1);
    u32 stride = (u32)lesser(lesser<u64>(wanted, 1U << 30), end - front);
    Row in = walk.row();
    u32 first = in.start_at(front);
    for (u32 i = thread_index(); i < live; i += group_size()) {
      u16 &state = paths.states[paths.scratch[i]];
      u32 place = first + state;
      pass_until(in, place, first + stride, walk.launch.rules, [](u32 /*from*/, u32 /*count*/) {});
      state = (u16)(place - first - stride);
    }
    group_sync();
    live = join_paths(paths);
    front += stride;
  }
}

KERNEL(GPU_GROUP, 5) trace_kernel(const gpu_walk_launch launch) {
  if (!launch.progress[(u64)(group_index() / launch.groups) * launch.progress_words +
                       GPU_WALK_UNSETTLED]) {
    return;
  }
  Walk walk(launch);
  u32 stretch = claim_tile(walk.progress + GPU_WALK_TRACED);
  u32 first = stretch * launch.share;
  u32 end = lesser(first + launch.share, walk.segment_count);
  u16 *memory = (u16 *)(group_memory() + GPU_WALK_ROW_PITCH / 4 * group_size());
  Paths paths = {stretch && end < walk.segment_count ? launch.places : 0, memory,
                 memory + launch.places};
  if (paths.count) {
    trace_paths(walk, paths, walk.boundary(first), walk.boundary(end));
  }
  if (thread_index() || first >= end) {
    return;
  }

  volatile u64 *exits = walk.progress + GPU_WALK_POSTS + gpu_walk_tiles(&launch);
  u64 posted = stretch ? 0 : POSTED_END | walk.start;
  while (!posted) {
    posted = exits[stretch - 1];
  }
  u64 bit = posted - POSTED_END;
  u64 name = bit - walk.boundary(first);
  if (name < paths.count) {
    exits[stretch] = POSTED_END | (walk.boundary(end) + paths.state_of((u32)name));
  }
  for (u32 number = first; number < end; number++) {
    bit = walk.parse(number, bit, walk.boundary(number + 1));
  }
  exits[stretch] = POSTED_END | bit;
}
