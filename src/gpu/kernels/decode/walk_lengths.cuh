// Finds where a block ends. Any bits are some block.
#pragma once

#include "gpu/kernels/decode/stage.cuh"
#include "gpu/launch/walk.h"

// A thread's view of the buffer from some bit on, so that places take 32 bits. It is read through a
// row of shared memory, since in a squad some lane would miss the cache at every step.
struct Row {
  static constexpr u32 BITS = 32 * GPU_WALK_ROW_WORDS;
  const Buffer &buffer;
  u32 address;
  u64 origin = 0; // of place 0, from the buffer's first packet
  u32 base = 0;   // the address that place 0 would have
  u32 first = 0;  // the place that the row starts with

  MEMBER u32 start_at(u64 bit) {
    origin = (buffer.lead + bit) / GPU_PACKET_BITS * GPU_PACKET_BITS;
    return place_of(bit);
  }

  MEMBER u32 place_of(u64 bit) const { return (u32)(buffer.lead + bit - origin); }
  MEMBER u64 bit_at(u32 place) const { return origin - buffer.lead + place; }

  MEMBER bool is_past_end(u32 place) const { return bit_at(place) >= buffer.bits(); }

  // Zeros follow the buffer's end.
  MEMBER void fill(u32 place) {
    first = place / GPU_PACKET_BITS * GPU_PACKET_BITS;
    base = address - first / 8;
    copy_packets<BITS / GPU_PACKET_BITS>(address, buffer, origin + first, BITS, 0, 1);
  }

  // For a place that does not precede the row.
  MEMBER bool holds(u32 place, u32 count) const { return place + count <= first + BITS; }

  MEMBER u32 peek(u32 place) const {
    ZEST_ASSERT(place >= first && holds(place, 32));
    const u32 *at = shared_words(base + 4 * opaque(place / 32));
    return funnel_right(at[0], at[1], place);
  }

  MEMBER u32 fetch(u32 place) {
    if (!holds(place, 32)) {
      fill(place);
    }
    return peek(place);
  }
};

// Passes the planes that hold `Known` verbatim bits and no new one. `bits` start `used` bits before
// `place`. Returns the next 8 bits or more.
template <u32 Known>
DEVICE u32 pass_quiet_planes(const Row &in, u32 &place, u32 &planes, u32 bits, u32 used = 0) {
  constexpr u32 STRIDE = Known + 1;
  constexpr u32 SEEN = 24;
  constexpr u32 FLAGS = ((1U << SEEN) - 1) / ((1U << STRIDE) - 1) << Known;
  ROLLED for (;; bits = in.peek(place), used = 0) {
    u32 quiet = lesser(trailing_zeros(((bits & FLAGS) | 1U << SEEN) >> used) / STRIDE, planes);
    place += quiet * STRIDE;
    planes -= quiet;
    used += quiet * STRIDE;
    if (used < SEEN) {
      return bits >> used;
    }
  }
}

// In 1D, from where the bit of position `Position` is due in a search.
template <u32 Position>
DEVICE u32 pass_short_search(const Row &in, u32 place, u32 planes, u32 bits) {
  u32 length = 1 + (bits & 1);
  place += length;
  if constexpr (Position == 2) {
    return place + 4 * planes;
  } else {
    bool ends = (bits & 3) == 1;
    bits >>= length;
    if (ends) {
      bits = pass_quiet_planes<Position + 1>(in, place, planes, in.peek(place)) >> (Position + 2);
      if (!planes) {
        return place;
      }
      planes--;
      place += Position + 2;
    }
    return pass_short_search<Position + 1>(in, place, planes, bits);
  }
}

// The bits of a window's first `count` positions.
DEVICE u32 bits_of_positions(u32 ones, u32 count) {
  u32 bits = count;
  for (u32 fewer = 0; fewer != bits;) {
    fewer = bits;
    bits = count + count_ones(ones & low_mask(bits));
  }
  return bits;
}

