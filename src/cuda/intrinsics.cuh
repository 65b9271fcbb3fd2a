// The primitives that the kernels are written in, for NVIDIA GPUs.
#pragma once

#include "gpu/kernels/common/builtins.cuh"

// The registers of a multiprocessor are to hold `groups` groups.
#define KERNEL(threads, groups) static __global__ void __launch_bounds__(threads, groups)

// Qualifies a type in shared memory that is read at each use, and so kept in no register.
#define VOLATILE_SHARED volatile

// For a volatile word in a conditional expression. AMD's compiler would else choose between two
// addresses, and keep the other word in scratch memory.
#define BY_VALUE(word) (word)

DEVICE u32 thread_index() { return threadIdx.x; }

// Read at each use, or it is kept across the plane coder, in scratch memory.
DEVICE u32 group_size() {
  u32 size;
  asm volatile("mov.u32 %0, %%ntid.x;" : "=r"(size));
  return size;
}

// Selects bytes of the pair (low, high), numbered 0 to 7, for the bytes of a word.
DEVICE u32 byte_selector(u32 a, u32 b, u32 c, u32 d) { return a | b << 4 | c << 8 | d << 12; }

DEVICE u32 permute_bytes(u32 low, u32 high, u32 selector) {
  u32 word;
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(word) : "r"(low), "r"(high), "r"(selector));
  return word;
}

// One byte of a word times a small number, in one instruction that spares the integer pipe.
DEVICE u32 scale_byte(u32 word, int byte, u32 factor) {
  return __dp4a(word, factor << 8 * byte, 0U);
}

// The low and the high word of (low, high) shifted by `shift` modulo 32.
DEVICE u32 funnel_right(u32 low, u32 high, u32 shift) { return __funnelshift_r(low, high, shift); }
DEVICE u32 funnel_left(u32 low, u32 high, u32 shift) { return __funnelshift_l(low, high, shift); }

// Counting leading zeros would take two additions more.
DEVICE u32 bit_length(u32 word) {
  u32 highest;
  asm("bfind.u32 %0, %1;" : "=r"(highest) : "r"(word));
  return highest + 1;
}

// All ones from 32 upward.
DEVICE u32 low_mask(u32 bits) { return __funnelshift_lc(~0U, 0U, bits); }

// Left to itself the compiler makes two instructions of this when the mask is a constant, and more
// if a source is inverted.
template <bool InvertsSet = false, bool InvertsClear = false>
DEVICE u32 blend(u32 where_set, u32 where_clear, u32 mask) {
  constexpr u32 truth_table = 0xe4 ^ (InvertsSet ? 0xaa : 0) ^ (InvertsClear ? 0x55 : 0);
  u32 word;
  asm("lop3.b32 %0, %1, %2, %3, %4;"
      : "=r"(word)
      : "r"(where_set), "r"(where_clear), "r"(mask), "n"(truth_table));
  return word;
}

// The float16 in the low half of a word. A NaN loses its payload.
DEVICE float widen_float16(u32 word) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"((u16)word));
  return wide;
}

// To the nearest, and to even at a tie.
DEVICE u32 round_to_float16(float wide) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
  return bits;
}

// Hides a value's origin, so that what is computed from it is not kept in registers from earlier.
DEVICE u32 opaque(u32 word) {
  asm volatile("" : "+r"(word));
  return word;
}

// The kernel's argument again. AMD's compiler would else work out everything that follows from it
// before a loop, and keep that in registers.
template <class Launch>
DEVICE const Launch &reread(const Launch &launch) {
  return launch;
}

// A pointer that was loaded from memory would otherwise take the slower generic accesses.
template <class T>
DEVICE T *in_global_memory(T *pointer) {
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

// Shared memory by 32-bit byte addresses, which the compiler cannot mistake for generic ones. On
// sm_90 an address depends on a special register, which is read again at every use unless the
// address comes from a shuffle. So the whole squad calls these two.
DEVICE u32 shared_address(const void *pointer) {
  return __shfl_sync(~0U, (u32)__cvta_generic_to_shared(pointer), 0);
}

template <class T>
DEVICE T *in_shared_memory(T *pointer) {
  return (T *)__cvta_shared_to_generic(shared_address(pointer));
}

DEVICE u32 *shared_words(u32 address) { return (u32 *)__cvta_shared_to_generic(address); }

template <class T>
DEVICE const T &uniform(const T &shared) {
  return shared;
}

DEVICE u32 squad_read(u32 word, u32 lane) { return __shfl_sync(~0U, word, lane); }

// Adds the term of the lane that is `distance` below, if there is one.
DEVICE u32 squad_add_below(u32 term, u32 distance) {
  asm volatile("{ .reg .u32 below; .reg .pred exists;"
               "shfl.sync.up.b32 below|exists, %0, %1, 0, 0xffffffff;"
               "@exists add.u32 %0, %0, below; }"
               : "+r"(term)
               : "r"(distance));
  return term;
}

DEVICE u32 squad_vote(bool yes) { return __ballot_sync(~0U, yes); }
DEVICE bool group_any(bool yes) { return __syncthreads_or(yes); }
DEVICE void squad_sync() { __syncwarp(); }

// Brings memory into the cache that all groups share, without waiting.
DEVICE void prefetch(const void *global) { asm volatile("prefetch.global.L2 [%0];" ::"l"(global)); }

// A launch that starts early (gpu_plan) does so once every group of the one before has allowed it,
// and must await that one's end before it touches what that one does.
#if __CUDA_ARCH__ >= 900
DEVICE void allow_next_launch() { asm volatile("griddepcontrol.launch_dependents;"); }
DEVICE void await_earlier_launch() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
#else
DEVICE void allow_next_launch() {}
DEVICE void await_earlier_launch() {}
#endif

// Replaces the masked bits while other groups replace the others.
DEVICE void merge_bits(u32 *word, u32 bits, u32 mask) {
  atomicAnd(word, ~mask | bits);
  atomicOr(word, mask & bits);
}
