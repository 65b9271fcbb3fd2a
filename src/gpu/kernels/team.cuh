// The threads that hold one block between them. Up to 3D that is a single thread. In 4D each of
// eight members holds 32 values, and every call here is a barrier for the whole group.
#pragma once

#include "gpu/kernels/bits.cuh"

template <int Dims>
struct Team {
  static constexpr int values = 1 << 2 * Dims;
  static constexpr u32 member = 0;
  u32 seat = thread_index();

  MEMBER Team(const gpu_tile & /*tile*/, u32 * /*memory*/) {}

  // Whether to enter a branch that holds calls to the team.
  MEMBER bool must_follow(bool wanted) const { return wanted; }

  template <class T, class Combine>
  MEMBER T reduce(T own, Combine /*combine*/) const {
    return own;
  }
};

template <>
struct Team<4> {
  static constexpr int values = 256 / GPU_TEAM_4D;
  u32 seats;
  u32 member;
  u32 seat;
  u32 *memory;

  // `shared` has room for a block at each seat. Seats are interleaved, so whichever words the lanes
  // of a squad touch, they fall in different banks.
  MEMBER Team(const gpu_tile &tile, u32 *shared)
      : seats(tile.seats), member(thread_index() >> trailing_zeros(tile.seats)),
        seat(thread_index() & (tile.seats - 1)), memory(shared + seat) {}

  MEMBER bool must_follow(bool wanted) const { return group_any(wanted); }

  MEMBER u32 &word(u32 index) const { return memory[index * seats]; }

  template <class Word>
  MEMBER void set(u32 place, Word value) const {
    UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
      word(256 * part + place) = word_part(value, part);
    }
  }

  template <class Word>
  MEMBER Word get(u32 place) const {
    Word value = 0;
    UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
      value |= placed_as_part<Word>(word(256 * part + place), part);
    }
    return value;
  }

  // Value i goes to place from(i) of the block, and is replaced by what is at place to(i).
  template <class Word, class From, class To>
  MEMBER void exchange(Word (&held)[values], From from, To to) const {
    group_sync();
    UNROLLED for (int i = 0; i < values; i++) { set(from(i), held[i]); }
    group_sync();
    UNROLLED for (int i = 0; i < values; i++) { held[i] = get<Word>(to(i)); }
  }

  template <class T, class Combine>
  MEMBER T reduce(T own, Combine combine) const {
    group_sync();
    word(2 * member) = (u32)own;
    word(2 * member + 1) = (u32)((u64)own >> 32);
    group_sync();
    T all = (T)join(word(0), word(1));
    UNROLLED for (u32 i = 1; i < GPU_TEAM_4D; i++) {
      all = combine(all, (T)join(word(2 * i), word(2 * i + 1)));
    }
    return all;
  }
};

template <int Dims, class T>
DEVICE T team_or(const Team<Dims> &team, T own) {
  return team.reduce(own, [](T a, T b) { return a | b; });
}

template <int Dims, class T>
DEVICE T team_sum(const Team<Dims> &team, T own) {
  return team.reduce(own, [](T a, T b) { return a + b; });
}

template <int Dims, class T>
DEVICE T team_max(const Team<Dims> &team, T own) {
  return team.reduce(own, [](T a, T b) { return greater(a, b); });
}

// The words of shared memory that come before the rows.
template <class Word, int Dims>
DEVICE u32 team_words(const gpu_tile &tile) {
  return Dims == 4 ? tile.seats * 256 * (sizeof(Word) / 4) : 0;
}
