// The plane code of a 4D block, written by its team.
#pragma once

#include "gpu/kernels/encode/encode_planes.cuh"

DEVICE u64 double_word(u32 word, const DoublingTable &table) {
  u64 high = double_ones(word >> 16, table);
  return double_ones(word, table) | high << (16 + count_ones(word & 0xffff));
}

// Where each plane of a 4D block starts, and how many bits it has verbatim. These lie after the
// planes in the team's memory.
template <class Word>
struct PlaneStarts {
  static constexpr int most = GPU_TEAM_PLANES(Width<Word>::bits);
  u32 *words;

  MEMBER explicit PlaneStarts(const Team<4> &team) : words(&team.word(8 * most)) {}

  MEMBER u32 &count() const { return words[most]; }
  MEMBER void set(u32 plane, u32 bit, u32 known) const { words[plane] = 256 * bit + known; }
  MEMBER u32 bit(u32 plane) const { return words[plane] / 256; }
  MEMBER u32 known(u32 plane) const { return words[plane] % 256; }
};

// The positions of a 4D plane up to its highest one.
DEVICE u32 plane_reach(const u32 *plane) {
  u32 top = 0;
  UNROLLED for (u32 i = 1; i < 8; i++) { top = plane[i] ? i : top; }
  return 32 * top + bit_length(plane[top]);
}

// The length of a plane's code. Advances `known`.
DEVICE u32 measure_plane_4d(const u32 *plane, u32 &known) {
  u32 reach = plane_reach(plane);
  u32 ones = 0;
  UNROLLED for (int i = 0; i < 8; i++) {
    ones += count_ones(plane[i] & ~low_mask(greater((int)known - 32 * i, 0)));
  }
  known = lesser(greater(known, reach), 255U);
  return known + 1 + ones - reach / 256; // the last position's one is implied
}

// Adds a plane's code to a row of zeros, while others add theirs.
DEVICE void add_plane_4d(u32 *row, u32 position, const u32 *plane, u32 known,
                         const DoublingTable &table) {
  u32 reach = plane_reach(plane);
  u32 *to = row + position / 32;
  u32 whole = known / 32;
  u32 words[7];
  UNROLLED for (u32 i = 0; i < 7; i++) { words[i] = plane[i]; }
  UNROLLED for (u32 i = 0; i < 7; i++) {
    u32 word = funnel_left(i ? words[i - 1] : 0, words[i], position);
    if (i < whole) {
      atomic_or(to + i, word);
    }
  }
  u32 last = blend(plane[whole], (u32)(reach > known) << known % 32, low_mask(known % 32));
  atomic_or(to + whole, funnel_left(whole ? plane[whole - 1] : 0, last, position));
  atomic_or(to + whole + 1, funnel_left(last, 0, position));
  position += known + 1;
  reach = known < 255 ? reach : 0;
  ROLLED for (; known < reach; known += 32) {
    u32 word = known / 32;
    u32 positions = funnel_right(plane[word], word < 7 ? plane[word + 1] : 0, known);
    u32 length = lesser(reach - known, 32U) + count_ones(positions);
    u64 code = double_word(positions, table);
    if (known + 32 >= reach) { // the highest one ends in a zero, or is implied if it is the last
      code &= low_mask64(length - 1 - reach / 256);
    }
    to = row + position / 32;
    atomic_or(to, funnel_left(0, (u32)code, position));
    atomic_or(to + 1, funnel_left((u32)code, (u32)(code >> 32), position));
    atomic_or(to + 2, funnel_left((u32)(code >> 32), 0, position));
    position += length;
  }
}

// Puts the block's highest `Planes` in the team's memory.
template <int Planes, class Word>
DEVICE void lay_out_planes(const Word (&coefficients)[32], const Team<4> &team) {
  group_sync();
  UNROLLED for (int part = 0; 32 * part < Planes; part++) {
    u32 words[32];
    UNROLLED for (int i = 0; i < 32; i++) { words[i] = word_part(coefficients[i], part); }
    transpose_words(words);
    UNROLLED for (int i = 0; i < lesser(Planes, 32); i++) {
      team.word(8 * (32 * part + i) + team.member) = words[31 - i];
    }
  }
  group_sync();
}

// The team lays planes out in its memory, its first member finds where each one's code starts, and
// all write some. The writer holds the block's header.
template <class Word>
DEVICE void encode_planes(Writer &out, Word (&coefficients)[32], int planes,
                          const DoublingTable &table, const Team<4> &team) {
  constexpr int at_once = PlaneStarts<Word>::most;
  constexpr bool in_turns = at_once < Width<Word>::bits;
  PlaneStarts<Word> starts(team);
  u32 *row = shared_words(out.row);
  u32 position = out.position();
  u32 known = 0;
  bool begins = true;
  ROLLED do {
    lay_out_planes<at_once>(coefficients, team);
    if (team.member == 0) {
      if (begins) {
        row[0] = funnel_right(out.recent, 0, out.countdown);
      }
      int plane = 0;
      ROLLED for (; plane < (in_turns ? lesser(planes, at_once) : planes) && position < out.budget;
                  plane++) {
        starts.set(plane, position, known);
        position += measure_plane_4d(&team.word(8 * plane), known);
      }
      starts.count() = plane;
    } else if (begins) {
      u32 most = lesser(out.budget, position + 255 + 256 * planes) / 32;
      IN_FOURS for (u32 word = team.member; word <= most; word += team.size - 1) { row[word] = 0; }
    }
    group_sync();
    // The vote also brings the lanes back together.
    ROLLED for (u32 plane = team.member; squad_vote(plane < starts.count()); plane += team.size) {
      if (plane < starts.count()) {
        add_plane_4d(row, starts.bit(plane), &team.word(8 * plane), starts.known(plane), table);
      }
    }
    UNROLLED for (int i = 0; i < 32; i++) { coefficients[i] <<= at_once % Width<Word>::bits; }
    planes -= at_once;
    begins = false;
  }
  while (in_turns && group_any(team.member == 0 && planes > 0 && position < out.budget))
    ;
  group_sync();
  if (team.member == 0) {
    out.move_to(position);
  }
}
