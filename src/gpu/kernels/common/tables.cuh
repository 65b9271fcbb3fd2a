// The plane coders' tables, computed by the compiler and copied to shared memory by each group.
//
// `known` counts the coefficients whose bits a plane holds verbatim. These coders stop it at N - 1:
// the flag that follows N - 1 verbatim bits is itself the last coefficient's bit.
#pragma once

#include <initializer_list>

#include "gpu/kernels/common/bits.cuh"

// Each byte with every one written twice.
struct alignas(16) DoublingTable {
  struct Entry {
    u16 doubled;
    u16 weight; // half of 2 to the power of its length
  };
  Entry entries[256];

  constexpr DoublingTable() : entries() {
    for (u32 byte = 0; byte < 256; byte++) {
      u32 doubled = 0;
      u32 at = 0;
      for (u32 bit = 0; bit < 8; bit++, at++) {
        if (byte >> bit & 1) {
          doubled |= 3 << at++;
        }
      }
      entries[byte] = {(u16)doubled, (u16)(1 << (at - 1))};
    }
  }
};

// Each byte of a string whose ones come in pairs, with the second of each pair removed. A byte that
// starts with an odd number of ones starts within a pair. What remains is at the top of an entry
// and its length at the bottom, so that one funnel shift puts it before other bits.
struct alignas(16) SqueezingTable {
  u32 entries[256];

  constexpr SqueezingTable() : entries() {
    for (u32 byte = 0; byte < 256; byte++) {
      u32 leading = 0;
      while (byte >> leading & 1) {
        leading++;
      }
      u32 kept = 0;
      u32 length = 0;
      for (u32 bit = leading % 2; bit < 8; bit += 1 + (byte >> bit & 1), length++) {
        kept = kept >> 1 | (byte >> bit & 1) << 31;
      }
      entries[byte] = kept | length;
    }
  }
};

template <class Entry>
DEVICE const Entry &entry_for_byte(const Entry (&entries)[256], u32 word, int byte) {
  return *(const Entry *)((const char *)entries + scale_byte(word, byte, sizeof(Entry)));
}

// Two planes of a 1D block, by `known` and two bits of each coefficient.
struct alignas(16) PlanePairTable {
  struct Entry {
    u16 code;
    u16 state; // the code's length, and the new `known` << 8
  };
  Entry entries[4 * 256];

  constexpr PlanePairTable() : entries() {
    for (u32 index = 0; index < 4 * 256; index++) {
      u32 known = index / 256;
      u32 code = 0;
      u32 length = 0;
      for (u32 plane : {index % 256 >> 1 & 0x55, index & 0x55}) {
        for (u32 i = 0; i < known; i++) {
          code |= (plane >> 2 * i & 1) << length++;
        }
        code |= (u32)(plane >> 2 * known != 0) << length++;
        for (; known < 3 && plane >> 2 * known; known++) {
          if (plane >> 2 * known & 1) {
            code |= (plane >> 2 * known > 1 ? 3 : 1) << length++;
          }
          length++;
        }
      }
      entries[index] = {(u16)code, (u16)(length | known << 8)};
    }
  }
};

// One plane of a 1D block, by `known` and the next 7 bits, or fewer where the budget ends, with a
// one above them. An entry has the length, the new `known`, and the plane in the low bits of its
// upper four nibbles, so that doubling and adding gathers four planes there.
struct alignas(16) PlaneTable {
  static constexpr u32 LENGTH = 0x1f;
  static constexpr u32 KNOWN = 0xc00; // where a byte offset into the table has it
  u32 entries[4 * 256];

  static constexpr u32 parse(u32 known, u32 bits, u32 left) {
    u32 plane = 0;
    u32 at = 0;
    for (; at < known; at++) {
      plane |= (bits >> at & 1) << 4 * at;
    }
    for (bool more = bits >> at++ & 1; more;) {
      while (known < 3 && at < left && !(bits >> at++ & 1)) {
        known++;
      }
      plane |= 1U << 4 * known;
      more = known < 3 && bits >> at++ & 1;
      known += known < 3;
    }
    return plane << 16 | (at < left ? at : left) | known << 10;
  }

  constexpr PlaneTable() : entries() {
    for (u32 index = 0; index < 4 * 256; index++) {
      u32 bits = index % 256;
      u32 left = 0;
      while (bits >> left > 1) {
        left++;
      }
      entries[index] = parse(index / 256, bits & ~(1U << left), left);
    }
  }
};

CONSTANT DoublingTable doubling_table;
CONSTANT SqueezingTable squeezing_table;
CONSTANT PlanePairTable plane_pair_table;
CONSTANT PlaneTable plane_table;

template <int Dims>
DEVICE const auto &encoding_table() {
  if constexpr (Dims == 1) {
    return plane_pair_table;
  } else {
    return doubling_table;
  }
}

template <int Dims>
DEVICE const auto &decoding_table() {
  if constexpr (Dims == 1) {
    return plane_table;
  } else {
    return squeezing_table;
  }
}

// A table on its way to shared memory. A wait for other loads in between covers the wait for it.
template <class Table>
struct FetchedTable {
  static constexpr u32 packets = sizeof(Table) / sizeof(Packet<u32>);
  const Packet<u32> *source;
  u32 own[4]; // AMD's compiler would keep a Packet in scratch memory

  MEMBER explicit FetchedTable(const Table &table) : source((const Packet<u32> *)&table) {
    Packet<u32> packet = source[lesser(thread_index(), packets - 1)];
    UNROLLED for (u32 i = 0; i < 4; i++) { own[i] = packet.values[i]; }
  }

  // The copy is ready after the next barrier.
  MEMBER const Table &share() const {
    SHARED Packet<u32> copy[packets];
    if (thread_index() < packets) {
      copy[thread_index()] = packet_of(own);
    }
    if constexpr (packets > GPU_SMALLEST_GROUP) {
      ROLLED for (u32 i = thread_index() + group_size(); i < packets; i += group_size()) {
        copy[i] = source[i];
      }
    }
    return *in_shared_memory((const Table *)copy);
  }
};

template <class Table>
DEVICE const Table &share_table(const Table &table) {
  return FetchedTable<Table>(table).share();
}
