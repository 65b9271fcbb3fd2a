// The plane code, from a row of shared memory to coefficients: one form for each block size.
#pragma once

#include "codec/transform.h"
#include "gpu/kernels/parse.cuh"
#include "gpu/kernels/team.cuh"

// Reads a private row, which holds zeros from `end` on. `position` may overshoot.
struct Reader {
  const u32 *row;
  u32 position;
  u32 end;

  MEMBER bool has_bits() const { return position < end; }

  MEMBER u32 peek() const {
    return funnel_right(row[position / 32], row[position / 32 + 1], position);
  }

  MEMBER u64 peek64() const {
    const u32 *at = row + position / 32;
    return join(funnel_right(at[0], at[1], position), funnel_right(at[1], at[2], position));
  }
};

template <class Word, int Values>
DEVICE void add_part(Word (&coefficients)[Values], const u32 (&bits)[Values], int part) {
  UNROLLED for (int i = 0; i < Values; i++) {
    coefficients[i] = (part ? coefficients[i] : 0) | placed_as_part<Word>(bits[i], part);
  }
}

// Four planes of a 1D block, in the top halves of a word's bytes. A one marks the end of the
// window, so the table deals with the end of the budget and there is no branch.
DEVICE u32 read_planes_1d(Reader &in, u32 &entry, int planes, const PlaneTable &table) {
  u32 marker = 1U << lesser(in.end - in.position, 28U);
  u32 window = (in.peek() & (marker - 1)) | marker;
  u32 steps[4];
  UNROLLED for (int i = 0; i < 4; i++) {
    u32 offset = (entry & PlaneTable::KNOWN) + 4 * lesser(window, (window & 0x7f) | 0x80);
    steps[i] = entry = *(const u32 *)((const char *)table.entries + offset);
    window = funnel_right(window, 0, entry);
  }
  if (planes < 4) {
    UNROLLED for (int i = 1; i < 4; i++) { steps[i] &= i < planes ? ~0U : 0; }
  }
  in.position += (steps[0] + steps[1] + steps[2] + steps[3]) & PlaneTable::LENGTH;
  u32 upper = blend(steps[0], steps[1] >> 1, PlaneTable::PLANE);
  u32 lower = blend(steps[2], steps[3] >> 1, PlaneTable::PLANE);
  return blend(upper, lower >> 2, 0xc0c0c0c0) & 0xf0f0f0f0;
}

// 1D: eight planes gather in the four bytes of a word, which are then shifted into the
// coefficients.
template <class Word>
DEVICE void decode_planes(Reader &in, Word (&coefficients)[4], int planes, const PlaneTable &table,
                          const Team<1> & /*team*/) {
  u32 entry = 0;
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 bits[4] = {};
    u32 missing = 32;
    ROLLED for (; missing && planes > 0 && in.has_bits(); missing -= 8, planes -= 8) {
      u32 bytes = read_planes_1d(in, entry, planes, table);
      if (planes > 4 && in.has_bits()) {
        bytes |= read_planes_1d(in, entry, planes - 4, table) >> 4;
      }
      UNROLLED for (int i = 0; i < 4; i++) {
        bits[i] = permute_bytes(bits[i], bytes, byte_selector(4 + i, 0, 1, 2));
      }
    }
    UNROLLED for (int i = 0; i < 4; i++) { bits[i] = funnel_left(0, bits[i], missing); }
    add_part(coefficients, bits, part);
  }
}

// A 2D plane's whole code fits one window, so a search that outlasts 30 bits has reached the end.
DEVICE u32 read_plane_2d(Reader &in, u32 &known, const SqueezingTable &table) {
  u32 window = in.peek();
  u32 plane = window & low_mask(known);
  window >>= known;
  in.position += known + 1;
  if (window & 1) {
    Search search =
        search_window(window >> 1, lesser(in.end - in.position, 30U), 15 - known, table);
    plane |= search.found << known;
    known += search.span;
    in.position += search.length;
  }
  return plane;
}

template <class Word>
DEVICE void decode_planes(Reader &in, Word (&coefficients)[16], int planes,
                          const SqueezingTable &table, const Team<2> & /*team*/) {
  u32 known = 0;
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 bits[16] = {};
    ROLLED for (u32 half = 0; half < 2 && planes > 0 && in.has_bits(); half++) {
      u32 words[8] = {};
      ROLLED for (u32 weight = 1; weight && planes > 0 && in.has_bits(); weight <<= 16) {
        UNROLLED for (int i = 0; i < 8; i++) {
          if (!i || (planes > i && in.has_bits())) {
            words[7 - i] += read_plane_2d(in, known, table) * weight;
          }
        }
        planes -= 8;
      }
      transpose_bytes(words);
      UNROLLED for (u32 i = 0; i < 16; i++) {
        u32 insert = half ? byte_selector(6 + i / 8, 4 + i / 8, 2, 3)
                          : byte_selector(0, 1, 6 + i / 8, 4 + i / 8);
        bits[i] = permute_bytes(bits[i], words[i % 8], insert);
      }
    }
    add_part(coefficients, bits, part);
  }
}

