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
  auto parse = [&](u32 bits) {
    return zest_parse_block_header(&coding, width, dims, reversible, bits);
  };
  u32 bits = in.peek();
  zest_block_header header;
  if (dims == 4 && coding.floating) {
    // A team's barrier follows. As CUDA 13.0 compiles it, lanes that branch ahead to that can
    // overwrite a uniform register which the others still read. So empty blocks take no branch.
    header = parse(bits | 1);
    auto coded = (int)opaque(-(bits & 1));
    header = {header.exponent & coded, header.planes & coded, ((header.length - 1) & coded) + 1,
              header.as_patterns && coded};
  } else {
    header = parse(bits);
  }
  in.position += header.length;
  return header;
}

// A bit for each position that a window stands for, if its ones are all paired.
DEVICE u32 squeeze(u32 pairs, const SqueezingTable &table) {
  u32 found = 0;
  UNROLLED for (int byte = 3; byte >= 0; byte--) {
    u32 entry = entry_for_byte(table.entries, pairs, byte);
    found = funnel_left(entry, found, entry);
  }
  return found;
}

// A window starts where a position's bit is due. Ones come in pairs until the last, so the first
// run of odd length ends the plane; adding the starts of runs finds it without a loop.
struct Window {
  u32 ones;  // the first of each pair, and the last
  u32 stops; // zeros that follow such a one
  u32 used;  // up to the first stop, or all
  u32 pairs; // the used bits, in which the stop completes the last pair

  MEMBER explicit Window(u32 bits) {
    u32 even_runs = bits & ~(bits + (bits & ~(bits << 1) & 0x55555555));
    ones = bits & (even_runs ^ 0xaaaaaaaa);
    stops = opaque(ones << 1 & ~bits);
    used = stops ^ (stops - 1);
    pairs = (bits | stops) & used;
  }
};

// Follows a search to its end. Where `Finds`, calls add(found, first position) for each window,
// with a bit for each position passed. A one may be added twice, and some beyond the block's end.
template <bool Finds, class Add, class In>
DEVICE void read_search(In &in, u32 &known, u32 values, const SqueezingTable &table, Add add) {
  for (;;) {
    Window window(in.peek());
    u32 found = Finds ? squeeze(window.pairs, table) : 0;
    u32 first = known;
    u32 start = in.position;
    u32 length = count_ones(window.used);
    u32 paired = count_ones(window.pairs);
    add(found, first);
    in.position = opaque(start + length);
    known = opaque(first + length - paired / 2);
    if (window.stops && known < values) {
      return;
    }
    u32 left = in.end - start;
    bool is_cut = !window.stops && left < 32;
    in.position -= paired % 2; // half a pair is left for the next window
    known -= is_cut ? 31 - left : paired % 2;
    if (known >= values) { // the last position's one is implied
      u32 room = values - 1 - first;
      found = Finds ? found : squeeze(window.pairs, table);
      in.position = start + room + count_ones(found & low_mask(room));
      known = values - 1;
      add(1, values - 1);
      return;
    }
    if (is_cut) { // the one that was promised goes to the first position not read
      add(1, known - 1);
      return;
    }
  }
}

template <class In>
DEVICE void skip_plane(In &in, u32 &known, u32 values, const SqueezingTable &table) {
  in.position = lesser(in.position + known, in.end);
  u32 flag = in.peek() & 1;
  in.position++;
  if (flag) {
    read_search<false>(in, known, values, table, [](u32 /*found*/, u32 /*first*/) {});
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
