/* Reads what precedes a block's planes. */
#ifndef ZEST_SERIAL_CODER_DECODE_HEADER_H
#define ZEST_SERIAL_CODER_DECODE_HEADER_H

#include "serial/batch.h"
#include "serial/coder/block_reader.h"

/* Returns the number of planes that follow. */
ZEST_INLINE uint64_t get_header(block_reader *in, const zest_coding *coding, unsigned dims,
                                uint32_t *exponent) {
  unsigned width = coding->width;
  *exponent = 0;
  if (coding->floating && UNLIKELY(!take(in, 1))) {
    return 0;
  }
  if (zest_is_reversible(coding)) {
    if (coding->floating) {
      *exponent = take(in, 1) ? ZEST_PATTERNS : (uint32_t)take(in, zest_exponent_bits(width));
    }
    return take(in, zest_precision_bits(width)) + 1;
  }
  if (!coding->floating) {
    return zest_min(coding->maxprec, width);
  }
  *exponent = (uint32_t)take(in, zest_exponent_bits(width));
  int wanted = zest_planes_wanted((int)*exponent - zest_exponent_bias(width), coding->minexp, dims);
  return zest_planes_coded(wanted, coding->maxprec, width);
}

#endif
