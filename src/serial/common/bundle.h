/* A bundle of blocks on its way between the two halves of the codec: the vector stages in
 * transform/, which turn values into bit planes and back, and the plane coder in planes/. */
#ifndef ZEST_SERIAL_COMMON_BUNDLE_H
#define ZEST_SERIAL_COMMON_BUNDLE_H

#include "codec/block_header.h"

enum {
  ZEST_BUNDLE_BLOCKS = 32,
  ZEST_BUNDLE_BYTES = 16384,
  ZEST_MAX_LINES = 64,
  ZEST_LINES_SLACK = 8,
  ZEST_VECTOR_ALIGNMENT = 64,
  ZEST_WHOLE_BLOCK = 0xffff
};

typedef struct zest_bundle {
  /* For each block, its planes as one string of bits, top plane first. The coder reads and writes
   * whole words, which reach into the next string or the slack. A decoded string may go on with
   * any bits after its planes. */
  _Alignas(ZEST_VECTOR_ALIGNMENT) uint8_t strings[ZEST_BUNDLE_BYTES + ZEST_VECTOR_ALIGNMENT];
  uint32_t exponent[ZEST_BUNDLE_BLOCKS]; /* biased, or ZEST_PATTERNS */
  uint32_t planes[ZEST_BUNDLE_BLOCKS];   /* to be coded, or reached by the decoder */
  uint32_t empty[ZEST_BUNDLE_BLOCKS];    /* leading planes of zeros; for the encoder */
  uint32_t bits[ZEST_BUNDLE_BLOCKS];     /* in the stream */
  unsigned depth; /* the encoder's strings stop after this many planes, a multiple of 8 */
} zest_bundle;

/* Where a bundle's values are: line i of block b is four values side by side at
 * corner[b] + offsets[b][i]. The blocks of one vector share the offsets of the first. */
typedef struct zest_lines {
  uintptr_t corner[ZEST_BUNDLE_BLOCKS + ZEST_LINES_SLACK];
  const uintptr_t *offsets[ZEST_BUNDLE_BLOCKS];
  /* Four bits an axis, for the places that the view has. Axes that it lacks count as whole. */
  uint16_t inside[ZEST_BUNDLE_BLOCKS + ZEST_LINES_SLACK];
  /* In 3D and 4D, for the first block of each vector: the lines of a later vector, to prefetch. */
  uintptr_t ahead[ZEST_BUNDLE_BLOCKS];
  const uintptr_t *ahead_offsets;
} zest_lines;

ZEST_INLINE size_t zest_block_bytes(unsigned dims, unsigned width) {
  return (size_t)zest_block_values(dims) * width / 8;
}

/* A multiple of every vector's lanes, and small enough for the first-level cache. */
ZEST_INLINE unsigned zest_bundle_capacity(const zest_coding *coding) {
  return coding->dims < 4 ? ZEST_BUNDLE_BLOCKS : coding->width == 64 ? 8 : 16;
}

/* The 3D decoder hides its latency behind more blocks, but the encoder only loses cache to them. */
enum { ZEST_ENCODED_CUBES = 16 };

ZEST_INLINE unsigned zest_encoding_capacity(const zest_coding *coding) {
  return coding->dims == 3 ? ZEST_ENCODED_CUBES : zest_bundle_capacity(coding);
}

ZEST_INLINE bool zest_is_inside(unsigned inside, unsigned value) {
  return inside >> (value & 3) & inside >> (4 + (value >> 2 & 3)) &
         inside >> (8 + (value >> 4 & 3)) & inside >> (12 + (value >> 6)) & 1;
}

#endif
