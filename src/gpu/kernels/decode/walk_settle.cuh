// Parses each segment from its guess, mends the few breaks that wrong guesses leave, and judges
// whether any remain.
#pragma once

#include "gpu/kernels/decode/walk_segments.cuh"

DEVICE u64 sum_over_group(u64 term) {
  u64 total;
  group_sum_below(term, total);
  group_sync();
  return total;
}

// No more than the blocks before this tile, unless guesses are wrong in step with each other.
DEVICE u64 blocks_before_tile(const Walk &walk) {
  u64 blocks = 0;
  for (u32 tile = thread_index(); tile < walk.group(); tile += GPU_GROUP) {
    blocks += ((volatile gpu_walked_tile *)walk.tiles)[tile].blocks;
  }
  return sum_over_group(blocks);
}

// Whether the path that enters a segment has come through several supported ones with no break.
// Segments before `first` may not have been parsed yet.
DEVICE bool has_trusted_entry(const Walk &walk, u32 number, u32 first) {
  constexpr u32 WITNESSES = 4;
  constexpr u32 FURTHEST = 64;
  const volatile gpu_segment *segments = walk.segments;
  u32 witnesses = 0;
  ROLLED for (u32 at = number - 1; at && witnesses < WITNESSES && number - at < FURTHEST; at--) {
    if (at == first || segments[at].entry != segments[at - 1].exit) {
      return false;
    }
    witnesses += segments[at].supported;
  }
  return true;
}

// A segment with a break before it is parsed again from its predecessor's exit. A supported one
// waits until it can trust that, or a wrong path would spoil all the rest, with the true one as
// fast behind it. The others do not, since a parse from any bit may fall into step.
KERNEL(GPU_GROUP, 4) settle_kernel(const gpu_walk_launch launch) {
  SHARED bool at_seam;
  Walk walk(launch);
  u32 thread = thread_index();
  u32 number = walk.group() * GPU_GROUP + thread;
  bool exists = number < walk.segment_count;
  volatile gpu_segment *segment = walk.segments + (exists ? number : 0);
  // On the first pass the previous tile's exit may not be written yet.
  bool follows = exists && number && (launch.pass || thread);
  if (launch.pass && !group_any(follows && segment->entry != segment[-1].exit)) {
    return;
  }
  u64 earlier = launch.pass ? blocks_before_tile(walk) : 0;
  u64 stop = walk.limit;
  if (number + 1 < walk.segment_count) {
    stop = segment[1].guess;
  }
  u64 entry = segment->guess;
  bool parses = exists && !launch.pass;
  u64 unbroken = 0;
  u32 inner_breaks = 0;
  for (u32 round = 0;; round++) {
    if (parses) {
      walk.parse(number, entry, stop);
    }
    group_sync();
    entry = follows ? BY_VALUE(segment[-1].exit) : entry;
    bool broken = follows && segment->entry != entry;
    u32 breaks = 0;
    u32 breaks_before = group_rank<0>(broken, breaks);
    if (!thread) {
      at_seam = broken;
    }
    group_sync();
    inner_breaks = breaks - at_seam;
    unbroken = sum_over_group(exists && breaks_before + broken == at_seam ? segment->blocks : 0);
    parses = broken && (!segment->supported ||
                        has_trusted_entry(walk, number, launch.pass ? 0 : number - thread));
    // What follows the field's last block need not settle, and the tracing is faster than parses
    // that do not fall into step.
    bool is_past_end = earlier + unbroken >= walk.blocks;
    bool is_hopeless = launch.pass && inner_breaks > 2 * launch.rounds;
    if (round == launch.rounds || is_hopeless || !group_any(parses && !(is_past_end && thread))) {
      break;
    }
  }
  if (!thread) {
    walk.tiles[walk.group()] = {unbroken, inner_breaks != 0};
  }
}

// One group a field. The first segment starts on a true boundary, so all are true up to the first
// break. It also clears the progress of the launches that follow.
KERNEL(GPU_GROUP, 4) judge_kernel(const gpu_walk_launch launch) {
  Walk walk(launch);
  u64 earlier = 0;
  bool unsettled = false;
  for (u32 first = 0; first * GPU_GROUP < walk.segment_count; first += GPU_GROUP) {
    u32 number = first + thread_index();
    bool exists = number * GPU_GROUP < walk.segment_count;
    u64 total;
    u64 blocks = exists ? walk.tiles[number].blocks : 0;
    u64 before = earlier + group_sum_below(blocks, total);
    if (exists) {
      const gpu_segment *segment = walk.segments + number * GPU_GROUP;
      unsettled |= number && segment->entry != segment[-1].exit && before < walk.blocks;
      unsettled |= walk.tiles[number].broken && before + blocks < walk.blocks;
    }
    earlier += total;
    group_sync();
  }
  unsettled = group_any(unsettled);
  for (u32 word = thread_index(); word < launch.progress_words; word += GPU_GROUP) {
    walk.progress[word] = word == GPU_WALK_UNSETTLED && unsettled;
  }
}
