// The plane code, from coefficients to a row of shared memory: one form for each block size.
#pragma once

#include "codec/transform.h"
#include "gpu/kernels/tables.cuh"
#include "gpu/kernels/team.cuh"

// Appends to a private row. The row has slack, so a plane may overshoot the budget.
struct Writer {
  u32 *row;
  u32 pending; // the word that `position` is in
  u32 position;
  u32 budget;

  MEMBER bool has_room() const { return position < budget; }

  MEMBER void put(u32 bits, u32 count) {
    u32 merged = pending | funnel_left(0, bits, position);
    u32 spill = funnel_left(bits, 0, position);
    u32 end = position + count;
    row[position / 32] = merged;
    pending = (end ^ position) >= 32 ? spill : merged;
    position = end;
  }

  MEMBER void put(u64 bits, u32 count) {
    u32 low = (u32)bits;
    u32 high = (u32)(bits >> 32);
    u32 first = pending | funnel_left(0, low, position);
    u32 second = funnel_left(low, high, position);
    u32 third = funnel_left(high, 0, position);
    u32 end = position % 32 + count;
    row[position / 32] = first;
    row[position / 32 + 1] = second;
    pending = end >= 64 ? third : end >= 32 ? second : first;
    position += count;
  }
};

DEVICE u32 double_ones(u32 halfword, const DoublingTable &table) {
  u32 low = halfword & 0xff;
  return table.doubled[low] | (u32)table.doubled[halfword >> 8] << (8 + count_ones(low));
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

// 1D: four planes at a step. Those past the last are zeroed first, and taken back afterwards.
template <class Word>
DEVICE void encode_planes(Writer &out, Word (&coefficients)[4], int planes,
                          const PlanePairTable &table, const Team<1> & /*team*/) {
  u32 entry = 0;
  UNROLLED for (u32 part = 0; part < sizeof(Word) / 4; part++) {
    ROLLED for (u32 byte = 3; byte < 4 && planes > 0 && out.has_room(); byte--) {
      u32 pick = byte_selector(0, 4, 0, 0) + byte * byte_selector(1, 1, 0, 0);
      u32 bytes = permute_bytes(
          permute_bytes(word_part(coefficients[0], part), word_part(coefficients[1], part), pick),
          permute_bytes(word_part(coefficients[2], part), word_part(coefficients[3], part), pick),
          byte_selector(0, 1, 4, 5));
      if (planes < 8) {
        bytes &= (0xff00U >> planes & 0xff) * 0x01010101;
      }
      UNROLLED for (int shift = 4; shift >= 0; shift -= 4) {
        if (shift || (planes > 0 && out.has_room())) {
          constexpr u32 gather = 0x01041040; // two bits of each byte into the top byte
          u32 first =
              table.entries[entry >> 24 << 8 | (bytes >> (shift + 2) & 0x03030303) * gather >> 24];
          entry = table.entries[first >> 24 << 8 | (bytes >> shift & 0x03030303) * gather >> 24];
          out.put((first & 0xffff) | funnel_left(0, entry & 0xffff, first >> 16),
                  (first + entry) >> 16 & 0xff);
          planes -= 4;
        }
      }
    }
  }
  if (planes < 0) {
    u32 end = out.position + planes * ((entry >> 24) + 1);
    out.row[out.position / 32] = out.pending;
    out.pending = out.row[end / 32];
    out.position = end;
  }
}

// A 2D plane's whole code fits one word, and needs no branch.
DEVICE void put_plane_2d(Writer &out, u32 plane, u32 &known, const DoublingTable &table) {
  u32 rest = plane >> known;
  u32 code = blend(plane, (2 * double_ones(rest, table) + 1) << known, low_mask(known));
  u32 reach = known + bit_length(rest);
  u32 implied = reach / 16;
  u32 kept = reach + count_ones(rest) - implied;
  known = reach - implied;
  out.put(code & low_mask(kept), kept + 1 - implied);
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
      u32 pick = byte_selector(0, 4, 0, 0) + byte * byte_selector(1, 1, 0, 0);
      u32 words[16];
      UNROLLED for (int i = 0; i < 16; i++) {
        const Word *from = coefficients + i % 8 + i / 8 * 32;
        words[i] =
            permute_bytes(permute_bytes(word_part(from[0], part), word_part(from[8], part), pick),
                          permute_bytes(word_part(from[16], part), word_part(from[24], part), pick),
                          byte_selector(0, 1, 4, 5));
      }
      transpose_bytes(words);
      UNROLLED for (int i = 0; i < 8; i++) {
        u64 plane = join(words[7 - i], words[15 - i]);
        if (planes > i && out.has_room()) {
          put_plane_3d(out, i % 2 ? plane : ~plane, known, table);
        }
      }
      planes -= 8;
    }
  }
}

// The plane is the eight words of the team's memory from `first`.
DEVICE void put_plane_4d(Writer &out, const Team<4> &team, u32 first, u32 &known,
                         const DoublingTable &table) {
  u32 top_word = 0;
  UNROLLED for (u32 i = 1; i < 8; i++) { top_word = team.word(first + i) ? i : top_word; }
  u32 reach = 32 * top_word + bit_length(team.word(first + top_word));
  ROLLED for (u32 i = 0; i < known / 32; i++) { out.put(team.word(first + i), 32); }
  u32 verbatim = team.word(first + known / 32) & low_mask(known % 32);
  bool more = reach > known;
  out.put(verbatim | (u32)more << known % 32, known % 32 + 1);
  if (more && known < 255) {
    auto next_chunk = [&] {
      u32 word = known / 32;
      return funnel_right(team.word(first + word), word < 7 ? team.word(first + word + 1) : 0,
                          known) &
             0xffff;
    };
    while (reach > known + 16) {
      put_chunk(out, next_chunk(), known, table);
    }
    put_final_chunk(out, next_chunk(), known, 256, table);
  }
}

// 4D: the team lays all planes out in its memory, and its first member codes them.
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
  if (team.member == 0) {
    u32 known = 0;
    ROLLED for (int plane = 0; plane < planes && out.has_room(); plane++) {
      put_plane_4d(out, team, 8 * plane, known, table);
    }
  }
}
