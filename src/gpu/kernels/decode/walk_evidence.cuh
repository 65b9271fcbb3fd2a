// What tells true block boundaries from other bits: neighbouring blocks have like headers.
#pragma once

#include "gpu/kernels/decode/walk_lengths.cuh"

DEVICE gpu_interval no_numbers() { return {1 << 20, -(1 << 20)}; }
DEVICE u32 size_of(gpu_interval numbers) { return greater(numbers.most - numbers.least + 1, 0); }

DEVICE gpu_interval including(gpu_interval numbers, int next) {
  return {lesser(numbers.least, next), greater(numbers.most, next)};
}

// About log2 of the difference.
DEVICE u32 change_between(int one, int other) {
  return bit_length((u32)greater(one - other, other - one));
}

// The headers that a search starts from.
struct Likely {
  gpu_interval exponents; // or for integers, leading zeros
  gpu_interval planes;    // of reversible blocks that have no exponent

  MEMBER Likely widened(int margin, gpu_interval possible) const {
    return {{greater(exponents.least - margin, possible.least),
             lesser(exponents.most + margin, possible.most)},
            planes};
  }

  // About how many places lie between two such headers in random bits.
  MEMBER u32 spacing(const zest_coding &coding) const {
    if (!coding.floating) {
      u32 precisions =
          zest_is_reversible(&coding) ? coding.width / greater(size_of(planes), 1U) : 1;
      return precisions << lesser(exponents.least, 8);
    }
    u32 flags = 1 + zest_is_reversible(&coding);
    u32 in_4096 = (size_of(exponents) << (12 - zest_exponent_bits(coding.width))) +
                  (size_of(planes) << (12 - zest_precision_bits(coding.width)));
    return (4096U << flags) / greater(in_4096, 1U);
  }
};

// 64 places, and the bits after them.
struct Places {
  u32 words[3];

  MEMBER u64 bits_ahead(u32 ahead) const {
    return join(funnel_right(words[0], words[1], ahead), funnel_right(words[1], words[2], ahead));
  }

  // Those at which a number of `digits` bits, `ahead` bits on, less `bias`, is one of `numbers`.
  // All are compared at once, from their lowest bits upward.
  MEMBER u64 holding(gpu_interval numbers, int bias, u32 ahead, u32 digits) const {
    if (!size_of(numbers)) {
      return 0;
    }
    u64 high_enough = UINT64_MAX;
    u64 low_enough = UINT64_MAX;
    ROLLED for (u32 i = 0; i < digits; i++) {
      u64 ones = bits_ahead(ahead + i);
      u32 least = -(u32)((numbers.least + bias) >> i & 1);
      u32 most = -(u32)((numbers.most + bias) >> i & 1);
      high_enough = (high_enough & ones) | ((high_enough | ones) & ~join(least, least));
      low_enough = (low_enough & ~ones) | ((low_enough | ~ones) & join(most, most));
    }
    return high_enough & low_enough;
  }

  // Those at which a run of zeros, `ahead` bits on, has one of these lengths.
  MEMBER u64 leading(gpu_interval zeros, u32 ahead) const {
    u64 running = UINT64_MAX;
    u64 ended = 0;
    ROLLED for (int i = 0; i <= zeros.most; i++) {
      u64 ones = i < GPU_MOST_LEADING_ZEROS ? bits_ahead(ahead + i) : UINT64_MAX;
      ended |= i >= zeros.least ? running & ones : 0;
      running &= ~ones;
    }
    return ended;
  }

  MEMBER u64 starting(const Likely &likely, const zest_coding &coding) const {
    u32 width = coding.width;
    u32 reversible = zest_is_reversible(&coding);
    u64 unscaled = holding(likely.planes, -1, 2 * coding.floating, zest_precision_bits(width));
    if (!coding.floating) {
      return leading(likely.exponents, zest_block_header_bits(&coding)) &
             (reversible ? unscaled : UINT64_MAX);
    }
    u64 scaled = holding(likely.exponents, zest_exponent_bias(width), 1 + reversible,
                         zest_exponent_bits(width));
    u64 patterns = reversible ? bits_ahead(1) : 0;
    return bits_ahead(0) & ((patterns & unscaled) | (~patterns & scaled));
  }
};

