/* From plane strings to values, one vector of blocks at a time. */
#ifndef ZEST_SERIAL_TRANSFORM_SYNTHESIZE_H
#define ZEST_SERIAL_TRANSFORM_SYNTHESIZE_H

#include "serial/transform/lines.h"
#include "serial/transform/plane_strings.h"

/* Undoes the lifting, the last of it along each line as that is converted and stored. */
ZEST_INLINE void store_values(vector *block, unsigned dims, lifting kind, bool floating,
                              vector biased, const zest_lines *lines, unsigned first) {
  const uintptr_t *offsets = lines->offsets[first];
  vector patterns = (vector)(biased == ZEST_PATTERNS);
  scale by = scale_for(biased & ~patterns, -1);
  lookahead ahead = lookahead_of(lines, first, dims);
  lift_axes(block, dims, 1, kind, &ahead);
  lane_corners corners = corners_of(lines, first);
  ROLLED for (size_t line = 0; line < zest_block_values(dims) / 4; line++) {
    vector along_x[4];
    prefetch_share(ahead, dims, 0, line);
    UNROLLED for (unsigned x = 0; x < 4; x++) { along_x[x] = block[4 * line + x]; }
    lift_line(along_x, 1, kind);
    if (floating) {
      UNROLLED for (unsigned x = 0; x < 4; x++) {
        along_x[x] = kind == UNLIFT_LOSSY ? dequantize(along_x[x], by)
                                          : select_bits(patterns, ordered_bits(along_x[x]),
                                                        dequantize(along_x[x] & ~patterns, by));
      }
    }
    store_line(&corners, offsets[line], along_x);
  }
}

/* Blocks with no planes are zeros in every type and mode. */
ZEST_INLINE void store_zeros(unsigned dims, const zest_lines *lines, unsigned first) {
  const uintptr_t *offsets = lines->offsets[first];
  prefetch_all(lookahead_of(lines, first, dims), dims);
  ROLLED for (size_t line = 0; line < zest_block_values(dims) / 4; line++) {
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
      memset((void *)(lines->corner[first + lane] + offsets[line]), 0, 4 * sizeof(word));
    }
  }
}

ZEST_INLINE void synthesize_bundle(const zest_coding *coding, unsigned dims, zest_bundle *bundle,
                                   unsigned blocks, const zest_lines *lines) {
  size_t pitch = zest_block_bytes(dims, WIDTH);
  bool reversible = zest_is_reversible(coding), floating = coding->floating;
  vector string[MAX_VALUES], block[MAX_VALUES];
  clear_spare_lanes(bundle, blocks);
  for (unsigned first = 0; first < blocks; first += LANES) {
    vector planes = load_lanes(bundle->planes + first);
    if (dims > 1 && !any_bit(planes)) {
      store_zeros(dims, lines, first);
      continue;
    }
    unsigned depth = deepest(bundle, first, dims);
    vector biased = load_lanes(bundle->exponent + first);
    load_strings(bundle->strings + first * pitch, depth * zest_block_values(dims) / WIDTH, pitch,
                 string);
    if (dims < 3) {
      join_small(string, dims, planes, block);
    } else {
      transpose_bits(string, dims, depth);
      if (WIDTH == 64 && depth <= 32) {
        join_large(string, dims, depth, 32, block);
      } else {
        join_large(string, dims, depth, WIDTH, block);
      }
    }
    if (reversible) {
      store_values(block, dims, UNLIFT_REVERSIBLE, floating, biased, lines, first);
    } else {
      store_values(block, dims, UNLIFT_LOSSY, floating, biased, lines, first);
    }
  }
}

#endif
