// Short names for the integers that kernels compute in.
#pragma once

#include "gpu/launch/codec.h"

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;

// An array stays in registers only if every loop over it is unrolled, which nvcc does not do for a
// range-based loop.
#if defined(__CUDACC__) || defined(__HIP__)
#define UNROLLED _Pragma("unroll")
#define IN_FOURS _Pragma("unroll 4")
#define ROLLED _Pragma("unroll 1")
#else
#define UNROLLED
#define IN_FOURS
#define ROLLED
#endif
