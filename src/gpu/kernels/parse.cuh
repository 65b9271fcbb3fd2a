// Reads the parts of a block that decide its length: the header, and each plane's search for new
// ones. `In` has a `position`, the `end` of its budget, and `peek`, which gives 32 bits with zeros
// past that.
#pragma once

#include "gpu/kernels/tables.cuh"

struct BlockHead {
  int exponent;
  int planes;
  bool as_patterns;
};

template <class In>
DEVICE BlockHead read_block_head(In &in, const zest_coding &coding, u32 width, u32 dims,
                                 bool reversible) {
  BlockHead head = {0, (int)lesser(coding.maxprec, width), false};
  u32 bits = in.peek();
  u32 used = 0;
  if (coding.floating) {
    if (!(bits & 1)) {
      in.position++;
      return {0, 0, false};
    }
    used = reversible ? 2 : 1;
    head.as_patterns = reversible && bits & 2;
    if (!head.as_patterns) {
      head.exponent =
          (int)(bits >> used & low_mask(zest_exponent_bits(width))) - zest_exponent_bias(width);
      used += zest_exponent_bits(width);
    }
    head.planes = (int)zest_planes_coded(zest_planes_wanted(head.exponent, coding.minexp, dims),
                                         coding.maxprec, width);
  }
  if (reversible) {
    head.planes = (int)(bits >> used & low_mask(zest_precision_bits(width))) + 1;
    used += zest_precision_bits(width);
  }
  in.position += used;
  return head;
}

DEVICE u32 squeeze_half(u32 ones, int byte, const SqueezingTable &table) {
  u32 low = permute_bytes(ones, 0, byte_selector(byte, 4, 4, 4));
  u32 high = permute_bytes(ones, 0, byte_selector(byte + 1, 4, 4, 4));
  return 2U * table.squeezed[high] * table.weight[low] + table.squeezed[low];
}

DEVICE u32 squeeze_flags(u32 ones, const SqueezingTable &table) {
  u32 found = squeeze_half(ones, 0, table);
  if (ones >> 16) {
    found |= squeeze_half(ones, 2, table) << (16 - count_ones(ones & 0xffff));
  }
  return found;
}

// What one window of a search holds.
struct Search {
  u32 found; // a bit for each position passed
  u32 span;  // positions passed
  u32 length;
  u32 more; // not bool, which the compiler packs and unpacks
};

// The window starts where a position's bit is due. Ones come in pairs until the last, so the first
// run of odd length ends the plane; adding the starts of runs finds it without a loop. `left` bits
// of budget and `room` positions before the block's last remain.
DEVICE Search search_window(u32 window, u32 left, u32 room, const SqueezingTable &table) {
  u32 even_runs = window & ~(window + (window & ~(window << 1) & 0x55555555));
  u32 ones = window & (even_runs ^ 0xaaaaaaaa);
  u32 stops = ones << 1 & ~window;
  Search search;
  search.more = false;
  u32 used = stops ^ (stops - 1);
  if (!stops) {
    search.more = left >= 32;
    // When the budget ends first, the one that was promised goes to the first position not read.
    used = search.more ? ~0U >> (ones >> 31) : low_mask(left + 2);
    ones |= search.more ? 0 : 1U << left;
  }
  ones &= used;
  search.found = squeeze_flags(ones, table);
  search.length = count_ones(used);
  search.span = search.length - count_ones(ones);
  if (search.span > room) { // the last position's one is implied
    u32 before = search.found & low_mask(room);
    search = {before | 1U << room, room, room + count_ones(before), false};
  }
  return search;
}

// Follows a search to its end, calling add(found, first position) for each window.
template <class In, class Add>
DEVICE void read_search(In &in, u32 &known, u32 values, const SqueezingTable &table, Add add) {
  Search search;
  do {
    search = search_window(in.peek(), in.end - in.position, values - 1 - known, table);
    add(search.found, known);
    known += search.span;
    in.position += search.length;
  } while (search.more);
}
