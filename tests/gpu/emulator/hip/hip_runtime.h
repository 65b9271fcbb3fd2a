// What src/hip/intrinsics.cuh takes from HIP's headers and from AMD's compiler, in plain C++.
#pragma once

#include <cmath>
#include <cstdlib>

#include "codec/widening.h"
#include "emulator/threads.h"
#include "gpu/kernels/common/words.cuh"

#define __device__
#define __global__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define address_space(number)

#define threadIdx (emu_coordinate{emu_here.thread})
#define blockDim (emu_coordinate{emu_here.threads})
#define blockIdx (emu_coordinate{emu_here.group})
#define gridDim (emu_coordinate{emu_here.groups})

struct emu_coordinate {
  u32 x;
};

// Not every host compiler has these two.
#define __builtin_bit_cast(To, from) emu_bit_cast<To>(from)
#define _Float16 EmulatedHalf

template <class To, class From>
To emu_bit_cast(const From &from) {
  To to;
  __builtin_memcpy((void *)&to, &from, sizeof to);
  return to;
}

struct EmulatedHalf {
  u16 bits;

  EmulatedHalf() = default;

  explicit EmulatedHalf(float wide) {
    zest_widening plain = {};
    bits = (u16)zest_narrow_half(&plain, false, zest_bits_of_float(wide));
  }

  explicit operator float() const {
    zest_widening plain = {};
    return zest_float_of_bits(zest_widen_half(&plain, false, bits));
  }
};

inline void __syncthreads() { emu_meet_group(); }
inline u32 __lane_id() { return emu_here.thread % EMU_WAVE; }
inline u64 __ballot(bool yes) { return emu_meet_wave(EMU_VOTE, yes)->votes; }

inline int __shfl(int word, int lane, int width) {
  const emu_meeting *met = emu_meet_wave(EMU_SHUFFLE, word);
  // HIP's headers before ROCm 6 do not wrap the lane, and so would read the other squad.
  if (lane < 0 || lane >= width) {
    abort();
  }
  return (int)met->words[(__lane_id() & -width) + lane];
}

inline void __builtin_amdgcn_wave_barrier() { emu_meet_wave(EMU_BARRIER, 0); }
inline void __builtin_amdgcn_fence(int /*order*/, const char * /*scope*/) {}
inline const void *__builtin_amdgcn_kernarg_segment_ptr() { return emu_here.launch; }

// Lanes cannot meet here, since any subset of them may call it.
inline u32 __builtin_amdgcn_readfirstlane(u32 word) { return word; }

inline u32 __builtin_amdgcn_alignbit(u32 high, u32 low, u32 shift) {
  return (low | (u64)high << 32) >> shift % 32;
}

// Selectors above 7 give signs and constants, which NVIDIA's instruction does not.
inline u32 __builtin_amdgcn_perm(u32 high, u32 low, u32 selector) {
  if (selector & ~0x07070707U) {
    abort();
  }
  u32 word = 0;
  for (u32 shift = 0; shift < 32; shift += 8) {
    word |= (u32)((low | (u64)high << 32) >> 8 * (selector >> shift & 7) & 0xff) << shift;
  }
  return word;
}

inline u32 min(u32 a, u32 b) { return a < b ? a : b; }
inline int __clz(int word) { return word ? __builtin_clz(word) : 32; }
inline u32 __popc(u32 word) { return __builtin_popcount(word); }
inline u32 __umulhi(u32 a, u32 b) { return (u64)a * b >> 32; }
inline u64 __umul64hi(u64 a, u64 b) { return (__uint128_t)a * b >> 64; }

inline void __threadfence() {}

template <class T>
T atomicAdd(T *word, T amount) {
  return __sync_fetch_and_add(word, amount);
}

inline u32 atomicOr(u32 *word, u32 bits) { return __sync_fetch_and_or(word, bits); }

template <class T, class Value>
T atomicCAS(T *word, Value expected, Value wanted) {
  return __sync_val_compare_and_swap(word, expected, wanted);
}
