// The plane code of a 4D block, read by its team.
#pragma once

#include "gpu/kernels/decode/decode_planes.cuh"

// The plane is eight words.
template <class In>
DEVICE void read_plane_4d(In in, u32 *plane, u32 known, const SqueezingTable &table) {
  u32 whole = known / 32;
  const u32 *from = in.words();
  u32 fetched[8];
  UNROLLED for (u32 i = 0; i < 8; i++) { fetched[i] = from[i]; }
  u32 window = in.seen(funnel_right(from[whole], from[whole + 1], in.position), 32 * whole);
  UNROLLED for (u32 i = 0; i < 8; i++) {
    plane[i] = i < whole
                   ? in.seen(funnel_right(fetched[i], fetched[(i + 1) % 8], in.position), 32 * i)
                   : 0;
  }
  plane[whole] = window & low_mask(known % 32);
  in.position += known + 1;
  if (window >> known % 32 & 1) {
    read_search<true>(in, known, 256, table, [&](u32 found, u32 position) {
      plane[position / 32] |= funnel_left(0, found, position);
      if (position < 224) {
        plane[position / 32 + 1] |= funnel_left(found, 0, position);
      }
    });
  }
}

// Reads as many planes as the team's memory holds, into the highest bits. The first member finds
// where they start, and then all read some. Only its reader and its `known` move on.
template <int Planes, class Word, class In>
DEVICE void decode_some_planes(In &in, u32 &known, Word (&coefficients)[32], int planes,
                               const SqueezingTable &table, const Team<4> &team) {
  u32 &count = team.word(8 * Planes);
  group_sync();
  if (team.member == 0) {
    int plane = 0;
    ROLLED for (; plane < planes && in.has_bits(); plane++) {
      team.word(8 * plane) = in.position;
      team.word(8 * plane + 1) = known;
      skip_plane(in, known, 256, table);
    }
    count = plane;
  }
  group_sync();
  ROLLED for (u32 plane = team.member; plane < Planes; plane += team.size) {
    u32 *words = &team.word(8 * plane);
    In from = {words[0], in.end};
    u32 verbatim = words[1];
    if (plane < count) {
      read_plane_4d(from, words, verbatim, table);
    } else {
      UNROLLED for (u32 i = 0; i < 8; i++) { words[i] = 0; }
    }
  }
  group_sync();
  UNROLLED for (int part = 0; 32 * part < Planes; part++) {
    u32 words[32] = {};
    UNROLLED for (int i = 0; i < lesser(Planes, 32); i++) {
      words[31 - i] = team.word(8 * (32 * part + i) + team.member);
    }
    transpose_words(words);
    add_part(coefficients, words, part);
  }
}

template <class Word, class In>
DEVICE void decode_planes(In &in, Word (&coefficients)[32], int planes, const SqueezingTable &table,
                          const Team<4> &team) {
  constexpr int at_once = GPU_TEAM_PLANES(Width<Word>::bits);
  u32 known = 0;
  if constexpr (at_once == Width<Word>::bits) {
    decode_some_planes<at_once>(in, known, coefficients, planes, table, team);
  } else {
    UNROLLED for (int i = 0; i < 32; i++) { coefficients[i] = 0; }
    int done = 0;
    ROLLED do {
      Word found[32];
      decode_some_planes<at_once>(in, known, found, lesser(planes - done, at_once), table, team);
      UNROLLED for (int i = 0; i < 32; i++) { coefficients[i] |= found[i] >> done; }
      done += at_once;
    }
    while (group_any(team.member == 0 && done < planes && in.has_bits()))
      ;
  }
}
