// The primitives that CUDA and HIP spell alike.
#pragma once

#include "gpu/kernels/common/words.cuh"

#define MEMBER __device__ __forceinline__
#define DEVICE static MEMBER
#define SHARED __shared__
#define CONSTANT static __device__ const
#define KERNEL_HANDLE(...) ((const void *)__VA_ARGS__)

DEVICE u32 group_index() { return blockIdx.x; }
DEVICE u32 group_count() { return gridDim.x; }
DEVICE void group_sync() { __syncthreads(); }

DEVICE u32 *group_memory() {
  extern __shared__ u64 sized_at_launch[] __attribute__((aligned(16)));
  return (u32 *)sized_at_launch;
}

DEVICE u32 count_ones(u32 word) { return __popc(word); }

DEVICE u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
DEVICE u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }
DEVICE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
DEVICE double multiply_add(double a, double b, double c) { return fma(a, b, c); }
DEVICE float magnitude_of(float value) { return fabsf(value); }
DEVICE double magnitude_of(double value) { return fabs(value); }
DEVICE float larger_of(float a, float b) { return fmaxf(a, b); }
DEVICE float smaller_of(float a, float b) { return fminf(a, b); }
DEVICE float round_to_zero(float value) { return truncf(value); }
DEVICE double round_to_zero(double value) { return trunc(value); }

DEVICE void memory_fence() { __threadfence(); }

DEVICE u64 atomic_add(u64 *word, u64 amount) {
  return atomicAdd((unsigned long long *)word, (unsigned long long)amount);
}

DEVICE void atomic_or(u32 *word, u32 bits) { atomicOr(word, bits); }

DEVICE u64 atomic_swap_if(u64 *word, u64 expected, u64 wanted) {
  return atomicCAS((unsigned long long *)word, expected, wanted);
}

DEVICE u32 atomic_swap_if(u32 *word, u32 expected, u32 wanted) {
  return atomicCAS(word, expected, wanted);
}
