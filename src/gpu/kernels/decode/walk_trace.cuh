// Finds the segments' entries with no guesses, where those have failed.
//
// A group takes a stretch of segments and follows a path from every bit at which its first block
// could start. Paths that meet go on as one, so few remain after a few blocks, also in a periodic
// stream. The group then knows its exit for any entry, and passes on the right one as soon as the
// stretch before it has. It also knows where that path enters most of its segments.
#pragma once

#include "gpu/kernels/decode/walk_segments.cuh"

// Each path is named by its first bit, counted from the stretch's start.
struct Paths {
  static constexpr u32 JOINED = GPU_LONGEST_WALKED + 1;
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

// The bits by which the path from `bit` passes `stop`.
DEVICE u16 advance(const Walk &walk, u64 bit, u64 stop) {
  Row in = walk.row();
  u32 place = in.start_at(bit);
  pass_until(in, place, in.place_of(greater(bit, stop)), walk.launch.rules,
             [](u32 /*from*/, u32 /*count*/) {});
  return (u16)(in.bit_at(place) - stop);
}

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

// Stops at `end`, or once a squad can take the paths that go on. Returns the front, which moves in
// longer strides as meetings grow rare.
DEVICE u64 thin_paths(const Walk &walk, const Paths &paths, u64 start, u64 end, u32 &live) {
  for (u32 name = thread_index(); name < paths.count; name += group_size()) {
    paths.states[name] = paths.scratch[name] = (u16)name;
  }
  group_sync();
  u64 front = start;
  for (live = paths.count; front < end && live > GPU_SQUAD; live = join_paths(paths)) {
    u64 wanted = greater<u64>((front - start) / 2, paths.count / 4 + 1);
    u32 stride = (u32)lesser(wanted, end - front);
    for (u32 i = thread_index(); i < live; i += group_size()) {
      u16 &state = paths.states[paths.scratch[i]];
      state = advance(walk, front + state, front + stride);
    }
    group_sync();
    front += stride;
  }
  return front;
}

// Segments [first, first + count) of a walk.
struct Stretch {
  const Walk &walk;
  u32 first;
  u32 count;
  // For each boundary from `known` to `count`: the bits by which the path of each lane passes it.
  u16 *crossings;
  u32 known;

  MEMBER u64 boundary(u32 number) const { return walk.boundary(first + number); }

  MEMBER u64 crossing(u32 number, u32 lane) const {
    return boundary(number) + crossings[number * GPU_SQUAD + lane];
  }

  // Where few paths remain, each takes a lane, which becomes its state.
  MEMBER void trace(const Paths &paths) {
    u32 live;
    u64 front = thin_paths(walk, paths, boundary(0), boundary(count), live);
    known =
        live > GPU_SQUAD ? count + 1 : (u32)zest_divide_up(front - boundary(0), walk.segment_bits);
    u32 lane = thread_index();
    if (known <= count && lane < live) {
      u16 &state = paths.states[paths.scratch[lane]];
      u64 bit = front + state;
      for (u32 number = known; number <= count; number++) {
        crossings[number * GPU_SQUAD + lane] = advance(walk, bit, boundary(number));
        bit = crossing(number, lane);
      }
      state = (u16)lane;
    }
    group_sync();
  }

  MEMBER u64 exit(u32 state) const {
    return known <= count ? crossing(count, state) : boundary(count) + state;
  }
};

KERNEL(GPU_TRACING_GROUP, 5 * GPU_GROUP / GPU_TRACING_GROUP)
trace_kernel(const gpu_walk_launch launch) {
  constexpr u32 UNTRACED = ~0U;
  SHARED u32 true_state;
  if (!launch.progress[(u64)(group_index() / launch.groups) * launch.progress_words +
                       GPU_WALK_UNSETTLED]) {
    return;
  }
  Walk walk(launch);
  u32 number = claim_tile(walk.progress + GPU_WALK_TRACED);
  u32 first = number * launch.share;
  if (first >= walk.segment_count) {
    return;
  }
  u16 *memory = (u16 *)(group_memory() + GPU_WALK_ROW_PITCH / 4 * group_size());
  Paths paths = {number ? launch.places : 1, memory, memory + launch.places};
  Stretch stretch = {walk, first, lesser(launch.share, walk.segment_count - first),
                     paths.scratch + launch.places, 0};
  stretch.trace(paths);

  volatile u64 *exits = walk.progress + GPU_WALK_POSTS + gpu_walk_tiles(&launch);
  u32 thread = thread_index();
  u64 bit = walk.start;
  if (!thread) {
    u64 posted = number ? 0 : POSTED_END | bit;
    while (!posted) {
      posted = exits[number - 1];
    }
    bit = posted - POSTED_END;
    u64 name = bit - stretch.boundary(0);
    true_state = name < paths.count ? paths.state_of((u32)name) : UNTRACED;
    if (name < paths.count) {
      exits[number] = POSTED_END | stretch.exit(true_state);
    }
  }
  group_sync();

  // The first thread parses until the crossings are known, and the others a segment each.
  u32 alone =
      true_state == UNTRACED ? stretch.count : lesser(greater(stretch.known, 1U), stretch.count);
  if (thread && (thread < alone || thread >= stretch.count)) {
    return;
  }
  bit = thread ? stretch.crossing(thread, true_state) : bit;
  for (u32 own = thread; own < greater(alone, thread + 1); own++) {
    bit = walk.parse(first + own, bit, stretch.boundary(own + 1));
  }
  if (true_state == UNTRACED) {
    exits[number] = POSTED_END | bit;
  }
}
