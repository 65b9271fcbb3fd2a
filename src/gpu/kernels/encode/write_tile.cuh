// Writes a tile's rows to the stream, with neighbouring lanes writing neighbouring words.
#pragma once

#include "gpu/kernels/common/buffer.cuh"
#include "gpu/kernels/common/prefix.cuh"

// Each of these gives the bits of a tile's output from bit 32 x `word` + `shift` on, of which
// `count` are wanted.

// Rows that were joined.
struct JoinedRows {
  const u32 *words;

  MEMBER u32 operator()(int word, u32 shift, u32 /*count*/) const {
    return funnel_right(words[word], words[word + 1], shift);
  }
};

// Rows whose capacity is whole words, `gap` words apart, for an output that starts on a word.
struct WholeRows {
  const u32 *words;
  u32 row_reciprocal;
  u32 gap;

  MEMBER u32 operator()(int word, u32 /*shift*/, u32 /*count*/) const {
    return words[word + (int)(multiply_high(2 * (u32)word, row_reciprocal) * gap)];
  }
};

// Rows of any one length. What exceeds their capacity is padding, and is not stored.
struct EvenRows {
  const u32 *words;
  const gpu_tile &tile;

  MEMBER u32 operator()(int word, u32 shift, u32 count) const {
    u32 row = 32 * (u32)word + shift;
    u32 bit = gpu_take_remainder(&row, &tile.even_bits);
    const u32 *from = words + row * tile.pitch;
    u32 stored = lesser(bit, tile.row_capacity - 1);
    u32 value = funnel_right(from[stored / 32], from[stored / 32 + 1], stored) &
                low_mask(tile.row_capacity - lesser(bit, tile.row_capacity));
    ROLLED for (u32 done = (u32)tile.even_bits.value - bit; done < count;
                done += (u32)tile.even_bits.value) {
      from += tile.pitch;
      value |= (*from & low_mask(tile.row_capacity)) << done;
    }
    return value;
  }
};

// `start` counts from the buffer's first packet. Each squad takes a stretch of the words, so that a
// lane's addresses differ by constants.
template <bool Wide = false, class Rows>
DEVICE void write_rows(const Buffer &buffer, u64 start, u32 length, const Rows &rows) {
  u32 opening = lesser((u32)-start % 32, length);
  u32 count = (length - opening) / 32;
  u32 closing = (length - opening) % 32;
  u32 *out = in_global_memory(buffer.words + (start + 31) / 32);
  u32 turns = Wide && group_size() == GPU_WIDE_GROUP
                  ? (count + GPU_WIDE_GROUP - 1) / GPU_WIDE_GROUP
                  : (count + group_size() - 1) >> trailing_zeros(group_size());
  u32 share = turns * GPU_SQUAD;
  u32 first = thread_index() / GPU_SQUAD * share;
  int end = (int)lesser(first + share, count);
  IN_FOURS for (int word = (int)(first + squad_lane()); word < end; word += GPU_SQUAD) {
    out[word] = rows(word, opening, 32);
  }
  bool opens = thread_index() == 0;
  u32 bits = opens ? opening : thread_index() == GPU_SQUAD ? closing : 0;
  if (bits) {
    u32 value = rows(opens ? 0 : (int)count, opens ? 0 : opening, bits);
    u32 shift = opens ? start % 32 : 0;
    buffer.store((start + (opens ? 0 : length)) / 32, value << shift, low_mask(bits) << shift);
  }
}
