// Reads the parts of a block that decide its length: the header, and each plane's search for new
// ones.
#pragma once

#include "codec/block_header.h"
#include "gpu/kernels/common/tables.cuh"

// `position` may overshoot `end`.
template <bool Masks>
struct RowReader {
  u32 position; // eight times a shared address, plus the bit
  u32 end;

  MEMBER bool has_bits() const { return position < end; }
  MEMBER const u32 *words() const { return shared_words(4 * opaque(position / 32)); }

  // What is seen of the 32 bits that lie `ahead`.
  MEMBER u32 seen(u32 bits, u32 ahead) const {
    return Masks ? bits & low_mask(greater((int)(end - position - ahead), 0)) : bits;
  }

  MEMBER u32 peek() const {
    const u32 *at = words();
    return seen(funnel_right(at[0], at[1], position), 0);
  }

  MEMBER u64 peek64() const {
    const u32 *at = words();
    return join(seen(funnel_right(at[0], at[1], position), 0),
                seen(funnel_right(at[1], at[2], position), 32));
  }
};

// For a row in which zeros follow any block that `end` cuts, except in 1D, where anything may.
using Reader = RowReader<false>;

// For any row, such as an encoder's. It is slower.
using MaskingReader = RowReader<true>;

template <class In>
DEVICE zest_block_header read_block_header(In &in, const zest_coding &coding, u32 width, u32 dims,
                                           bool reversible) {
  zest_block_header header = zest_parse_block_header(&coding, width, dims, reversible, in.peek());
  in.position += header.length;
  return header;
}

DEVICE u32 squeeze_half(u32 ones, int byte, const SqueezingTable &table) {
  u32 low = permute_bytes(ones, 0, byte_selector(byte, 4, 4, 4));
  u32 high = permute_bytes(ones, 0, byte_selector(byte + 1, 4, 4, 4));
  return 2U * table.squeezed[high] * table.weight[low] + table.squeezed[low];
}

// A bit for each position that a window's ones stand for.
DEVICE u32 squeeze(u32 ones, const SqueezingTable &table) {
  u32 found = squeeze_half(ones, 0, table);
  if (ones >> 16) {
    found |= squeeze_half(ones, 2, table) << (16 - count_ones(ones & 0xffff));
  }
  return found;
}

// A window starts where a position's bit is due. Ones come in pairs until the last, so the first
// run of odd length ends the plane; adding the starts of runs finds it without a loop.
struct Window {
  u32 ones;  // the first of each pair, and the last
  u32 stops; // zeros that follow such a one

  MEMBER explicit Window(u32 bits) {
    u32 even_runs = bits & ~(bits + (bits & ~(bits << 1) & 0x55555555));
    ones = bits & (even_runs ^ 0xaaaaaaaa);
    stops = ones << 1 & ~bits;
  }
};

// Follows a search from its first window to its end. Where `Finds`, calls add(found, first
// position) for each window, with a bit for each position passed.
template <bool Finds, class Add, class In>
DEVICE void read_search(In &in, u32 bits, u32 &known, u32 values, const SqueezingTable &table,
                        Add add) {
  for (;; bits = in.peek()) {
    Window window(bits);
    u32 used = window.stops ^ (window.stops - 1);
    bool more = false;
    if (!window.stops) {
      // When the budget ends first, the one that was promised goes to the first position not read.
      u32 left = in.end - in.position;
      more = left >= 32;
      used = more ? ~0U >> (window.ones >> 31) : low_mask(left + 2);
      window.ones |= more ? 0 : 1U << left;
    }
    u32 ones = window.ones & used;
    u32 found = Finds ? squeeze(ones, table) : 0;
    u32 length = count_ones(used);
    u32 reach = known + length - count_ones(ones);
    if (reach >= values) { // the last position's one is implied
      u32 room = values - 1 - known;
      found = (Finds ? found : squeeze(ones, table)) & low_mask(room);
      add(found | 1U << room, known);
      in.position += room + count_ones(found);
      known = values - 1;
      return;
    }
    add(found, known);
    in.position += length;
    known = reach;
    if (!more) {
      return;
    }
  }
}

template <class In>
DEVICE void skip_plane(In &in, u32 &known, u32 values, const SqueezingTable &table) {
  in.position = lesser(in.position + known, in.end);
  u64 bits = in.peek64();
  in.position++;
  if (bits & 1) {
    read_search<false>(in, (u32)(bits >> 1), known, values, table,
                       [](u32 /*found*/, u32 /*first*/) {});
  }
}

DEVICE void skip_block(Reader &in, const zest_coding &coding, u32 width, u32 dims, bool reversible,
                       const SqueezingTable &table) {
  u32 values = zest_block_values(dims);
  int planes = read_block_header(in, coding, width, dims, reversible).planes;
  ROLLED for (u32 known = 0; planes > 0 && known < values - 1 && in.has_bits(); planes--) {
    skip_plane(in, known, values, table);
  }
  in.position += planes * values;
}
