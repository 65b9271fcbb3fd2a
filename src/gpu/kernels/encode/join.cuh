// Joins rows of different lengths end to end, in the memory that they occupy. Each thread picks up
// its row, or its part of a team's, and puts it down shifted once all have done so.
#pragma once

#include "gpu/kernels/common/team.cuh"

template <class Word, int Dims>
struct CarriedRow {
  static constexpr u32 capacity = GPU_CARRIED_WORDS(Width<Word>::bits, Dims);
  static constexpr u32 between_exits = 8;
  u32 first;  // word of the row
  u32 length; // of the whole row
  u32 before; // the word before the first
  u32 ending; // the row's last 32 bits
  u32 words[capacity];

  // Whatever follows the row is picked up too, which takes fewer instructions than stopping. The
  // plan leaves room for that after the last row.
  MEMBER CarriedRow(const u32 *row, u32 bits, const Team<Dims> &team)
      : first(team.member * capacity), length(bits), before(first ? row[first - 1] : 0),
        ending(funnel_right(length < 32 ? 0 : row[length / 32 - 1], row[length / 32], length)) {
    UNROLLED for (u32 i = 0; i < capacity; i++) { words[i] = row[first + i]; }
  }

  // A word is stored by the row that completes it. After a barrier, rows that end within it add
  // their bits. The caller's barrier must follow.
  MEMBER void put_down(u32 *joined, u32 offset, u32 total, const Team<Dims> &team) const {
    u32 *to = joined + offset / 32 + first;
    u32 end = offset + length;
    ZEST_ASSERT(length <= 32 * capacity * team.size && end <= total);
    int count = (int)(end / 32 - offset / 32 - first);
    UNROLLED for (int i = 0; i < (int)capacity; i++) {
      if (i % between_exits == 0 && i >= count) {
        break;
      }
      u32 word = funnel_left(i ? words[i - 1] : before, words[i], offset);
      if (i < count) {
        to[i] = word;
      }
    }
    if (thread_index() == 0) {
      joined[total / 32] = 0;
    }
    group_sync();
    if (team.member == 0 && length) {
      atomic_or(joined + end / 32, funnel_left(ending, 0, end));
    }
  }
};
