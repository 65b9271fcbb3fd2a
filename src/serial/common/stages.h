/* The stages of the codec that are built once for each instruction set, and what they are given. */
#ifndef ZEST_SERIAL_COMMON_STAGES_H
#define ZEST_SERIAL_COMMON_STAGES_H

#include "serial/common/bundle.h"
#include "serial/common/output.h"

/* Values as integers that sort like them; `least` is above `most` until there is one. */
typedef struct zest_extremes {
  int64_t least;
  int64_t most;
  uint64_t missing;
} zest_extremes;

#define ZEST_NO_EXTREMES ((zest_extremes){INT64_MAX, INT64_MIN, 0})

static inline void zest_merge_extremes(zest_extremes *all, const zest_extremes *part) {
  all->least = part->least < all->least ? part->least : all->least;
  all->most = part->most > all->most ? part->most : all->most;
  all->missing += part->missing;
}

/* Fills the bundle down to its depth and returns warnings. */
typedef uint32_t zest_analyzer(const zest_coding *coding, const zest_lines *lines, unsigned blocks,
                               zest_bundle *bundle);

/* The thorough fit of one block, which the fast fit has made more than a single 0. True if it has
 * replaced the exponent and the coefficients, which are in the block's own order, with ones that
 * take fewer bits and keep the bound. */
typedef bool zest_improver(const zest_coding *coding, const void *values, unsigned inside,
                           int *exponent, void *coefficients);

/* The vector stages for one width of value. Lines must be readable or writable for whole vectors.
 */
typedef struct zest_lanes {
  unsigned count;
  zest_analyzer *analyze;
  zest_analyzer *fit; /* in its place, for a coding with a search */
  void (*synthesize)(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                     const zest_lines *lines);
  void (*scan)(const zest_coding *coding, const void *values, size_t count, zest_extremes *found);
} zest_lanes;

/* The most that the fast decoder reads past the last bit that a block fills: in general, in
 * planes/decode_free.h, and across lanes. */
enum {
  ZEST_READ_AHEAD_BYTES = 24,
  ZEST_FREE_READ_AHEAD_BYTES = 48,
  ZEST_LANE_READ_AHEAD_BYTES = 72
};

/* The most bits of a block that are read. */
static inline unsigned zest_block_read_bits(const zest_coding *coding) {
  zest_coding widest = zest_coding_for_reading(*coding);
  return zest_block_content_bits(&widest);
}

/* Whether no block is padded or cut, not even a damaged one. */
static inline bool zest_has_free_lengths(const zest_coding *coding) {
  return coding->minbits <= 1 && coding->maxbits > zest_block_read_bits(coding);
}

typedef struct zest_input {
  const uint8_t *bytes;
  uint64_t size;
  uint64_t bit;
  bool exact; /* read no byte that the block does not need, even within `size` */
  bool tight; /* read no more than ZEST_READ_AHEAD_BYTES past it */
} zest_input;

/* The plane coder for one number of dimensions. Each call works on blocks [first, end) of a bundle
 * and leaves their lengths in it. */
typedef struct zest_coder {
  /* Returns the block at which it stopped, early if that needs planes below the bundle's depth. */
  unsigned (*encode)(const zest_coding *coding, zest_bundle *bundle, unsigned first, unsigned end,
                     zest_output *output);
  /* These two take bits beyond the input's size as zeros. */
  void (*decode)(const zest_coding *coding, zest_input *input, zest_bundle *bundle, unsigned first,
                 unsigned end);
  void (*measure)(const zest_coding *coding, zest_input *input, uint32_t *bits, unsigned count);
} zest_coder;

/* What an index or a walk says about a bundle of blocks. Bits count from the input's position. */
typedef struct zest_claims {
  uint32_t start[ZEST_BUNDLE_BLOCKS];
  uint32_t room[ZEST_BUNDLE_BLOCKS]; /* the most bits that each can have */
  uint32_t end;                      /* of the last one's room */
} zest_claims;

/* Where it is faster, a plane coder that takes a bundle's first `blocks` blocks across the lanes.
 */
typedef struct zest_lane_coder {
  /* False, with nothing written, if it needs planes below the bundle's depth. */
  bool (*encode)(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                 zest_output *output);
  /* Only for lossy blocks, with ZEST_LANE_READ_AHEAD_BYTES after them. At fixed rate there are no
   * claims, and it returns false, leaving the bundle to the other coder, if planes are limited.
   * Otherwise lengths must be free, and a block that it cannot read gets one that passes its room.
   */
  bool (*decode)(const zest_coding *coding, const zest_input *input, const zest_claims *claims,
                 zest_bundle *bundle, unsigned blocks);
  /* Only for lossy 2D blocks of floating-point values, with free lengths: where each of a whole
   * bundle's blocks ends, wherever it starts. A start beyond `limit` is taken for that. */
  void (*measure)(const zest_coding *coding, const uint8_t *bytes, uint32_t limit,
                  const uint32_t *starts, uint32_t *ends);
  /* The plane coder encodes 3D blocks faster if more of a bundle than this are empty. */
  unsigned most_empty;
} zest_lane_coder;

/* Fewer blocks than this are not worth it. */
enum { ZEST_LANE_CODER_BLOCKS = 6 };

#endif
