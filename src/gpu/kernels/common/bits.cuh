// Arithmetic on words, built from the vendor's primitives.
#pragma once

#include ZEST_GPU_INTRINSICS

template <class Word>
struct Width;

template <>
struct Width<u32> {
  using Signed = int32_t;
  using Real = float;
  static constexpr u32 bits = 32;
};

template <>
struct Width<u64> {
  using Signed = int64_t;
  using Real = double;
  static constexpr u32 bits = 64;
};

// The most that one access moves.
template <class Word>
struct alignas(16) Packet {
  static constexpr int count = 16 / sizeof(Word);
  Word values[count];
};

template <class Word>
DEVICE Packet<Word> packet_of(const Word *values) {
  Packet<Word> packet;
  UNROLLED for (int i = 0; i < Packet<Word>::count; i++) { packet.values[i] = values[i]; }
  return packet;
}

template <class To, class From>
DEVICE To same_bits(From from) {
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

template <class T>
DEVICE T lesser(T a, T b) {
  return a < b ? a : b;
}

template <class T>
DEVICE constexpr T greater(T a, T b) {
  return a > b ? a : b;
}

DEVICE u64 join(u32 low, u32 high) { return low | (u64)high << 32; }

DEVICE u64 opaque(u64 word) { return join(opaque((u32)word), opaque((u32)(word >> 32))); }
DEVICE u64 low_mask64(u32 bits) { return ((u64)1 << bits) - 1; }
DEVICE u32 trailing_zeros(u32 word) { return count_ones(~word & (word - 1)); }

DEVICE u32 bit_length(u64 word) {
  u32 high = (u32)(word >> 32);
  return bit_length(high ? high : (u32)word) + (high ? 32 : 0);
}

DEVICE u32 trailing_zeros(u64 word) {
  return (u32)word ? trailing_zeros((u32)word) : 32 + trailing_zeros((u32)(word >> 32));
}

// Part 0 is the most significant 32 bits.
template <class Word>
DEVICE u32 word_part(Word word, int part) {
  return (u32)(word >> (Width<Word>::bits - 32 - 32 * part));
}

template <class Word>
DEVICE Word placed_as_part(u32 bits, int part) {
  return (Word)bits << (Width<Word>::bits - 32 - 32 * part);
}

// Ones in the `count` most significant bits.
template <class Word>
DEVICE Word top_bits(int count) {
  Word mask = 0;
  UNROLLED for (int part = 0; part < (int)sizeof(Word) / 4; part++) {
    mask |= placed_as_part<Word>(~low_mask(greater(32 * part + 32 - count, 0)), part);
  }
  return mask;
}

// Leaves the quotient in `number`.
DEVICE u64 take_remainder(u64 &number, const gpu_divisor &divisor) {
  u64 quotient = multiply_high(number, divisor.reciprocal);
  u64 remainder = number - quotient * divisor.value;
  bool short_by_one = remainder >= divisor.value;
  number = quotient + short_by_one;
  return short_by_one ? remainder - divisor.value : remainder;
}

// Whether a transposition also inverts the rows of odd number, which are planes with a negative
// weight in negabinary. That takes no instruction of its own.
enum class Flip : u8 { NEVER, BEFORE, AFTER };

// Swaps the corners of the squares of side 2 x Distance in a bit matrix of Count rows.
template <int Distance, int Count, Flip Flipped = Flip::NEVER>
DEVICE void swap_corners(u32 *rows) {
  constexpr u32 mask = ~0U / ((1U << Distance) + 1);
  UNROLLED for (int i = 0; i < Count; i++) {
    if (!(i & Distance)) {
      u32 upper = rows[i];
      u32 lower = rows[i + Distance];
      if constexpr (Distance == 16) {
        rows[i] = permute_bytes(upper, lower, byte_selector(0, 1, 4, 5));
        rows[i + Distance] = permute_bytes(upper, lower, byte_selector(2, 3, 6, 7));
      } else if constexpr (Distance == 8) {
        rows[i] = permute_bytes(upper, lower, byte_selector(0, 4, 2, 6));
        rows[i + Distance] = permute_bytes(upper, lower, byte_selector(1, 5, 3, 7));
      } else {
        constexpr bool after = Flipped == Flip::AFTER;
        rows[i] = blend<false, Flipped == Flip::BEFORE>(upper, lower << Distance, mask);
        rows[i + Distance] = blend<after, Flipped != Flip::NEVER>(upper >> Distance, lower, mask);
      }
    }
  }
}

// Transposes the 8x8 bit matrices that the bytes of every eight words form.
template <Flip Flipped = Flip::NEVER, int Count>
DEVICE void transpose_bytes(u32 (&rows)[Count]) {
  swap_corners<4, Count>(rows);
  swap_corners<2, Count>(rows);
  swap_corners<1, Count, Flipped>(rows);
}

DEVICE void transpose_words(u32 (&rows)[32]) {
  swap_corners<16, 32>(rows);
  swap_corners<8, 32>(rows);
  transpose_bytes(rows);
}
