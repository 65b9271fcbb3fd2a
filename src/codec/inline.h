/* The headers in this folder hold the format's rules. They compile as C, CUDA and HIP. */
#ifndef ZEST_CODEC_INLINE_H
#define ZEST_CODEC_INLINE_H

#include "codec/invariant.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__CUDACC__) || defined(__HIP__)
#define ZEST_INLINE                                                                                \
  static inline __attribute__((host)) __attribute__((device)) __attribute__((always_inline))
#else
#define ZEST_INLINE static inline __attribute__((always_inline))
#endif

ZEST_INLINE uint64_t zest_min(uint64_t a, uint64_t b) { return a < b ? a : b; }
ZEST_INLINE uint64_t zest_max(uint64_t a, uint64_t b) { return a > b ? a : b; }

ZEST_INLINE uint64_t zest_divide_up(uint64_t count, uint64_t divisor) {
  return count / divisor + (count % divisor != 0);
}

/* The size of a finished stream: whole 64-bit words. */
ZEST_INLINE uint64_t zest_padded_bytes(uint64_t bits) { return zest_divide_up(bits, 64) * 8; }

#endif
