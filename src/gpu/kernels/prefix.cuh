// Sums over the threads of a squad or group, and over the tiles of a launch.
#pragma once

#include "gpu/kernels/bits.cuh"

DEVICE u32 squad_lane() { return thread_index() % GPU_SQUAD; }

DEVICE u64 squad_read(u64 word, u32 lane) {
  return join(squad_read((u32)word, lane), squad_read((u32)(word >> 32), lane));
}

// The sum over this lane and those below it.
template <class T>
DEVICE T squad_running_sum(T term) {
  UNROLLED for (u32 distance = 1; distance < GPU_SQUAD; distance *= 2) {
    T below = squad_read(term, (squad_lane() - distance) % GPU_SQUAD);
    term += squad_lane() >= distance ? below : 0;
  }
  return term;
}

template <class T>
DEVICE T squad_sum(T term) {
  UNROLLED for (u32 distance = 1; distance < GPU_SQUAD; distance *= 2) {
    term += squad_read(term, squad_lane() ^ distance);
  }
  return term;
}

// The sum over the threads below this one. A barrier must part one call from the next.
template <class T>
DEVICE T group_sum_below(T term, T &total) {
  SHARED T squad_totals[GPU_GROUP_4D / GPU_SQUAD];
  u32 squad = thread_index() / GPU_SQUAD;
  T running = squad_running_sum(term);
  if (squad_lane() == GPU_SQUAD - 1) {
    squad_totals[squad] = running;
  }
  group_sync();
  T below = running - term;
  total = 0;
  ROLLED for (u32 i = 0; i < group_size() / GPU_SQUAD; i++) {
    below += i < squad ? squad_totals[i] : 0;
    total += squad_totals[i];
  }
  return below;
}

// Numbers tiles in the order that they start, so that a tile only ever waits for running ones.
// The number stays in shared memory, where it costs no register. Without `progress` it is the
// group's.
DEVICE const volatile u32 &claim_tile(u64 *progress) {
  SHARED u32 claimed;
  if (thread_index() == 0) {
    claimed = progress ? (u32)atomic_add(progress, 1) : group_index();
  }
  group_sync();
  return claimed;
}

// Where a tile's output starts: `origin`, which only tile 0 needs to know, plus the lengths of the
// tiles before it. Each tile posts its length at once and its end when known, so a look back stops
// at the nearest posted end (Merrill and Garland's decoupled look-back).
DEVICE u64 find_tile_start(volatile u64 *posts, u32 tile, u64 length, u64 origin) {
  constexpr u64 LENGTH = (u64)1 << 62;
  constexpr u64 END = (u64)1 << 63;
  SHARED u64 found;
  if (thread_index() < GPU_SQUAD) {
    u64 start = tile ? 0 : origin;
    if (thread_index() == 0 && tile) {
      posts[tile] = LENGTH | length;
    }
    for (u32 behind = tile; behind;) {
      u64 post = squad_lane() < behind ? 0 : END;
      while (!post) {
        post = posts[behind - 1 - squad_lane()];
      }
      u32 ends = squad_vote(post & END);
      start += squad_sum(squad_lane() <= trailing_zeros(ends) ? post % LENGTH : 0);
      behind = ends ? 0 : behind - GPU_SQUAD;
    }
    if (thread_index() == 0) {
      posts[tile] = END | (start + length);
      found = start;
    }
  }
  group_sync();
  return found;
}
