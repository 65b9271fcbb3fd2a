/* One contiguous block of 4^dims values, for callers that code blocks one at a time. Link the CMake
 * target zest_single_block. The coding must be valid, with no missing values kept, no fit and no
 * checks, and the floating-point environment must be the default one. */
#ifndef ZEST_SERIAL_SINGLE_BLOCK_H
#define ZEST_SERIAL_SINGLE_BLOCK_H

#include <stdatomic.h>

#include "serial/single/coder.h"

/* The coders of the instruction set in use, by whether values are wide. NULL until it is chosen. */
extern __attribute__((visibility("hidden")))
const zest_single_coders *const *_Atomic zest_chosen_single_coders;

/* Chooses those of this engine, or for NULL of the one that ZEST_ISA allows. */
struct zest_engine;
const zest_single_coders *const *zest_use_single_coders_of(const struct zest_engine *engine);

/* These are inline so that a caller that knows its type and dimensions pays for no more than a
 * call.
 */
ZEST_INLINE const zest_single_coder *zest_single_coder_for(const zest_coding *coding) {
  const zest_single_coders *const *chosen =
      atomic_load_explicit(&zest_chosen_single_coders, memory_order_acquire);
  chosen = chosen ? chosen : zest_use_single_coders_of(NULL);
  return &chosen[coding->width == 64]->by_kind[coding->floating][coding->dims - 1];
}

ZEST_INLINE zest_params zest_single_params(const zest_coding *coding) {
  return (zest_params){coding->minbits, coding->maxbits, coding->maxprec, coding->minexp};
}

/* Goes on from `bit`, below 64, of the stage's first word, which is zero from there up. Returns the
 * block's length before any padding to minbits, and leaves its last word zero from there up. */
ZEST_INLINE uint32_t zest_encode_single_block(const zest_coding *coding, const void *values,
                                              uint64_t stage[ZEST_SINGLE_STAGE_WORDS],
                                              uint64_t bit) {
  return zest_single_coder_for(coding)->encode(zest_single_params(coding), values, stage, bit);
}

/* `size` may be overstated, up to 2^60: no byte after the block is read. Returns the block's length
 * in bits, or 0 if it ends beyond `size` bytes. */
ZEST_INLINE uint32_t zest_decode_single_block(const zest_coding *coding, void *values,
                                              const uint8_t *buffer, uint64_t size, uint64_t bit) {
  return zest_single_coder_for(coding)->decode(zest_single_params(coding), values, buffer, size,
                                               bit);
}

#endif
