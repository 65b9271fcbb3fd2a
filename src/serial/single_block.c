#include "serial/single_block.h"

#include <string.h>

#include "codec/plain_block.h"

static zest_plain_bits bits_of(const uint8_t *buffer, uint64_t size, uint64_t bit) {
  return (zest_plain_bits){(uint8_t *)buffer, bit, zest_min(size, UINT64_MAX / 16) * 8};
}

uint32_t zest_encode_single_block(const zest_coding *coding, const void *values, uint8_t *buffer,
                                  uint64_t capacity, uint64_t bit) {
  uint64_t block[ZEST_MAX_BLOCK_VALUES] = {0};
  size_t bytes = coding->width / 8;
  zest_plain_bits out = bits_of(buffer, capacity, bit);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    memcpy(&block[i], (const char *)values + i * bytes, bytes);
  }
  zest_plain_encode_block(coding, block, &out);
  return out.bit <= out.end ? (uint32_t)(out.bit - bit) : 0;
}

uint32_t zest_decode_single_block(const zest_coding *coding, void *values, const uint8_t *buffer,
                                  uint64_t size, uint64_t bit) {
  uint64_t block[ZEST_MAX_BLOCK_VALUES] = {0};
  size_t bytes = coding->width / 8;
  zest_plain_bits in = bits_of(buffer, size, bit);
  bool whole = zest_plain_decode_block(coding, &in, block);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    memcpy((char *)values + i * bytes, &block[i], bytes);
  }
  return whole ? (uint32_t)(in.bit - bit) : 0;
}
