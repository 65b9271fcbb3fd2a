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

// The first member finds where the planes start, and then all read some. Only its reader ends
// after the block.
template <class Word, class In>
DEVICE void decode_planes(In &in, Word (&coefficients)[32], int planes, const SqueezingTable &table,
                          const Team<4> &team) {
  u32 &count = team.word(8 * Width<Word>::bits);
  group_sync();
  if (team.member == 0) {
    int plane = 0;
    ROLLED for (u32 known = 0; plane < planes && in.has_bits(); plane++) {
      team.word(8 * plane) = in.position;
      team.word(8 * plane + 1) = known;
      skip_plane(in, known, 256, table);
    }
    count = plane;
  }
  group_sync();
  ROLLED for (u32 plane = team.member; plane < Width<Word>::bits; plane += team.size) {
    u32 *words = &team.word(8 * plane);
    In from = {words[0], in.end};
    u32 known = words[1];
    if (plane < count) {
      read_plane_4d(from, words, known, table);
    } else {
      UNROLLED for (u32 i = 0; i < 8; i++) { words[i] = 0; }
    }
  }
  group_sync();
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 words[32];
    UNROLLED for (int i = 0; i < 32; i++) {
      words[31 - i] = team.word(8 * (32 * part + i) + team.member);
    }
    transpose_words(words);
    add_part(coefficients, words, part);
  }
}
