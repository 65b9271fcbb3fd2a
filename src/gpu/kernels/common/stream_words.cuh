// The 64-bit words of a stream, which may start at any byte.
#pragma once

#include "gpu/kernels/common/buffer.cuh"

DEVICE void write_word(u8 *bytes, u64 word, u64 value) {
  u8 *at = bytes + 8 * word;
  if ((uintptr_t)at % 8 == 0) {
    *(u64 *)at = value;
  } else {
    ROLLED for (u32 i = 0; i < 8; i++) { at[i] = (u8)(value >> 8 * i); }
  }
}

// Unlike zest_load_word, this may read what the same kernel writes.
DEVICE u64 read_word(const u8 *bytes, u64 word) {
  const u8 *at = bytes + 8 * word;
  if ((uintptr_t)at % 8 == 0) {
    return *(const u64 *)at;
  }
  u64 value = 0;
  UNROLLED for (u32 i = 0; i < 8; i++) { value |= (u64)at[i] << 8 * i; }
  return value;
}

// Drops a word that does not fit.
DEVICE void store_word(const Buffer &buffer, u64 word, u64 value) {
  if (8 * (word + 1) <= buffer.size) {
    write_word(buffer.bytes(), word, value);
  }
}
