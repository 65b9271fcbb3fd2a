// The steps of 64-bit XXH3 with seed 0, for a whole number of words. A block of 1 KiB adds sums to
// eight accumulators, which are then scrambled. Four threads share them, a pair each.
#pragma once

#include "codec/trailer_layout.h"
#include "gpu/kernels/common/prefix.cuh"
#include "gpu/launch/checksum.h"

constexpr u32 STRIPE_WORDS = GPU_HASH_LANES;
constexpr u32 BLOCK_WORDS = GPU_HASH_BLOCK_BYTES / 8;
constexpr u32 STRIPES = BLOCK_WORDS / STRIPE_WORDS;
constexpr u32 LONGEST_SHORT_WORDS = 30;

// The constants that XXH3 is defined with.
constexpr u32 SCRAMBLING_PRIME = 0x9e3779b1;
constexpr u64 LENGTH_PRIME = 0x9e3779b185ebca87;
CONSTANT u64 FIRST_ACCUMULATORS[GPU_HASH_LANES] = {
    0xc2b2ae3d,         LENGTH_PRIME, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9,
    0x85ebca77c2b2ae63, 0x85ebca77,   0x27d4eb2f165667c5, SCRAMBLING_PRIME};
CONSTANT u64 SECRET[24] = {
    0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072,
    0x78e5c0cc4ee679cb, 0x2172ffcc7dd05a82, 0x8e2443f7744608b8, 0x4c263a81e69035e0,
    0xcb00c391bb52283c, 0xa32e531b8b65d088, 0x4ef90da297486471, 0xd8acdea946ef1938,
    0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a, 0x647378d9c97e9fc8,
    0xc3ebd33483acc5ea, 0xeb6313faffa081c5, 0x49daf0b751dd0d17, 0x9e68d429265516d3,
    0xfca1477d58be162b, 0xce31d07ad1b8f88f, 0x280416958f3acb45, 0x7e404bbbcafbd7af};

// The bytes of the secret at which each step's keys start.
enum : u32 {
  SCRAMBLING_KEYS = 128,
  LAST_STRIPE_KEYS = 121,
  MERGING_KEYS = 11,
  LATER_SHORT_KEYS = 3,
  LAST_SHORT_KEYS = 119
};

struct Pair {
  u64 even;
  u64 odd;
};

// `shift` is a number of bits below 64.
DEVICE u64 straddle(u64 low, u64 high, u32 shift) {
  return low >> shift | high << 1 << (63 - shift);
}

DEVICE u64 key_at(u32 byte) {
  return byte % 8 ? straddle(SECRET[byte / 8], SECRET[byte / 8 + 1], byte % 8 * 8)
                  : SECRET[byte / 8];
}

DEVICE Pair keys_at(u32 byte) { return {key_at(byte), key_at(byte + 8)}; }

DEVICE u32 own_lanes() { return 2 * (thread_index() % GPU_HASH_THREADS); }
DEVICE Pair own_keys(u32 byte) { return keys_at(byte + 8 * own_lanes()); }

// What a checksum covers: a stream but for that word itself, and then zeros.
struct Message {
  const u8 *bytes;
  u64 words;

  MEMBER u64 checksum_word() const { return words - ZEST_FOOTER_WORDS; }

  MEMBER u64 word(u64 number) const {
    if (number >= words) {
      return 0;
    }
    number += number >= checksum_word();
    u32 shift = (uintptr_t)bytes % 8;
    if (!shift || !number || number == words) { // nothing outside the stream may be read
      return zest_load_word(bytes, number);
    }
    const u64 *aligned = (const u64 *)(bytes - shift) + number;
    return straddle(aligned[0], aligned[1], 8 * shift);
  }

  MEMBER Pair pair(u64 first) const { return {word(first), word(first + 1)}; }
};

DEVICE u64 product_of_halves(u64 word) { return (u64)(u32)word * (u32)(word >> 32); }

DEVICE void add_stripe(Pair &sums, Pair words, Pair keys) {
  sums.even += words.odd + product_of_halves(words.even ^ keys.even);
  sums.odd += words.even + product_of_halves(words.odd ^ keys.odd);
}

