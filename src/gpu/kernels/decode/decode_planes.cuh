// The plane code, from a row of shared memory to coefficients: one form each for 1D to 3D.
#pragma once

#include "codec/transform.h"
#include "gpu/kernels/common/team.cuh"
#include "gpu/kernels/decode/parse.cuh"

template <class Word, int Values>
DEVICE void add_part(Word (&coefficients)[Values], const u32 (&bits)[Values], int part) {
  UNROLLED for (int i = 0; i < Values; i++) {
    coefficients[i] = (part ? coefficients[i] : 0) | placed_as_part<Word>(bits[i], part);
  }
}

// Four planes of a 1D block, in the upper four nibbles of a word. A one marks the end of the
// window, so the table deals with the end of the budget and there is no branch.
template <class In>
DEVICE u32 read_planes_1d(In &in, u32 (&steps)[4], const PlaneTable &table) {
  u32 marker = 1U << lesser(in.end - in.position, 28U);
  u32 window = (in.peek() & (marker - 1)) | marker;
  u32 gathered = 0;
  UNROLLED for (int i = 0; i < 4; i++) {
    u32 offset =
        (steps[(i + 3) % 4] & PlaneTable::KNOWN) + 4 * lesser(window, blend(window, 0x80, 0x7f));
    steps[i] = *(const u32 *)((const char *)table.entries + offset);
    window = funnel_right(window, 0, steps[i]);
    gathered = 2 * gathered + steps[i];
  }
  in.position += (steps[0] + steps[1] + steps[2] + steps[3]) & PlaneTable::LENGTH;
  return gathered;
}

// 1D: eight planes make a byte of each coefficient. Up to three too many are read, and taken back.
template <class Word, class In>
DEVICE void decode_planes(In &in, Word (&coefficients)[4], int planes, const PlaneTable &table,
                          const Team<1> & /*team*/) {
  Word coded = top_bits<Word>(planes);
  u32 steps[4] = {};
  auto read_four = [&] {
    planes -= 4;
    return read_planes_1d(in, steps, table);
  };
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 bits[4] = {};
    UNROLLED for (u32 byte = 0; byte < 4; byte++) {
      if (planes <= 0 || !in.has_bits()) {
        break;
      }
      u32 upper = read_four();
      u32 lower = planes > 0 && in.has_bits() ? read_four() : 0;
      u32 pairs[2] = {blend(upper << 4, lower, 0xf0f0f0f0), blend(upper, lower >> 4, 0xf0f0f0f0)};
      UNROLLED for (u32 i = 0; i < 4; i++) {
        u32 from = 6 + i / 2;
        bits[i] = permute_bytes(bits[i], pairs[i % 2],
                                byte_selector(byte == 3 ? from : 0, byte == 2 ? from : 1,
                                              byte == 1 ? from : 2, byte == 0 ? from : 3));
      }
    }
    add_part(coefficients, bits, part);
  }
  u32 excess = 0;
  UNROLLED for (int i = 0; i < 4; i++) {
    coefficients[i] &= coded;
    excess += i && planes <= i - 4 ? steps[i] : 0;
  }
  in.position -= excess & PlaneTable::LENGTH;
}

// A 2D plane's whole code fits one window. A search that finds no stop in it has reached the end of
// the budget or of the block, and is given a one there.
template <class In>
DEVICE u32 read_plane_2d(In &in, u32 &known, const SqueezingTable &table) {
  u32 bits = in.peek();
  u32 flagged = bits >> known;
  Window window(opaque(flagged >> 1));
  u32 last = funnel_left(0, 3, lesser(in.end - in.position, 31U) - known - 1);
  u32 pairs = window.stops ? window.pairs : window.pairs | last;
  u32 plane = bits + ((squeeze(pairs * opaque(flagged & 1), table) - flagged) << known);
  plane = lesser(plane, blend(plane, 0x8000, 0x7fff));
  u32 found = plane >> known;
  u32 reach = known + bit_length(found);
  known = lesser(reach, 15U);
  in.position += 2 * known - reach + count_ones(found) + 1; // the last position's one is implied
  return plane;
}

template <class Word, class In>
DEVICE void decode_planes(In &in, Word (&coefficients)[16], int planes, const SqueezingTable &table,
                          const Team<2> & /*team*/) {
  u32 known = 0;
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 bits[16] = {};
    ROLLED for (u32 half = 0; half < 2 && planes > 0 && in.has_bits(); half++) {
      u32 words[8] = {};
      ROLLED for (u32 weight = 1; weight && planes > 0 && in.has_bits(); weight <<= 16) {
        UNROLLED for (int i = 0; i < 8; i++) {
          if (i && (planes <= i || !in.has_bits())) {
            break;
          }
          words[7 - i] += read_plane_2d(in, known, table) * weight;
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

template <class In>
DEVICE u64 read_plane_3d(In &in, u32 &known, const SqueezingTable &table) {
  u64 plane = in.peek64();
  in.position += known + 1;
  if (known < 63) {
    bool more = opaque((u32)(plane >> known) & 1);
    plane &= ~opaque(~(u64)0 << known);
    if (more) {
      auto add = [&](u32 found, u32 first) { plane |= (u64)found << first; };
      read_search<true>(in, known, 64, table, add);
    }
  }
  return plane;
}

// Eight planes, as one byte of each coefficient. The exclusive or of negabinary is applied here,
// where it costs least. Unrolling by `Step` trades moves against the instruction cache.
template <int Step, class In>
DEVICE void read_byte_3d(In &in, u32 (&bytes)[16], int &done, int planes, u32 &known,
                         const SqueezingTable &table) {
  UNROLLED for (int i = 0; i < 16; i++) { bytes[i] = 0; }
  ROLLED do {
    UNROLLED for (int i = 15; i >= 0; i--) {
      bytes[i] = i % 8 < Step ? opaque(0U) : bytes[i - Step];
    }
    UNROLLED for (int i = 0; i < Step; i++) {
      if (planes - done <= i || !in.has_bits()) {
        break;
      }
      u64 plane = read_plane_3d(in, known, table);
      bytes[Step - 1 - i] = (u32)plane;
      bytes[8 + Step - 1 - i] = (u32)(plane >> 32);
    }
    done += Step;
  }
  while (done % 8)
    ;
  transpose_bytes<Flip::BEFORE>(bytes);
}

// 3D: each eight planes are inserted as one byte of the coefficients. These exceed their values by
// the offset that is returned.
template <class Word, class In>
DEVICE Word decode_planes_3d(In &in, Word (&coefficients)[64], int planes,
                             const SqueezingTable &table) {
  constexpr int parts = sizeof(Word) / 4;
  u32 known = 0;
  int done = 0;
  UNROLLED for (int part = 0; part < parts; part++) {
    u32 bits[64] = {};
    ROLLED while (done < planes && (part + 1 == parts || done < 32) && in.has_bits()) {
      u32 bytes[16];
      read_byte_3d<parts == 1 ? 4 : 2>(in, bytes, done, planes, known, table);
      u32 byte = 4 * part + 4 - done / 8;
      u32 place = 1U << byte * trailing_zeros(byte_selector(0, 1, 0, 0));
      UNROLLED for (int i = 0; i < 64; i++) {
        u32 insert = byte_selector(0, 1, 2, 3) + (4 + i / 8 % 4 - byte) * place;
        bits[i] = permute_bytes(bits[i], bytes[i % 8 + i / 32 * 8], insert);
      }
    }
    add_part(coefficients, bits, part);
  }
  return (Word)ZEST_NEGABINARY_MASK & top_bits<Word>(done);
}