// From a plane's flag, at `place`, until `planes` are passed or `end` is reached. A step is one
// window. It starts with a one that stands for no position, so that the plane's flag looks like
// that of a search, and a search that outlasts a window resumes as if a flag had just been set.
DEVICE u32 pass_searches(Row &in, u32 place, u32 end, u32 known, u32 planes, u32 values) {
  u32 opening = 1;
  u32 ones = 0;
  u32 reach = 0;
  for (;; in.fill(place)) {
    u32 last = in.first + Row::BITS - 32;
    do {
      Window window(in.peek(place) << 1 | opening);
      bool ends = window.stops;
      u32 used = ends ? window.stops ^ (window.stops - 1) : ~0U >> (window.ones >> 31);
      u32 length = count_ones(used) - 1;
      ones = window.ones & used;
      reach = known + length - count_ones(ones);
      if (reach >= values - 1) {
        break;
      }
      known = reach;
      place += length + (ends ? reach : ~0U);
      planes -= ends;
      opening = ends ? 1 : 3;
    } while (planes && place <= last);
    if (opaque((u32)(reach >= values - 1 || !planes || place >= end))) {
      break;
    }
  }
  if (reach < values - 1) {
    return planes ? end : place - known;
  }
  // The last position's one is implied, and later planes are verbatim.
  return place + bits_of_positions(ones, values - known) - 1 + (planes - 1) * values;
}

// For a block that is not empty, and starts with `bits`. The result may exceed `end`, where its
// budget ends: what follows a cut is parsed as the block's rest, which changes nothing before it.
DEVICE u32 pass_content(Row &in, u32 place, u32 end, u32 bits, const gpu_block_rules &rules) {
  u32 at = bits & rules.patterns_flag ? rules.patterns_count_at : rules.count_at;
  u32 planes = lesser((u32)greater((int)(bits >> at & rules.count_mask) + rules.count_offset, 0),
                      rules.most_planes);
  place += at + rules.count_bits;
  bits = pass_quiet_planes<0>(in, place, planes, bits, at + rules.count_bits);
  if (!planes) {
    return place;
  }
  if (rules.values == 4) {
    return pass_short_search<0>(in, place + 1, planes - 1, bits >> 1);
  }
  u32 known = (bits & 7) == 3; // smooth blocks have many planes of their mean alone
  if (known) {
    place += 3;
    planes--;
    pass_quiet_planes<1>(in, place, planes, in.peek(place));
  }
  return planes ? pass_searches(in, place + known, end, known, planes, rules.values) : place;
}

// Passes one block, or up to `most` empty ones of a bit each, and returns how many. The row must
// hold the block's opening.
DEVICE u32 pass_blocks(Row &in, u32 &place, const gpu_block_rules &rules, u32 most) {
  u32 bits = in.peek(place);
  if (rules.coded_flag & ~bits) {
    u32 empty = rules.least_bits > 1 ? 1 : lesser(trailing_zeros(bits), most);
    place += empty * rules.least_bits;
    return empty;
  }
  u32 end = place + rules.content_bits;
  place = greater(lesser(pass_content(in, place, end, bits, rules), end), place + rules.least_bits);
  return 1;
}

// Calls passed(first place, blocks) after each step, until most(place), the blocks that are still
// wanted at most, is 0. A lane whose row runs out waits for the others, so all fill theirs at once.
template <class Most, class Passed>
DEVICE void pass_while(Row &in, u32 &place, const gpu_block_rules &rules, Most most,
                       Passed passed) {
  constexpr u32 GROWTH = 64; // the next block is expected to be no longer than this and the last
  // Left to see that `wanted` comes from the inner loop, clang 15 to 19 for AMD gather this loop's
  // exit mask there, and a lane that finishes before its neighbours goes on parsing.
  for (u32 wanted = most(); wanted; wanted = opaque(wanted)) {
    in.fill(place);
    u32 before;
    do {
      before = place;
      passed(before, pass_blocks(in, place, rules, wanted));
      wanted = most();
    } while (wanted && in.holds(place, greater(place - before + GROWTH, rules.opening_bits)));
  }
}

// Passes the blocks that start before `end`.
template <class Passed>
DEVICE void pass_until(Row &in, u32 &place, u32 end, const gpu_block_rules &rules, Passed passed) {
  auto bits_left = [&] { return end - lesser(place, end); };
  pass_while(in, place, rules, bits_left, passed);
}
