// The threads that hold one block between them. Up to 3D that is a single thread. In 4D each of
// eight members holds 32 values, and every call here is a barrier for the whole group.
#pragma once

#include <type_traits>

#include "gpu/kernels/common/bits.cuh"

template <int Dims>
struct Team {
  static constexpr int values = 1 << 2 * Dims;
  static constexpr u32 size = 1;
  static constexpr u32 member = 0;
  u32 seat = thread_index();

  MEMBER Team(const gpu_tile & /*tile*/, u32 * /*memory*/) {}

  // Whether to enter a branch that holds calls to the team.
  MEMBER bool must_follow(bool wanted) const { return wanted; }
  MEMBER void sync() const {}
  MEMBER u32 from_first(u32 own) const { return own; }

  template <class T, class Combine>
  MEMBER T reduce(T own, Combine /*combine*/) const {
    return own;
  }
};

template <>
struct Team<4> {
  static constexpr int values = 256 / GPU_TEAM_4D;
  static constexpr u32 size = GPU_TEAM_4D;
  u32 member;
  u32 seat;
  u32 *memory;

  // Neighbouring lanes are the same member of different teams, so they run the same code. Groups
  // differ in which squad has the first members, whose longer work would else fall on one
  // scheduler.
  MEMBER Team(const gpu_tile &tile, u32 *shared)
      : member(((thread_index() >> trailing_zeros(tile.seats)) +
                group_index() * (GPU_SQUAD >> trailing_zeros(tile.seats))) %
               GPU_TEAM_4D),
        seat(thread_index() & (tile.seats - 1)), memory(shared + seat * tile.team_pitch) {}

  MEMBER bool must_follow(bool wanted) const { return group_any(wanted); }
  MEMBER void sync() const { group_sync(); }
  MEMBER u32 &word(u32 index) const { return memory[index]; }

  // What the first member passes.
  MEMBER u32 from_first(u32 own) const {
    group_sync();
    if (member == 0) {
      word(0) = own;
    }
    group_sync();
    return word(0);
  }

  // Value i goes to place from(i) of the block, and is replaced by what is at place to(i). It moves
  // in pieces that the team's memory holds.
  template <class Word, class From, class To>
  MEMBER void exchange(Word (&held)[values], From from, To to) const {
    constexpr u32 bits = GPU_TEAM_PLANES(Width<Word>::bits);
    using Piece = std::conditional_t<bits == 16, u16, Word>;
    UNROLLED for (u32 shift = 0; shift < Width<Word>::bits; shift += bits) {
      Word others = ~((Word)(Piece) ~(Word)0 << shift);
      group_sync();
      UNROLLED for (int i = 0; i < values; i++) {
        ((Piece *)memory)[from(i)] = (Piece)(held[i] >> shift);
      }
      group_sync();
      UNROLLED for (int i = 0; i < values; i++) {
        held[i] = (held[i] & others) | (Word)((const Piece *)memory)[to(i)] << shift;
      }
    }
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

// Combines 0 with what the later members of the team pass.
template <int Dims, class Combine>
DEVICE int from_later_members(const Team<Dims> &team, int own, Combine combine) {
  int later = 0;
  if constexpr (Dims == 4) {
    team.sync();
    team.word(team.member) = own;
    team.sync();
    UNROLLED for (u32 member = 1; member < team.size; member++) {
      later = combine(later, member > team.member ? (int)team.word(member) : 0);
    }
  }
  return later;
}

// The address of the rows, which follow the teams' memory. The whole squad calls this.
template <int Dims>
DEVICE u32 tile_rows(const gpu_tile &tile) {
  return shared_address(group_memory()) + (Dims == 4 ? 4 * tile.seats * tile.team_pitch : 0);
}

template <int Dims>
DEVICE u32 own_row(const gpu_tile &tile, const Team<Dims> &team) {
  return tile_rows<Dims>(tile) + 4 * team.seat * tile.pitch;
}
