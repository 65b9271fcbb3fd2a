// The plane code, from coefficients to a row of shared memory: one form for each block size.
#pragma once

#include "codec/transform.h"
#include "gpu/kernels/tables.cuh"
#include "gpu/kernels/team.cuh"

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
DEVICE void put_chunk(Writer &out, u32 chunk, u32 &known, const DoublingTable &table) {
  out.put(double_ones(chunk, table), 16 + count_ones(chunk));
  known += 16;
}

// The positions up to the highest one, which ends in a zero, or is implied if it is the block's
// last.
DEVICE void put_final_chunk(Writer &out, u32 chunk, u32 &known, u32 values,
                            const DoublingTable &table) {
  u32 implied = (known + bit_length(chunk)) / values;
  u32 span = bit_length(chunk) - implied;
  u32 length = span + count_ones(chunk);
  known += span;
  out.put(double_ones(chunk, table) & low_mask(length - 1), length - implied);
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
      put_chunk(out, (u32)rest & 0xffff, known, table);
    }
    put_final_chunk(out, (u32)rest, known, 64, table);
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
#ifndef STEP
#define STEP 8
#endif
      put_byte_3d(out, words, planes, known, table);
      planes -= 8;
    }
  }
}

DEVICE u64 double_word(u32 word, const DoublingTable &table) {
  return double_ones(word, table) | (u64)double_ones(word >> 16, table)
                                        << (16 + count_ones(word & 0xffff));
}

// Where each plane of a 4D block starts, and how many bits it has verbatim. These lie after the
// block in the team's memory.
template <class Word>
struct PlaneStarts {
  u32 *words;

  MEMBER explicit PlaneStarts(const Team<4> &team) : words(&team.word(8 * Width<Word>::bits)) {}

  MEMBER u32 &count() const { return words[Width<Word>::bits]; }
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
    u32 chunk = funnel_right(plane[word], word < 7 ? plane[word + 1] : 0, known);
    u32 length = lesser(reach - known, 32U) + count_ones(chunk);
    u64 code = double_word(chunk, table);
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

// 4D: the team lays all planes out in its memory, its first member finds where each one's code
// starts, and all write some. The header is still pending, in the row's first word.
template <class Word>
DEVICE void encode_planes(Writer &out, Word (&coefficients)[32], int planes,
                          const DoublingTable &table, const Team<4> &team) {
  group_sync();
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    u32 words[32];
    UNROLLED for (int i = 0; i < 32; i++) { words[i] = word_part(coefficients[i], part); }
    transpose_words(words);
    UNROLLED for (int i = 0; i < 32; i++) {
      team.word(8 * (32 * part + i) + team.member) = words[31 - i];
    }
  }
  group_sync();
  PlaneStarts<Word> starts(team);
  u32 *row = shared_words(out.address);
  if (team.member == 0) {
    int plane = 0;
    ROLLED for (u32 known = 0; plane < planes && out.has_room(); plane++) {
      starts.set(plane, out.position, known);
      out.position += measure_plane_4d(&team.word(8 * plane), known);
    }
    starts.count() = plane;
    row[0] = out.pending;
  } else {
    u32 most = lesser(out.budget, out.position + 255 + 256 * planes) / 32;
    IN_FOURS for (u32 word = team.member; word <= most; word += team.size - 1) { row[word] = 0; }
  }
  group_sync();
  // The vote also brings the lanes back together.
  ROLLED for (u32 plane = team.member; squad_vote(plane < starts.count()); plane += team.size) {
    if (plane < starts.count()) {
      add_plane_4d(row, starts.bit(plane), &team.word(8 * plane), starts.known(plane), table);
    }
  }
  group_sync();
  if (team.member == 0) {
    out.address += out.position / 32 * 4;
    out.pending = *shared_words(out.address);
  }
}