// A parse from a candidate, and the case for its being on true boundaries.
struct Trail {
  // Evidence is about log2 of the odds that a true parse has over a false one.
  static constexpr int CONVINCING = 22;
  static constexpr int TELLING = 3;
  static constexpr int UNKNOWN = 1 << 20;
  u32 place = 0;
  int evidence = -1; // below 0 once it is given up
  int exponent = UNKNOWN;
  int planes = 0;
  u32 longest = 0; // of its blocks
  u32 guess = 0;   // where it was half convincing; a false start has hardly ever come so far
  Likely seen = {no_numbers(), no_numbers()}; // the headers that spoke for it

  u32 last_bits = 0;   // that its last block starts with
  u32 last_length = 0; // of its last step

  Trail() = default;

  MEMBER Trail(u32 candidate, const Likely &likely) : place(candidate), planes(likely.planes.most) {
    if (size_of(likely.exponents) - 1 < 32) {
      exponent = (likely.exponents.least + likely.exponents.most) / 2;
    }
  }

  // The first header was chosen, so it is no evidence.
  MEMBER void open(u32 bits, const gpu_walk_launch &launch) {
    weigh(bits, launch);
    evidence = 0;
    seen = {no_numbers(), no_numbers()};
  }

  MEMBER bool goes_on() const { return evidence >= 0; }

  // Takes a step of `length` bits to a block that starts with `bits`. In a run of constant blocks a
  // false parse repeats itself as the true one does, so that is no evidence. This matters only
  // where the blocks after the run are slow to fall into step with.
  MEMBER int step_to(u32 bits, u32 length, const gpu_walk_launch &launch) {
    constexpr u32 LONGEST_CONSTANT = 255;
    bool repeats = bits == last_bits && length == last_length && length <= LONGEST_CONSTANT;
    last_bits = bits;
    last_length = length;
    bool misleads = repeats && zest_is_reversible(&launch.coding) && launch.coding.dims > 1;
    return misleads ? 0 : weigh(bits, launch);
  }

  // Takes the header that `bits` start with, and returns the evidence that it adds.
  MEMBER int weigh(u32 bits, const gpu_walk_launch &launch) {
    const zest_coding &coding = launch.coding;
    zest_block_header header = zest_parse_block_header(&coding, coding.width, coding.dims,
                                                       zest_is_reversible(&coding), bits);
    int gain = 0;
    if (header.as_patterns || (!coding.floating && zest_is_reversible(&coding))) {
      gain = weigh_planes(header.planes, coding.width);
    } else if (coding.floating) {
      gain = weigh_exponent(header.exponent, launch);
    }
    if (!coding.floating) {
      gain += weigh_zeros(bits >> header.length, header.planes);
    }
    guess = evidence < CONVINCING / 2 ? place : guess;
    evidence += gain;
    return gain;
  }

  // Few planes mean nothing: a run of zeros reads as many such blocks.
  MEMBER int weigh_planes(int next, u32 width) {
    constexpr int FEW = 4;
    if (next <= FEW) {
      return -FEW;
    }
    u32 change = change_between(planes, next);
    planes = next;
    if (!change) {
      int most = greater(seen.planes.most, next);
      seen.planes = {most, most};
    }
    return change ? 3 - (int)lesser(change * 2, 6U) : (int)zest_precision_bits(width);
  }

  // Each zero halves the odds in random bits, but longer runs are common within blocks too.
  MEMBER int weigh_zeros(u32 bits, int most) {
    int next = (int)trailing_zeros(bits | 1U << GPU_MOST_LEADING_ZEROS);
    bool is_plain = next < lesser<int>(most, GPU_MOST_LEADING_ZEROS);
    int gain = is_plain ? lesser(next, 6) - (int)(3 * change_between(exponent, next) + 1) / 2 : 0;
    exponent = next;
    if (gain > 0 || !is_plain) {
      seen.exponents = including(seen.exponents, next);
    }
    return gain;
  }

  MEMBER int weigh_exponent(int next, const gpu_walk_launch &launch) {
    if (next < launch.possible.least || next > launch.possible.most) {
      return -CONVINCING;
    }
    int change = (int)change_between(exponent, next);
    int gain =
        exponent == UNKNOWN ? 0 : (int)zest_exponent_bits(launch.coding.width) - 1 - 2 * change;
    exponent = next;
    if (gain >= TELLING) {
      seen.exponents = including(seen.exponents, next);
    }
    return gain;
  }
};
