// The kernels' primitives in plain C++. src/cuda/intrinsics.cuh describes them.
#pragma once

#include <cmath>
#include <cstdlib>

#include "emulator/threads.h"
#include "gpu/kernels/common/words.cuh"

#define MEMBER inline
#define DEVICE static inline
#define SHARED static
#define CONSTANT static constexpr
#define KERNEL(threads, groups) static void
#define KERNEL_HANDLE(...) ((const void *)run_with_launch<__VA_ARGS__>)

template <class Launch>
static void call_kernel(void (*kernel)(Launch), const void *launch) {
  kernel(*(const Launch *)launch);
}

template <auto Kernel>
static void run_with_launch(const void *launch) {
  call_kernel(Kernel, launch);
}

DEVICE u32 thread_index() { return emu_here.thread; }
DEVICE u32 group_size() { return emu_here.threads; }
DEVICE u32 group_index() { return emu_here.group; }
DEVICE u32 group_count() { return emu_here.groups; }
DEVICE u32 *group_memory() { return emu_here.shared; }
DEVICE bool group_any(bool yes) { return emu_meet_group(yes); }
DEVICE void group_sync() { emu_meet_group(false); }
DEVICE void squad_sync() { emu_meet_squad(0); }
DEVICE u32 squad_read(u32 word, u32 lane) { return emu_meet_squad(word)[lane]; }

DEVICE u32 squad_add_below(u32 term, u32 distance) {
  const u32 *terms = emu_meet_squad(term);
  u32 lane = thread_index() % GPU_SQUAD;
  return term + (lane >= distance ? terms[lane - distance] : 0);
}

DEVICE u32 squad_vote(bool yes) {
  const u32 *votes = emu_meet_squad(yes);
  u32 all = 0;
  for (u32 lane = 0; lane < GPU_SQUAD; lane++) {
    all |= votes[lane] << lane;
  }
  return all;
}

DEVICE u32 count_ones(u32 word) { return __builtin_popcount(word); }
DEVICE u32 bit_length(u32 word) { return word ? 32 - __builtin_clz(word) : 0; }
DEVICE u32 multiply_high(u32 a, u32 b) { return (u64)a * b >> 32; }
DEVICE u64 multiply_high(u64 a, u64 b) { return (__uint128_t)a * b >> 64; }
DEVICE float multiply_add(float a, float b, float c) { return std::fma(a, b, c); }
DEVICE double multiply_add(double a, double b, double c) { return std::fma(a, b, c); }
DEVICE float magnitude_of(float value) { return std::fabs(value); }
DEVICE double magnitude_of(double value) { return std::fabs(value); }
DEVICE float larger_of(float a, float b) { return std::fmax(a, b); }
DEVICE float round_to_zero(float value) { return std::trunc(value); }
DEVICE double round_to_zero(double value) { return std::trunc(value); }

DEVICE u32 funnel_right(u32 low, u32 high, u32 shift) {
  return (low | (u64)high << 32) >> shift % 32;
}
DEVICE u32 funnel_left(u32 low, u32 high, u32 shift) {
  return (low | (u64)high << 32) << shift % 32 >> 32;
}
DEVICE u32 low_mask(u32 bits) { return bits < 32 ? ~(~0U << bits) : ~0U; }
template <bool InvertsSet = false, bool InvertsClear = false>
DEVICE u32 blend(u32 where_set, u32 where_clear, u32 mask) {
  return ((InvertsSet ? ~where_set : where_set) & mask) |
         ((InvertsClear ? ~where_clear : where_clear) & ~mask);
}

// AMD's layout, since the other is the one that runs on real hardware.
DEVICE u32 byte_selector(u32 a, u32 b, u32 c, u32 d) { return a | b << 8 | c << 16 | d << 24; }

DEVICE u32 permute_bytes(u32 low, u32 high, u32 selector) {
  u32 word = 0;
  for (u32 shift = 0; shift < 32; shift += 8) {
    word |= (u32)((low | (u64)high << 32) >> 8 * (selector >> shift & 0xff) & 0xff) << shift;
  }
  return word;
}

DEVICE u32 scale_byte(u32 word, int byte, u32 factor) { return (word >> 8 * byte & 0xff) * factor; }

DEVICE u32 opaque(u32 word) { return word; }

template <class Launch>
DEVICE const Launch &reread(const Launch &launch) {
  return launch;
}

template <class T>
DEVICE T *in_global_memory(T *pointer) {
  return pointer;
}

DEVICE u32 shared_address(const void *pointer) {
  return (u32)((const char *)pointer - (const char *)group_memory());
}

template <class T>
DEVICE T *in_shared_memory(T *pointer) {
  return pointer;
}

// A host compiler drops loads whose values go unused, and so would hide a wrong address.
DEVICE u32 *shared_words(u32 address) {
  if (address > emu_here.shared_bytes) {
    abort();
  }
  return (u32 *)((char *)group_memory() + address);
}

// Reads, so that the sanitizers and the guard pages check the address.
template <class T>
DEVICE const T &uniform(const T &shared) {
  return shared;
}

DEVICE void prefetch(const void *global) { (void)*(const volatile u8 *)global; }
DEVICE void memory_fence() {}
DEVICE void allow_next_launch() {}
DEVICE void await_earlier_launch() {}

DEVICE u64 atomic_add(u64 *word, u64 amount) { return (*word += amount) - amount; }

DEVICE void atomic_or(u32 *word, u32 bits) { *word |= bits; }

DEVICE u64 atomic_swap_if(u64 *word, u64 expected, u64 wanted) {
  return __sync_val_compare_and_swap(word, expected, wanted);
}

DEVICE u32 atomic_swap_if(u32 *word, u32 expected, u32 wanted) {
  return __sync_val_compare_and_swap(word, expected, wanted);
}

DEVICE void merge_bits(u32 *word, u32 bits, u32 mask) {
  for (u8 *byte = (u8 *)word; mask; byte++, bits >>= 8, mask >>= 8) {
    if (mask & 0xff) {
      *byte = (u8)blend(bits, *byte, mask);
    }
  }
}