DEVICE u64 read_plane_3d(Reader &in, u32 &known, const SqueezingTable &table) {
  u64 plane = in.peek64();
  in.position += known + 1;
  if (known < 63) {
    u64 flag = (u64)1 << known;
    bool more = plane & flag;
    plane &= flag - 1;
    if (more) {
      auto add = [&](u32 found, u32 first) { plane |= (u64)found << first; };
      read_search(in, known, 64, table, add);
    }
  }
  return plane;
}

// Eight planes, as one byte of each coefficient. The exclusive or of negabinary is applied here,
// where it costs least.
DEVICE void read_byte_3d(Reader &in, u32 (&bytes)[16], int planes, u32 &known,
                         const SqueezingTable &table) {
  UNROLLED for (int i = 0; i < 8; i++) {
    u64 plane = !i || (planes > i && in.has_bits()) ? read_plane_3d(in, known, table) : 0;
    plane = i % 2 ? plane : ~plane;
    bytes[7 - i] = (u32)plane;
    bytes[15 - i] = (u32)(plane >> 32);
  }
  transpose_bytes(bytes);
}

template <int Byte>
DEVICE void keep_byte(u32 (&bits)[64], const u32 (&bytes)[16]) {
  UNROLLED for (int i = 0; i < 16; i++) { bits[i % 8 + 8 * Byte + i / 8 * 32] = bytes[i]; }
}

// 3D: the bytes are put together only at the end, so that no more than 64 registers ever hold them.
template <class Word>
DEVICE void decode_planes(Reader &in, Word (&coefficients)[64], int planes,
                          const SqueezingTable &table, const Team<3> & /*team*/) {
  constexpr u32 zero = (u32)ZEST_NEGABINARY_MASK;
  u32 known = 0;
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 bits[64];
    UNROLLED for (int i = 0; i < 64; i++) { bits[i] = zero; }
    if (!part || (planes > 0 && in.has_bits())) {
      ROLLED for (u32 byte = 3; planes > 0 && in.has_bits(); byte--) {
        u32 bytes[16];
        read_byte_3d(in, bytes, planes, known, table);
        planes -= 8;
        if (byte == 0) {
          keep_byte<0>(bits, bytes);
          break;
        }
        if (byte == 3) {
          keep_byte<3>(bits, bytes);
        } else if (byte == 2) {
          keep_byte<2>(bits, bytes);
        } else {
          keep_byte<1>(bits, bytes);
        }
      }
      swap_corners<16, 64>(bits);
      swap_corners<8, 64>(bits);
    }
    add_part(coefficients, bits, part);
  }
  UNROLLED for (int i = 0; i < 64; i++) { coefficients[i] ^= (Word)ZEST_NEGABINARY_MASK; }
}

// The plane is the eight words of the team's memory from `first`, which are zero.
DEVICE void read_plane_4d(Reader &in, const Team<4> &team, u32 first, u32 &known,
                          const SqueezingTable &table) {
  ROLLED for (u32 i = 0; i < known / 32; i++, in.position += 32) {
    team.word(first + i) = in.peek();
  }
  u32 window = in.peek();
  team.word(first + known / 32) = window & low_mask(known % 32);
  in.position += known % 32 + 1;
  if (window >> known % 32 & 1) {
    auto add = [&](u32 found, u32 position) {
      team.word(first + position / 32) |= funnel_left(0, found, position);
      if (u32 spill = funnel_left(found, 0, position)) {
        team.word(first + position / 32 + 1) = spill;
      }
    };
    read_search(in, known, 256, table, add);
  }
}

// 4D: only the first member's reader counts.
template <class Word>
DEVICE void decode_planes(Reader &in, Word (&coefficients)[32], int planes,
                          const SqueezingTable &table, const Team<4> &team) {
  group_sync();
  UNROLLED for (u32 plane = 0; plane < Width<Word>::bits; plane++) {
    team.word(8 * plane + team.member) = 0;
  }
  group_sync();
  if (team.member == 0) {
    u32 known = 0;
    ROLLED for (int plane = 0; plane < planes && in.has_bits(); plane++) {
      read_plane_4d(in, team, 8 * plane, known, table);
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
