/* Seeded random numbers (SplitMix64), the same on every machine. */
#ifndef ZEST_TESTS_RANDOM_H
#define ZEST_TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state) {
  uint64_t bits = *state += 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebULL;
  return bits ^ bits >> 31;
}

static inline uint64_t random_below(uint64_t *state, uint64_t limit) {
  return limit ? random_bits(state) % limit : 0;
}

/* Both ends are included. */
static inline int64_t random_between(uint64_t *state, int64_t least, int64_t most) {
  return least + (int64_t)random_below(state, (uint64_t)(most - least) + 1);
}

static inline bool one_in(uint64_t *state, uint64_t count) { return !random_below(state, count); }

/* In [-1, 1). */
static inline double random_real(uint64_t *state) {
  return (double)((int64_t)random_bits(state) >> 10) * 0x1p-53;
}

#endif
