/* The coders of single blocks for one instruction set and width. single_block.h says what they do.
 */
#ifndef ZEST_SERIAL_SINGLE_CODER_H
#define ZEST_SERIAL_SINGLE_CODER_H

#include "codec/coding.h"
#include "zest.h"

/* The encoder runs past a budget before it cuts back. */
enum { ZEST_SINGLE_STAGE_WORDS = ZEST_DEFAULT_MAXBITS / 64 + 16 };

typedef struct zest_single_coder {
  uint32_t (*encode)(zest_params params, const void *values, uint64_t *stage, uint64_t bit);
  uint32_t (*decode)(zest_params params, void *values, const uint8_t *buffer, uint64_t size,
                     uint64_t bit);
} zest_single_coder;

typedef struct zest_single_coders {
  zest_single_coder by_kind[2][4]; /* whether floating, and dimensions */
} zest_single_coders;

#endif
