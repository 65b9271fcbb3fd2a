// The plane code, from coefficients to a row of shared memory: one form each for 1D to 3D.
#pragma once

#include "codec/transform.h"
#include "gpu/kernels/common/tables.cuh"
#include "gpu/kernels/common/team.cuh"

// Appends to a private row. The row has slack, so a plane may overshoot the budget.
struct Writer {
  u32 address; // of the word that `position` is in
  u32 pending; // its bits so far
  u32 position;
  u32 budget;

  MEMBER bool has_room() const { return position < budget; }

  // Cuts the row at `end` or pads it with zeros to there, and stores all of it.
  MEMBER void end_at(u32 end) {
    u32 last = address + 4 * (end / 32 - position / 32);
    *shared_words(address) = pending;
    ROLLED while (address < last) { *shared_words(address += 4) = 0; }
    address = last;
    pending = *shared_words(last) & low_mask(end % 32);
    position = end;
  }

  MEMBER void put(u32 bits, u32 count) {
    u32 end = position + count;
    pending |= funnel_left(0, bits, position);
    if ((end ^ position) & 32) {
      *shared_words(address) = pending;
      address += 4;
      pending = funnel_left(bits, 0, position);
    }
    position = end;
  }

  MEMBER void put(u64 bits, u32 count) {
    u32 low = (u32)bits;
    u32 high = (u32)(bits >> 32);
    u32 first = pending | funnel_left(0, low, position);
    u32 second = funnel_left(low, high, position);
    u32 third = funnel_left(high, 0, position);
    u32 end = position % 32 + count;
    shared_words(address)[0] = first;
    shared_words(address)[1] = second;
    address += 4 * opaque(end / 32);
    pending = end >= 64 ? third : end >= 32 ? second : first;
    position += count;
  }
};

DEVICE u32 double_ones(u32 halfword, const DoublingTable &table) {
  u32 low = permute_bytes(halfword, 0, byte_selector(0, 4, 4, 4));
  u32 high = permute_bytes(halfword, 0, byte_selector(1, 4, 4, 4));
  return 2U * table.doubled[high] * table.weight[low] + table.doubled[low];
}

// Sixteen positions that come before the plane's highest one.
DEVICE void put_positions(Writer &out, u32 positions, u32 &known, const DoublingTable &table) {
  out.put(double_ones(positions, table), 16 + count_ones(positions));
  known += 16;
}

// The positions up to the highest one, which ends in a zero, or is implied if it is the block's
// last.
DEVICE void put_last_positions(Writer &out, u32 positions, u32 &known, u32 values,
                               const DoublingTable &table) {
  u32 implied = (known + bit_length(positions)) / values;
  u32 span = bit_length(positions) - implied;
  u32 length = span + count_ones(positions);
  known += span;
  out.put(double_ones(positions, table) & low_mask(length - 1), length - implied);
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
    out.budget = lesser(out.budget, out.position + planes * ((state >> 8) + 1));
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

DEVICE void put_plane_3d(Writer &out, u64 plane, u32 &known, const DoublingTable &table) {
  if (known == 63) {
    out.put(plane, 64);
    return;
  }
  u64 rest = plane >> known;
  out.put(plane ^ (rest ^ (rest != 0)) << known, known + 1);
  if (rest) {
    for (; rest >> 16; rest >>= 16) {
      put_positions(out, (u32)rest & 0xffff, known, table);
    }
    put_last_positions(out, (u32)rest, known, 64, table);
  }
}

// Up to eight planes, the first in words 7 and 15. Unrolling them all would overfill the
// instruction cache.
DEVICE void put_byte_3d(Writer &out, u32 (&words)[16], int planes, u32 &known,
                        const DoublingTable &table) {
  constexpr int step = 4;
  planes = lesser(planes, 8);
  ROLLED do {
    UNROLLED for (int i = 0; i < step; i++) {
      u64 plane = join(words[7 - i], words[15 - i]);
      if (planes > i && out.has_room()) {
        put_plane_3d(out, i % 2 ? plane : ~plane, known, table);
      }
    }
    UNROLLED for (int i = 15; i >= step; i--) {
      words[i] = i % 8 < step ? words[i] : words[i - step];
    }
    planes -= step;
  }
  while (planes > 0 && out.has_room())
    ;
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
      transpose_bytes(words);
      put_byte_3d(out, words, planes, known, table);
      planes -= 8;
    }
  }
}
