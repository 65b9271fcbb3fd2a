// A compressed buffer as words, counted from an aligned packet. It may start and end at any byte,
// and no access strays outside it.
#pragma once

#include "gpu/kernels/common/bits.cuh"

struct Buffer {
  u32 *words;
  u32 lead; // bits of the first packet that precede the buffer
  u64 size;
  u32 *edge_bytes; // eight zeroed words

  MEMBER Buffer(u8 *bytes, u64 byte_count, u32 *zeroed)
      : words(in_global_memory((u32 *)(bytes - (uintptr_t)bytes % 16))),
        lead((uintptr_t)bytes % 16 * 8), size(lesser(byte_count, (u64)1 << 59)),
        edge_bytes(zeroed) {}

  MEMBER u64 bits() const { return 8 * size; }
  MEMBER u8 *bytes() const { return (u8 *)words + lead / 8; }

  MEMBER bool holds_words(u64 first, u64 count) const {
    return 32 * first >= lead && 32 * (first + count) <= lead + bits();
  }

  // Bytes outside the buffer read as zero.
  MEMBER u32 load(u64 word) const {
    if (holds_words(word, 1)) {
      return words[word];
    }
    u32 value = 0;
    ROLLED for (u32 i = 0; i < 4; i++) {
      u64 byte = 4 * word + i - lead / 8;
      value |= byte < size ? (u32)bytes()[byte] << 8 * i : 0;
    }
    return value;
  }

  MEMBER u32 peek(u64 bit) const {
    u64 at = lead + bit;
    return funnel_right(load(at / 32), load(at / 32 + 1), (u32)at);
  }

  // Atomic operations take whole words, which at the buffer's ends would reach outside it. There
  // the parts of a byte gather in a word of their own, and each writer copies that until it stands
  // still.
  MEMBER void merge_at_edge(u64 word, u32 place, u32 bits, u32 mask) const {
    volatile u8 *byte = (u8 *)(words + word) + place;
    u32 *gathered = edge_bytes + (32 * word < lead ? 0 : 4) + place;
    u32 own = mask << 8 | (bits & mask);
    merge_bits(gathered, own, own);
    for (u32 copied = 0, seen; memory_fence(), (seen = *(volatile u32 *)gathered) != copied;
         copied = seen) {
      *byte = (u8)blend(seen, *byte, seen >> 8);
    }
  }

  // Stores the masked bits only; they must lie in the buffer.
  MEMBER void store(u64 word, u32 value, u32 mask) const {
    if (mask == ~0U) {
      words[word] = value;
      return;
    }
    bool shares_a_byte = (mask ^ mask >> 1) & 0x7f7f7f7f;
    if (shares_a_byte && holds_words(word, 1)) {
      merge_bits(words + word, value, mask);
      return;
    }
    ROLLED for (u32 i = 0; i < 4; i++) {
      u32 byte_mask = mask >> 8 * i & 0xff;
      if (byte_mask == 0xff) {
        ((u8 *)(words + word))[i] = (u8)(value >> 8 * i);
      } else if (byte_mask) {
        merge_at_edge(word, i, value >> 8 * i, byte_mask);
      }
    }
  }

  // At most 32 bits, at any position.
  MEMBER void put(u64 bit, u32 value, u32 count) const {
    u64 at = lead + bit;
    u64 shifted = (u64)value << at % 32;
    u64 mask = (u64)low_mask(count) << at % 32;
    ROLLED for (u64 word = at / 32; mask; word++, shifted >>= 32, mask >>= 32) {
      store(word, (u32)shifted, (u32)mask);
    }
  }
};

// One field of a launch.
struct Item {
  Buffer buffer;
  zest_result *result;
};

DEVICE Item find_item(const gpu_buffer &launch, u32 number) {
  u8 *bytes = launch.bytes;
  u64 size = launch.size;
  if (launch.items) { // opaque, or AMD's compiler chooses between addresses, in scratch memory
    bytes = (u8 *)opaque((u64)launch.items[number].buffer);
    size = opaque(launch.items[number].size);
  }
  if (launch.compressed) {
    size = launch.compressed[number].status ? 0 : lesser(size, launch.compressed[number].size);
  }
  zest_result *result = launch.results + number;
  return {Buffer(bytes, size, (u32 *)result->reserved), result};
}

DEVICE u64 start_of(const gpu_buffer &launch, u64 start) {
  return launch.found_start ? opaque(*launch.found_start) : start;
}

// The first failure stands.
DEVICE void report_failure(zest_result *result, u32 status) {
  if (*(volatile u32 *)&result->status == ZEST_OK) {
    atomic_swap_if(&result->status, opaque((u32)ZEST_OK),
                   opaque(status)); // or AMD keeps them ready
  }
}

// A result may be in host memory, where each atomic operation is a slow trip.
DEVICE void report_warnings(zest_result *result, u32 warnings) {
  if (warnings && (*(volatile u32 *)&result->warnings & warnings) != warnings) {
    merge_bits(&result->warnings, warnings, warnings);
  }
}

DEVICE void report_end(const Item &item, u64 end) {
  item.result->bits = end;
  item.result->size = lesser(zest_padded_bytes(end), item.buffer.size);
}

DEVICE u32 header_word_bits(const gpu_buffer &launch, u32 word) {
  return launch.header_bits > 32 * word ? lesser(launch.header_bits - 32 * word, 32U) : 0;
}

// Selects in registers: indexing the launch's array would copy it to scratch memory.
DEVICE u32 header_word(const gpu_buffer &launch, u32 field, u32 word) {
  if (launch.shapes) {
    return launch.shapes[field].header[word];
  }
  u32 value = 0;
  UNROLLED for (u32 i = 0; i < 5; i++) { value |= i == word ? launch.header[i] : 0; }
  return value;
}

// What can be said against a stream before its blocks are read.
DEVICE u32 check_opening(const gpu_buffer &launch, const Item &item, u32 number) {
  if (launch.compressed && launch.compressed[number].status) {
    return launch.compressed[number].status;
  }
  if (item.buffer.bits() < launch.header_bits) {
    return ZEST_ERROR_TRUNCATED;
  }
  ROLLED for (u32 i = 0; header_word_bits(launch, i); i++) {
    if ((item.buffer.peek(32 * i) ^ header_word(launch, number, i)) &
        low_mask(header_word_bits(launch, i))) {
      return ZEST_ERROR_MISMATCH;
    }
  }
  return ZEST_OK;
}
