/* How the 2D and 3D decoders across lanes end a block. After its last search it is verbatim, which
 * is copied a block at a time. */
#ifndef ZEST_SERIAL_PLANES_SIMD_DECODE_TAILS_H
#define ZEST_SERIAL_PLANES_SIMD_DECODE_TAILS_H

#include "serial/planes_simd/decode_headers.h"

enum { MOST_PLANES = 64 };

typedef struct plane_start {
  vector bits;  /* the next in the stream */
  vector known; /* coefficients */
} plane_start;

typedef struct block_tails {
  word last_bits[ZEST_BUNDLE_BLOCKS]; /* of the plane with the last search */
  uint32_t last_plane[ZEST_BUNDLE_BLOCKS];
  uint32_t start[ZEST_BUNDLE_BLOCKS]; /* of the verbatim planes after it */
  uint32_t bits[ZEST_BUNDLE_BLOCKS];
  uint32_t verbatim; /* a bit for each block that has any */
} block_tails;

ZEST_INLINE void note_tails(block_tails *tails, size_t first, vector last_bits, vector last_plane,
                            vector start, vector bits) {
  memcpy(tails->last_bits + first, &last_bits, sizeof last_bits);
  store_lanes(tails->last_plane + first, last_plane);
  store_lanes(tails->start + first, start);
  store_lanes(tails->bits + first, bits);
  tails->verbatim |= lane_flags(is_less(splat(0), bits)) << first;
}

/* Copying too much is cheaper than a loop of the right length, so the next string is put back. */
ZEST_INLINE void copy_verbatim(const uint8_t *bytes, uint64_t bit, uint64_t count, bool may_be_cut,
                               uint8_t *to, uint8_t *next_string) {
  enum { STEP = WIDTH == 64 ? 64 : sizeof(vector), VECTORS = STEP / sizeof(vector) };
  _Static_assert(STEP + 1 <= ZEST_LANE_READ_AHEAD_BYTES, "a step reads one more byte");
  vector next[VECTORS];
  UNROLLED for (size_t i = 0; i < VECTORS; i++) {
    next[i] = load_vector(next_string + i * sizeof(vector));
  }
  const uint8_t *from = bytes + bit / 8;
  size_t done = 0, whole = count / 8;
  do {
    UNROLLED for (size_t i = 0; i < VECTORS; i++, done += sizeof(vector)) {
      store_vector(to + done, load_from_bit(from + done, splat(bit % 8)));
    }
  } while (done < whole);
  if (may_be_cut) {
    store_word(to + whole, low_bits(peek(from + whole, bit % 8), count % 8));
  }
  UNROLLED for (size_t i = 0; i < VECTORS; i++) {
    store_vector(next_string + i * sizeof(vector), next[i]);
  }
}

/* A block that has passed all of a string's planes stores no last one. */
ZEST_INLINE void copy_tails(const uint8_t *bytes, const block_tails *tails, size_t blocks,
                            size_t values, size_t pitch, bool may_be_cut, zest_bundle *bundle) {
  size_t plane_bytes = values / 8;
  for (uint32_t left = tails->verbatim; left; left &= left - 1) {
    size_t block = __builtin_ctz(left);
    uint8_t *string = bundle->strings + block * pitch;
    copy_verbatim(bytes, tails->start[block], tails->bits[block], may_be_cut,
                  string + (tails->last_plane[block] + 1) * plane_bytes, string + pitch);
  }
  for (size_t block = 0; block < blocks; block++) {
    size_t place = tails->last_plane[block] * plane_bytes;
    if (values < 64 || LIKELY(place < pitch)) {
      memcpy(bundle->strings + block * pitch + place, &tails->last_bits[block], plane_bytes);
    }
  }
}

#endif
