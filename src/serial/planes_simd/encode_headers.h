/* How the encoders across lanes begin a block: with its header, and the planes that are empty. */
#ifndef ZEST_SERIAL_PLANES_SIMD_ENCODE_HEADERS_H
#define ZEST_SERIAL_PLANES_SIMD_ENCODE_HEADERS_H

#include "serial/planes/encode.h"
#include "serial/simd/bitwise.h"

/* Empty planes share a word with a header of up to 19 bits. */
enum { MOST_SKIPPED = 40 };

ZEST_INLINE vector lane_headers(const zest_coding *coding, const zest_bundle *bundle, size_t first,
                                vector *length) {
  uint32_t bits[LANES], lengths[LANES];
  for (size_t lane = 0; lane < LANES; lane++) {
    zest_block_header_code made = header_of(coding, bundle, first + lane);
    bits[lane] = made.bits;
    lengths[lane] = made.length;
  }
  *length = load_lanes(lengths);
  return load_lanes(bits);
}

/* The leading planes that none of these blocks has a 1 in. */
ZEST_INLINE unsigned empty_in_all(const zest_bundle *bundle, size_t first, size_t end) {
  unsigned planes = MOST_SKIPPED;
  for (size_t block = first; block < end; block++) {
    planes = planes < bundle->empty[block] ? planes : bundle->empty[block];
  }
  return planes;
}

#endif
