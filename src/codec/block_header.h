/* What precedes a block's planes, lowest bit first:
 *
 *   lossy integers       nothing
 *   lossy reals          1, exponent
 *   reversible integers  planes - 1
 *   reversible reals     1, 0, exponent, planes - 1;  or  1, 1, planes - 1  for bit patterns
 *
 * A block of reals with no planes is a single 0. The width, the dimensions and `reversible` repeat
 * the coding's, so that a caller can make them constants. */
#ifndef ZEST_CODEC_BLOCK_HEADER_H
#define ZEST_CODEC_BLOCK_HEADER_H

#include "codec/coding.h"

/* In place of a biased exponent: a reversible block that holds bit patterns. */
enum { ZEST_PATTERNS = 4096 };

typedef struct zest_block_header_code {
  uint32_t bits;
  uint32_t length;
} zest_block_header_code;

/* Written without branches on the block, so that a loop over blocks becomes vector code. */
ZEST_INLINE zest_block_header_code zest_code_block_header(const zest_coding *coding, unsigned width,
                                                          bool reversible, uint32_t biased,
                                                          uint32_t planes) {
  uint32_t floating = -(uint32_t)coding->floating, coded = -(uint32_t)(planes != 0);
  uint32_t exponent_bits = zest_exponent_bits(width);
  uint32_t bits = (biased << 1 | 1) & floating, length = (1 + exponent_bits) & floating;
  if (reversible) {
    uint32_t patterns = -(uint32_t)(biased == ZEST_PATTERNS);
    bits = ((biased & ~patterns) << 2 | (patterns & 2) | 1) & floating;
    length = (2 + (exponent_bits & ~patterns)) & floating;
    bits |= (planes - 1) << length;
    length += zest_precision_bits(width);
  }
  zest_block_header_code code = {bits & coded, (length & coded) | (1 & ~coded)};
  return code;
}

typedef struct zest_block_header {
  int exponent; /* 0 where the block has none */
  int planes;
  uint32_t length;
  bool as_patterns;
} zest_block_header;

/* Any bits are some header. */
ZEST_INLINE zest_block_header zest_parse_block_header(const zest_coding *coding, unsigned width,
                                                      unsigned dims, bool reversible,
                                                      uint32_t bits) {
  zest_block_header header = {0, (int)(coding->maxprec < width ? coding->maxprec : width), 0,
                              false};
  if (coding->floating) {
    if (__builtin_expect(!(bits & 1), 0)) {
      header.planes = 0;
      header.length = 1;
      return header;
    }
    header.length = reversible ? 2 : 1;
    header.as_patterns = reversible && bits & 2;
    if (!header.as_patterns) {
      uint32_t biased = bits >> header.length & ((1U << zest_exponent_bits(width)) - 1);
      header.exponent = (int)biased - zest_exponent_bias(width);
      header.length += zest_exponent_bits(width);
    }
    header.planes = (int)zest_planes_coded(
        zest_planes_wanted(header.exponent, coding->minexp, dims), coding->maxprec, width);
  }
  if (reversible) {
    header.planes = (int)(bits >> header.length & ((1U << zest_precision_bits(width)) - 1)) + 1;
    header.length += zest_precision_bits(width);
  }
  return header;
}

#endif