// Adds a whole block. A block that ends what is hashed has other keys for its last stripe.
DEVICE void add_block(Pair &sums, const Message &message, u64 block, bool is_last) {
  u64 first = block * BLOCK_WORDS + own_lanes();
  auto keys_of = [&](u32 stripe) {
    return own_keys(is_last && stripe == STRIPES - 1 ? LAST_STRIPE_KEYS : 8 * stripe);
  };
  if ((uintptr_t)message.bytes % 16 == 0 && (block + 1) * BLOCK_WORDS <= message.checksum_word()) {
    const auto *packets = (const Packet<u64> *)(message.bytes + 8 * first);
    Packet<u64> loaded[STRIPES];
    UNROLLED for (u32 i = 0; i < STRIPES; i++) { loaded[i] = packets[i * GPU_HASH_THREADS]; }
    UNROLLED for (u32 i = 0; i < STRIPES; i++) {
      add_stripe(sums, {loaded[i].values[0], loaded[i].values[1]}, keys_of(i));
    }
    return;
  }
  constexpr u32 AT_ONCE = 4;
  ROLLED for (u32 done = 0; done < STRIPES; done += AT_ONCE) {
    Pair loaded[AT_ONCE];
    UNROLLED for (u32 i = 0; i < AT_ONCE; i++) {
      loaded[i] = message.pair(first + (done + i) * STRIPE_WORDS);
    }
    UNROLLED for (u32 i = 0; i < AT_ONCE; i++) { add_stripe(sums, loaded[i], keys_of(done + i)); }
  }
}

// Scrambles an accumulator and adds to it. The high word's product goes into the addend, so that a
// chain of these has three instructions a step. Both halves are opaque, or nvcc makes it four.
DEVICE u64 scramble_and_add(u64 accumulator, u64 key, u64 sum) {
  auto high = (u32)(accumulator >> 32);
  u32 low = opaque((u32)accumulator ^ high >> 15 ^ (u32)key);
  u32 high_sum = opaque((high ^ (u32)(key >> 32)) * SCRAMBLING_PRIME + (u32)(sum >> 32));
  return (u64)low * SCRAMBLING_PRIME + join((u32)sum, high_sum);
}

DEVICE u64 fold(Pair words, Pair keys) {
  u64 a = words.even ^ keys.even;
  u64 b = words.odd ^ keys.odd;
  return a * b ^ multiply_high(a, b);
}

DEVICE u64 avalanche(u64 hash) {
  hash = (hash ^ hash >> 37) * 0x165667919e3779f9;
  return hash ^ hash >> 32;
}

// The hash of `words` words, from their accumulators. The whole squad calls this.
DEVICE u64 merge_accumulators(Pair own, u64 words) {
  u64 sum = fold(own, own_keys(MERGING_KEYS));
  UNROLLED for (u32 distance = 1; distance < GPU_HASH_THREADS; distance *= 2) {
    sum += squad_read(sum, squad_lane() ^ distance);
  }
  return avalanche(8 * words * LENGTH_PRIME + sum);
}

// For 3 to LONGEST_SHORT_WORDS words, which have no accumulators.
DEVICE u64 hash_short(const Message &message) {
  auto words = (u32)message.words;
  auto mix = [&](u32 first, u32 keys) { return fold(message.pair(first), keys_at(keys)); };
  u64 sum = 8 * words * LENGTH_PRIME;
  if (words <= 16) {
    ROLLED for (u32 i = 0; 4 * i < words; i++) {
      sum += mix(2 * i, 32 * i) + mix(words - 2 - 2 * i, 32 * i + 16);
    }
    return avalanche(sum);
  }
  ROLLED for (u32 i = 0; i < words / 2; i++) {
    sum += mix(2 * i, i < 8 ? 16 * i : 16 * (i - 8) + LATER_SHORT_KEYS);
    sum = i == 7 ? avalanche(sum) : sum;
  }
  return avalanche(sum + mix(words - 2, LAST_SHORT_KEYS));
}

// The hash of one word, with a seed.
DEVICE u64 hash_word(u64 word, u64 seed) {
  constexpr u64 prime = 0x9fb21c651e98df25;
  auto rotated = [](u64 bits, u32 left) { return bits << left | bits >> (64 - left); };
  seed ^= join(0, permute_bytes((u32)seed, 0, byte_selector(3, 2, 1, 0)));
  u64 hash = rotated(word, 32) ^ ((SECRET[1] ^ SECRET[2]) - seed);
  hash = (hash ^ rotated(hash, 49) ^ rotated(hash, 24)) * prime;
  hash = (hash ^ ((hash >> 35) + 8)) * prime;
  return hash ^ hash >> 28;
}
