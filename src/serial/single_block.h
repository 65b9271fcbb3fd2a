/* One contiguous block of 4^dims values at any bit of a buffer, for callers that code blocks one at
 * a time. Link the CMake target zest_single_block. The coding must be valid, with no missing values
 * kept, no fit and no checks, and the floating-point environment must be the default one. No byte
 * after the block is touched, and earlier ones are only read. */
#ifndef ZEST_SERIAL_SINGLE_BLOCK_H
#define ZEST_SERIAL_SINGLE_BLOCK_H

#include "codec/coding.h"

/* Keeps the bits below `bit` and fills the block's last byte with zeros. Returns the block's length
 * in bits, or 0 if it ends beyond `capacity` bytes. */
uint32_t zest_encode_single_block(const zest_coding *coding, const void *values, uint8_t *buffer,
                                  uint64_t capacity, uint64_t bit);

/* `size` may be overstated. Returns the block's length in bits, or 0 if it ends beyond `size`
 * bytes. */
uint32_t zest_decode_single_block(const zest_coding *coding, void *values, const uint8_t *buffer,
                                  uint64_t size, uint64_t bit);

#endif
