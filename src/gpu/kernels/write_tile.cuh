// Joins a tile's rows into the stream, with neighbouring lanes writing neighbouring words.
#pragma once

#include "gpu/kernels/buffer.cuh"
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
  u32 gap = tile.pitch - tile.row_words;
  for (u32 i = thread_index(); i < rows.count * tile.row_words; i += group_size()) {
    out[i] = rows.words[i + multiply_high(2 * i, tile.row_reciprocal) * gap];
  }
}

// The words that lie within one row. About as many lanes share a row as it has words.
DEVICE void write_inner_words(u32 *out, u32 phase, const Rows &rows) {
  u32 typical_words = rows.offsets[rows.count] >> (bit_length(rows.count) + 5);
  u32 lane_shift = lesser(bit_length(typical_words / 2), 5U);
  u32 lanes = 1U << lane_shift;
  ROLLED for (u32 row = thread_index() >> lane_shift; row < rows.count;
              row += group_size() >> lane_shift) {
    u32 from = phase + rows.offsets[row];
    u32 first = (from + 31) / 32;
    int count = (int)((phase + rows.offsets[row + 1]) / 32 - first);
    ROLLED for (int i = thread_index() % lanes; i < count; i += lanes) {
      out[first + i] = rows.read(row, i, -from);
    }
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
