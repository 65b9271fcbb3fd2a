/* From plane strings to values, one vector of blocks at a time. */
#ifndef ZEST_SERIAL_TRANSFORM_SYNTHESIZE_H
#define ZEST_SERIAL_TRANSFORM_SYNTHESIZE_H

#include "serial/transform/lines.h"
#include "serial/transform/plane_strings.h"

/* Undoes the lifting, the last of it along each row as that is converted and stored. */
ZEST_INLINE void store_values(vector *block, unsigned dims, lifting kind, bool floating,
                              vector biased, const zest_rows *rows, unsigned first) {
  const uintptr_t *offsets = rows->offsets[first];
  vector patterns = (vector)(biased == ZEST_PATTERNS);
  scale by = scale_for(biased & ~patterns, -1);
  lookahead ahead = lookahead_of(rows, first, dims);
  lift_axes(block, dims, 1, kind, &ahead);
  lane_corners corners = corners_of(rows, first);
  ROLLED for (size_t row = 0; row < zest_block_values(dims) / 4; row++) {
    vector line[4];
    prefetch_share(ahead, dims, 0, row);
    UNROLLED for (unsigned x = 0; x < 4; x++) { line[x] = block[4 * row + x]; }
    lift_line(line, 1, kind);
    if (floating) {
      UNROLLED for (unsigned x = 0; x < 4; x++) {
        line[x] = kind == UNLIFT_LOSSY ? dequantize(line[x], by)
                                       : select_bits(patterns, ordered_bits(line[x]),
                                                     dequantize(line[x] & ~patterns, by));
      }
    }
    store_row(&corners, offsets[row], line);
  }
}

/* Blocks with no planes are zeros in every type and mode. */
ZEST_INLINE void store_zeros(unsigned dims, const zest_rows *rows, unsigned first) {
  const uintptr_t *offsets = rows->offsets[first];
  prefetch_all(lookahead_of(rows, first, dims), dims);
  ROLLED for (size_t row = 0; row < zest_block_values(dims) / 4; row++) {
    UNROLLED for (size_t lane = 0; lane < LANES; lane++) {
      memset((void *)(rows->corner[first + lane] + offsets[row]), 0, 4 * sizeof(word));
    }
  }
}

ZEST_INLINE void synthesize_batch(const zest_coding *coding, unsigned dims, zest_batch *batch,
                                  unsigned blocks, const zest_rows *rows) {
  size_t pitch = zest_block_bytes(dims, WIDTH);
  bool reversible = zest_is_reversible(coding), floating = coding->floating;
  vector string[MAX_VALUES], block[MAX_VALUES];
  clear_spare_lanes(batch, blocks);
  for (unsigned first = 0; first < blocks; first += LANES) {
    vector planes = load_lanes(batch->planes + first);
    if (dims > 1 && !any_bit(planes)) {
      store_zeros(dims, rows, first);
      continue;
    }
    unsigned depth = deepest(batch, first, dims);
    vector biased = load_lanes(batch->exponent + first);
    load_strings(batch->strings + first * pitch, depth * zest_block_values(dims) / WIDTH, pitch,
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
      store_values(block, dims, UNLIFT_REVERSIBLE, floating, biased, rows, first);
    } else {
      store_values(block, dims, UNLIFT_LOSSY, floating, biased, rows, first);
    }
  }
}

#endif
