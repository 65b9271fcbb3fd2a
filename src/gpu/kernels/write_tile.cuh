// Joins a tile's rows into the stream, with neighbouring lanes writing neighbouring words.
#pragma once

#include "gpu/kernels/buffer.cuh"
#include "gpu/kernels/columns.cuh"
#include "gpu/kernels/prefix.cuh"

struct Rows {
  const u32 *words;
  const u32 *offsets; // where each row starts in the tile's output, then the end
  u32 count;
  u32 pitch;
  u32 filled_words; // after these a row is padding

  MEMBER u32 read(u32 row, u32 word, u32 shift) const {
    const u32 *at = words + row * pitch + word;
    return word < filled_words ? funnel_right(at[0], at[1], shift) : 0;
  }
};

// Turns the rows' lengths into their offsets, and returns the total.
DEVICE u32 sum_row_lengths(u32 *lengths, u32 count, u32 rounds) {
  u32 first = thread_index() * rounds;
  u32 end = lesser(first + rounds, count);
  u32 own = 0;
  ROLLED for (u32 row = first; row < end; row++) { own += lengths[row]; }
  u32 total;
  u32 offset = group_sum_below(own, total);
  ROLLED for (u32 row = first; row < end; row++) {
    u32 length = lengths[row];
    lengths[row] = offset;
    offset += length;
  }
  if (thread_index() == 0) {
    lengths[count] = total;
  }
  return total;
}

// Every row is exactly its words, and they start on a word.
DEVICE void write_whole_rows(u32 *out, const Rows &rows, const gpu_tile &tile) {
  for_own_columns(tile, rows.count, [&](u32 column, u32 row, u32 step, u32 count) {
    const u32 *from = rows.words + row * tile.pitch + column;
    u32 *to = in_global_memory(out + (row * tile.row_words + column));
    IN_FOURS for (u32 i = 0; i < count; i++) {
      to[i * step * tile.row_words] = from[i * step * tile.pitch];
    }
  });
}

// The words that lie within one row. Up to a sector's worth of lanes share a row.
DEVICE void write_inner_words(u32 *out, u32 phase, const Rows &rows) {
  u32 typical_words = rows.offsets[rows.count] >> (bit_length(rows.count) + 4);
  u32 lane_shift = lesser(bit_length(typical_words / 4), 3U);
  int lanes = 1 << lane_shift;
  int lane = (int)thread_index() & (lanes - 1);
  ROLLED for (u32 row = thread_index() >> lane_shift; row < rows.count;
              row += group_size() >> lane_shift) {
    u32 start = phase + rows.offsets[row];
    u32 first = (start + 31) / 32;
    int count = (int)((phase + rows.offsets[row + 1]) / 32 - first);
    int filled = lesser(count, (int)rows.filled_words);
    const u32 *from = rows.words + row * rows.pitch + lane;
    u32 *to = in_global_memory(out + (first + lane));
    int i = lane;
    ROLLED for (; i < filled; i += lanes, from += lanes, to += lanes) {
      *to = funnel_right(from[0], from[1], -start);
    }
    ROLLED for (; i < count; i += lanes, to += lanes) { *to = 0; }
  }
}

// The word from bit `at` of the tile's output on, which starts in `row` and goes on into later
// ones.
DEVICE void write_seam(const Buffer &buffer, u64 start, const Rows &rows, u32 row, u32 at) {
  u32 shift = (u32)(start + at) % 32;
  u32 count = lesser(32 - shift, rows.offsets[rows.count] - at);
  u32 value = 0;
  ROLLED for (u32 done = 0; done < count; row++) {
    u32 bit = at + done - rows.offsets[row];
    u32 taken = rows.offsets[row + 1] - at - done;
    value |= (rows.read(row, bit / 32, bit) & low_mask(taken)) << done;
    done += taken;
  }
  buffer.store((start + at) / 32, value << shift, low_mask(count) << shift);
}

// `start` counts from the buffer's first word.
DEVICE void write_rows(const Buffer &buffer, u64 start, const Rows &rows) {
  u32 phase = start % 32;
  write_inner_words(buffer.words + start / 32, phase, rows);
  // The step past the last row stands for the tile's first word.
  ROLLED for (u32 row = thread_index(); row <= rows.count; row += group_size()) {
    bool opening = row == rows.count;
    u32 end = opening ? 0 : rows.offsets[row + 1];
    u32 tail = (phase + end) % 32;
    if (tail && (opening || end - rows.offsets[row] >= tail)) {
      write_seam(buffer, start, rows, opening ? 0 : row, opening ? 0 : end - tail);
    }
  }
}
