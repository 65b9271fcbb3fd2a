// Sums over the threads of a squad or group, and over the tiles of a launch.
#pragma once

#include "gpu/kernels/common/bits.cuh"

DEVICE u32 squad_lane() { return thread_index() % GPU_SQUAD; }

DEVICE u64 squad_read(u64 word, u32 lane) {
  return join(squad_read((u32)word, lane), squad_read((u32)(word >> 32), lane));
}

// The sum over this lane and those below it.
DEVICE u32 squad_running_sum(u32 term) {
  UNROLLED for (u32 distance = 1; distance < GPU_SQUAD; distance *= 2) {
    term = squad_add_below(term, distance);
  }
  return term;
}

DEVICE u64 squad_running_sum(u64 term) {
  UNROLLED for (u32 distance = 1; distance < GPU_SQUAD; distance *= 2) {
    u64 below = squad_read(term, (squad_lane() - distance) % GPU_SQUAD);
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
template <u32 MostThreads = GPU_LARGE_GROUP, class T>
DEVICE T group_sum_below(T term, T &total) {
  constexpr u32 squads = MostThreads / GPU_SQUAD;
  SHARED struct alignas(16) { T totals[squads]; } of;
  u32 squad = thread_index() / GPU_SQUAD;
  T running = squad_running_sum(term);
  if (squad_lane() == GPU_SQUAD - 1) {
    of.totals[squad] = running;
  }
  group_sync();
  u32 present = group_size() / GPU_SQUAD;
  T below = running - term;
  total = 0;
  UNROLLED for (u32 i = 0; i < squads; i++) {
    T part = of.totals[i];
    below += i < squad ? part : 0;
    total += i < present ? part : 0;
  }
  return below;
}

// Numbers tiles in the order that they start, so that a tile only ever waits for running ones.
DEVICE u32 claim_tile(u64 *progress) {
  SHARED u32 claimed;
  if (thread_index() == 0) {
    claimed = (u32)atomic_add(progress, 1);
  }
  group_sync();
  return claimed;
}

// Each tile posts its length as soon as it can and its end when known, so a look back stops at the
// nearest posted end (Merrill and Garland's decoupled look-back).
constexpr u64 POSTED_LENGTH = (u64)1 << 62;
constexpr u64 POSTED_END = (u64)1 << 63;

DEVICE void post_length(volatile u64 *posts, u32 tile, u64 length) {
  if (thread_index() == 0 && tile) {
    posts[tile] = POSTED_LENGTH | length;
  }
}

// Where a tile's output starts: `origin`, which only tile 0 needs to know, plus the lengths of the
// tiles before it. Hundreds of tiles run at once, so each lane fetches several posts at a time.
DEVICE u64 find_tile_start(volatile u64 *posts, u32 tile, u64 length, u64 origin) {
  constexpr u32 AT_ONCE = 4;
  SHARED u64 found;
  if (thread_index() < GPU_SQUAD) {
    u64 own = tile || thread_index() ? 0 : origin;
    for (u32 behind = tile; behind;) {
      u64 fetched[AT_ONCE];
      UNROLLED for (u32 i = 0; i < AT_ONCE; i++) {
        u32 distance = i * GPU_SQUAD + squad_lane();
        fetched[i] = distance < behind ? (u64)posts[behind - 1 - distance] : POSTED_END;
      }
      UNROLLED for (u32 i = 0; i < AT_ONCE && behind; i++) {
        while (!fetched[i]) {
          fetched[i] = posts[behind - 1 - squad_lane()];
        }
        u32 ends = squad_vote(fetched[i] & POSTED_END);
        own += squad_lane() <= trailing_zeros(ends) ? fetched[i] % POSTED_LENGTH : 0;
        behind = ends ? 0 : behind - GPU_SQUAD;
      }
    }
    u64 start = squad_sum(own);
    if (thread_index() == 0) {
      posts[tile] = POSTED_END | (start + length);
      found = start;
    }
  }
  group_sync();
  return found;
}
