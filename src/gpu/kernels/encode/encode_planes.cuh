// The plane code, from coefficients to a row of shared memory: one form each for 1D to 3D.
#pragma once

#include "codec/transform.h"
#include "gpu/kernels/common/tables.cuh"
#include "gpu/kernels/encode/writer.cuh"

// The low 16 bits, with every one written twice.
DEVICE u32 double_ones(u32 bits, const DoublingTable &table) {
  const auto &low = entry_for_byte(table.entries, bits, 0);
  return 2U * entry_for_byte(table.entries, bits, 1).doubled * low.weight + low.doubled;
}

// The same byte of four coefficients that are `Step` apart.
template <int Step, class Word>
DEVICE u32 gather_bytes(const Word *from, u32 part, u32 byte) {
  u32 pick = byte_selector(0, 4, 0, 0) + byte * byte_selector(1, 1, 0, 0);
  return permute_bytes(
      permute_bytes(word_part(from[0], part), word_part(from[Step], part), pick),
      permute_bytes(word_part(from[2 * Step], part), word_part(from[3 * Step], part), pick),
      byte_selector(0, 1, 4, 5));
}

// The table's entry for the two planes from bit `shift` of the coefficients' bytes.
DEVICE const PlanePairTable::Entry &pair_entry(u32 bytes, int shift, u32 state,
                                               const PlanePairTable &table) {
  u32 gathered = (bytes & 0x03030303 << shift) * (0x01041040 >> shift); // in the top byte
  return table.entries[permute_bytes(gathered, state, byte_selector(3, 5, 6, 6))];
}

// 1D: four planes at a step. Those past the last are zeroed first, and left outside the budget.
template <class Word>
DEVICE void encode_planes(Writer &out, Word (&coefficients)[4], int planes,
                          const PlanePairTable &table, const Team<1> & /*team*/) {
  UNROLLED for (int i = 0; i < 4; i++) { coefficients[i] &= top_bits<Word>(planes); }
  u32 state = 0;
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    UNROLLED for (u32 byte = 0; byte < 4; byte++) {
      if (planes <= 0 || !out.has_room()) {
        break;
      }
      u32 bytes = gather_bytes<1>(coefficients, part, 3 - byte);
      UNROLLED for (int shift = 4; shift >= 0; shift -= 4) {
        if (shift || (planes > 0 && out.has_room())) {
          const auto &first = pair_entry(bytes, shift + 2, state, table);
          u32 middle = first.state;
          const auto &second = pair_entry(bytes, shift, middle, table);
          state = second.state;
          out.put(first.code | funnel_left(0, second.code, middle), (middle + state) & 0xff);
          planes -= 4;
        }
      }
    }
  }
  if (planes < 0) {
    out.budget = lesser(out.budget, out.position() + planes * ((state >> 8) + 1));
  }
}

// A 2D plane's whole code fits one word, and needs no branch.
DEVICE void put_plane_2d(Writer &out, u32 plane, u32 &known, const DoublingTable &table) {
  u32 rest = plane >> known;
  u32 code = plane + ((2 * double_ones(rest, table) + 1 - rest) << known);
  u32 reach = known + bit_length(rest);
  known = lesser(reach, 15U);
  u32 kept = known + count_ones(rest);
  out.put(code & low_mask(kept), kept + 1 + known - reach); // the last position's one is implied
}

// 2D: sixteen planes are transposed at a time, the upper eight into the low halves of the words.
template <class Word>
DEVICE void encode_planes(Writer &out, Word (&coefficients)[16], int planes,
                          const DoublingTable &table, const Team<2> & /*team*/) {
  u32 known = 0;
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 words[8] = {};
    ROLLED for (u32 byte = 3; byte < 4 && planes > 0 && out.has_room(); byte--) {
      if (byte % 2) {
        u32 pick = byte_selector(1, 5, 0, 4) + (byte - 1) * byte_selector(1, 1, 1, 1);
        UNROLLED for (int i = 0; i < 8; i++) {
          words[i] = permute_bytes(word_part(coefficients[i], part),
                                   word_part(coefficients[i + 8], part), pick);
        }
        transpose_bytes(words);
      }
      u32 half = byte % 2 ? byte_selector(0, 1, 4, 4) : byte_selector(2, 3, 4, 4);
      UNROLLED for (int i = 0; i < 8; i++) {
        if (i && (planes <= i || !out.has_room())) {
          break;
        }
        put_plane_2d(out, permute_bytes(words[7 - i], 0, half), known, table);
      }
      planes -= 8;
    }
  }
}

// The flag after the verbatim bits is taken to be a one, and each one found to be followed by
// another. The last of these bits is then cleared.
DEVICE void put_plane_3d(Writer &out, u64 plane, u32 &known, const DoublingTable &table) {
  out.put(plane, known + 1);
  if (known == 63) {
    return;
  }
  out.set_latest();
  u32 rest = (u32)(plane >> known);
  u32 beyond = (u32)(plane >> known >> 32);
  while (opaque((rest & 0xffff0000) | beyond)) {
    out.put(double_ones(rest, table), 16 + count_ones(rest << 16));
    known += 16;
    rest = funnel_right(rest, beyond, 16);
    beyond >>= 16;
  }
  u32 span = bit_length(rest);
  u32 reach = known + span;
  known = lesser(reach, 63U);
  u32 implied = reach - known; // the last position's one is not written
  out.put(double_ones(rest, table), span + count_ones(rest) - 2 * implied);
  if (!implied) {
    out.clear_latest();
  }
}

// Up to eight planes, the first in words 7 and 15. Unrolling them all would overfill the
// instruction cache.
DEVICE void put_byte_3d(Writer &out, u32 (&words)[16], int planes, u32 &known,
                        const DoublingTable &table) {
  constexpr int step = 2;
  ROLLED for (planes = lesser(planes, 8); planes > 0 && out.has_room(); planes -= step) {
    UNROLLED for (int i = 0; i < step; i++) {
      if (i && (planes <= i || !out.has_room())) {
        return;
      }
      put_plane_3d(out, join(words[7 - i], words[15 - i]), known, table);
    }
    UNROLLED for (int i = 15; i >= step; i--) {
      words[i] = i % 8 < step ? words[i] : words[i - step];
    }
  }
}

// 3D: eight planes are transposed at a time, and none that the budget does not reach.
template <class Word>
DEVICE void encode_planes(Writer &out, Word (&coefficients)[64], int planes,
                          const DoublingTable &table, const Team<3> & /*team*/) {
  u32 known = 0;
  // This cancels negabinary's own exclusive or, which is cheaper on the few planes that are coded.
  UNROLLED for (int i = 0; i < 64; i++) { coefficients[i] ^= (Word)ZEST_NEGABINARY_MASK; }
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    // The first byte is unconditional, or the compiler moves the transform in here and spills.
    ROLLED for (u32 byte = 3; byte < 4 && ((!part && byte == 3) || (planes > 0 && out.has_room()));
                byte--) {
      u32 words[16];
      UNROLLED for (int i = 0; i < 16; i++) {
        words[i] = gather_bytes<8>(coefficients + i % 8 + i / 8 * 32, part, byte);
      }
      transpose_bytes<Flip::AFTER>(words);
      put_byte_3d(out, words, planes, known, table);
      planes -= 8;
    }
  }
}
