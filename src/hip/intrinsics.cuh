// The primitives that the kernels are written in, for HIP. src/cuda/intrinsics.cuh describes them.
#pragma once

#if defined(__HIP_PLATFORM_NVIDIA__)
#include "cuda/intrinsics.cuh"

// The counts of groups are for CUDA's, which in 4D are half as large.
#undef KERNEL
#define KERNEL(threads, groups)                                                                    \
  static __global__ void __launch_bounds__(threads, (threads) == GPU_GROUP_4D ? 1 : groups)
#else

#include <hip/hip_runtime.h>

#include "gpu/kernels/common/builtins.cuh"

// A second bound, of two waves a SIMD, would send what exceeds 256 registers to scratch memory and
// not to the accumulators. Kernels that fit 256 get the same code either way.
#define KERNEL(threads, groups) static __global__ void __launch_bounds__(threads)

// The compiler infers no address space for a volatile access.
#define VOLATILE_SHARED volatile __attribute__((address_space(3)))

#define BY_VALUE(word) (+(word))

DEVICE u32 byte_selector(u32 a, u32 b, u32 c, u32 d) { return a | b << 8 | c << 16 | d << 24; }

DEVICE u32 permute_bytes(u32 low, u32 high, u32 selector) {
  return __builtin_amdgcn_perm(high, low, selector);
}

DEVICE u32 scale_byte(u32 word, int byte, u32 factor) { return (word >> 8 * byte & 0xff) * factor; }

DEVICE u32 funnel_right(u32 low, u32 high, u32 shift) {
  return __builtin_amdgcn_alignbit(high, low, shift);
}

DEVICE u32 funnel_left(u32 low, u32 high, u32 shift) {
  return ((low | (u64)high << 32) << (shift & 31)) >> 32;
}

DEVICE u32 bit_length(u32 word) { return 32 - __clz((int)word); }
DEVICE u32 low_mask(u32 bits) { return bits < 32 ? (1U << bits) - 1 : ~0U; }

template <bool InvertsSet = false, bool InvertsClear = false>
DEVICE u32 blend(u32 where_set, u32 where_clear, u32 mask) {
  return ((InvertsSet ? ~where_set : where_set) & mask) |
         ((InvertsClear ? ~where_clear : where_clear) & ~mask);
}

DEVICE float widen_float16(u32 word) { return (float)__builtin_bit_cast(_Float16, (u16)word); }
DEVICE u32 round_to_float16(float wide) { return __builtin_bit_cast(u16, (_Float16)wide); }

DEVICE u32 opaque(u32 word) {
  asm volatile("" : "+v"(word));
  return word;
}

// Opaque for the same reason as `reread`.
DEVICE u32 thread_index() { return opaque(threadIdx.x); }
DEVICE u32 group_size() { return blockDim.x; }

template <class Launch>
DEVICE const Launch &reread(const Launch & /*launch*/) {
  auto arguments = __builtin_amdgcn_kernarg_segment_ptr();
  asm volatile("" : "+s"(arguments));
  return *(const Launch *)arguments;
}

// What all lanes read alike from shared memory, in scalar registers, which spares the vector ones.
template <class T>
DEVICE T uniform(const T &shared) {
  u32 words[sizeof(T) / 4];
  __builtin_memcpy(words, &shared, sizeof words);
  _Pragma("unroll") for (u32 &word : words) { word = __builtin_amdgcn_readfirstlane(word); }
  return __builtin_bit_cast(T, words);
}

// Without the integer between them the compiler cancels the two casts, and makes flat_
// instructions. Those count as accesses to LDS too, so a wait for LDS would also wait for them.
template <class T>
DEVICE T *in_global_memory(T *pointer) {
  return (T *)(__attribute__((address_space(1))) T *)(uintptr_t)pointer;
}

DEVICE u32 shared_address(const void *pointer) {
  return (u32)((const char *)pointer - (const char *)group_memory());
}

template <class T>
DEVICE T *in_shared_memory(T *pointer) {
  return pointer;
}

DEVICE u32 *shared_words(u32 address) { return (u32 *)((char *)group_memory() + address); }

DEVICE u32 squad_read(u32 word, u32 lane) { return __shfl((int)word, (int)lane, GPU_SQUAD); }

// __shfl_up would have each distance's lane kept through a kernel's outer loop.
DEVICE u32 squad_add_below(u32 term, u32 distance) {
  u32 lane = thread_index() % GPU_SQUAD;
  u32 below = squad_read(term, (lane - distance) % GPU_SQUAD);
  return term + (lane >= distance ? below : 0);
}

// A vote has a bit for each lane of the wave, of which this squad may be the upper half.
DEVICE u32 squad_vote(bool yes) { return (u32)(__ballot(yes) >> (__lane_id() & GPU_SQUAD)); }

// __syncthreads_or would keep a register for the thread's other two coordinates until it is called.
DEVICE bool group_any(bool yes) {
  SHARED u32 votes[GPU_GROUP_4D / GPU_SQUAD];
  votes[thread_index() / GPU_SQUAD] = squad_vote(yes);
  group_sync();
  bool any = squad_vote(votes[min(thread_index() % GPU_SQUAD, group_size() / GPU_SQUAD - 1)]);
  group_sync();
  return any;
}

// A wave's lanes run in step, so only the compiler and the memory queue need ordering.
DEVICE void squad_sync() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

DEVICE void prefetch(const void * /*global*/) {}
DEVICE void allow_next_launch() {}
DEVICE void await_earlier_launch() {}

// The word may be in host memory, and PCIe has compare-and-swap but no AND or OR.
DEVICE void merge_bits(u32 *word, u32 bits, u32 mask) {
  u32 expected = 0;
  for (u32 seen; (seen = atomicCAS(word, expected, blend(bits, expected, mask))) != expected;) {
    expected = seen;
  }
}

#endif
