/* From plane strings to values, one vector of blocks at a time. */
#ifndef ZEST_SERIAL_TRANSFORM_SYNTHESIZE_H
#define ZEST_SERIAL_TRANSFORM_SYNTHESIZE_H

#include "serial/transform/large_strings.h"
#include "serial/transform/lines.h"

/* What turns a block's integers into its values. Only tiny blocks need both factors of a scale. */
typedef enum conversion {
  AS_INTEGERS,
  AS_FRACTIONS,
  BY_ONE_FACTOR,
  BY_TWO_FACTORS,
  BY_SCALE_OR_PATTERN
} conversion;

ZEST_INLINE vector to_values(vector integers, conversion how, vector biased) {
  vector patterns = (vector)(biased == ZEST_PATTERNS);
  switch (how) {
  case AS_INTEGERS:
    return integers;
  case AS_FRACTIONS:
    return dequantize_fraction(integers, biased);
  case BY_ONE_FACTOR:
    return (vector)(nearest_reals(integers) * scale_for(biased, -1).inner);
  case BY_TWO_FACTORS:
    return dequantize(integers, scale_for(biased, -1));
  default:
    return select_bits(patterns, ordered_bits(integers),
                       dequantize(integers & ~patterns, scale_for(biased & ~patterns, -1)));
  }
}

/* Undoes the last of the lifting along each line, as that is converted and stored. */
ZEST_INLINE void store_lines(const vector *block, unsigned dims, lifting kind, conversion how,
                             vector biased, const zest_lines *lines, unsigned first) {
  const uintptr_t *offsets = lines->offsets[first];
  lookahead ahead = lookahead_of(lines, first, dims);
  lane_corners corners = corners_of(lines, first);
  ROLLED for (size_t line = 0; line < zest_block_values(dims) / 4; line++) {
    vector along_x[4];
    prefetch_share(ahead, dims, 0, line);
    UNROLLED for (unsigned x = 0; x < 4; x++) { along_x[x] = block[4 * line + x]; }
    lift_line(along_x, 1, kind);
    UNROLLED for (unsigned x = 0; x < 4; x++) { along_x[x] = to_values(along_x[x], how, biased); }
    store_line(&corners, offsets[line], along_x);
  }
}

ZEST_INLINE void store_values(vector *block, unsigned dims, lifting kind, bool floating,
                              vector planes, vector biased, const zest_lines *lines,
                              unsigned first) {
  lookahead ahead = lookahead_of(lines, first, dims);
  lift_axes(block, dims, 1, kind, &ahead);
  if (!floating) {
    store_lines(block, dims, kind, AS_INTEGERS, biased, lines, first);
  } else if (kind == UNLIFT_REVERSIBLE) {
    store_lines(block, dims, kind, BY_SCALE_OR_PATTERN, biased, lines, first);
  } else if (any_bit((vector)(scale_for(biased, -1).outer != 1))) {
    store_lines(block, dims, kind, BY_TWO_FACTORS, biased, lines, first);
  } else if (fit_fractions(dims, planes, biased)) {
    store_lines(block, dims, kind, AS_FRACTIONS, biased, lines, first);
  } else {
    store_lines(block, dims, kind, BY_ONE_FACTOR, biased, lines, first);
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
    /* Any exponent does for a block with no planes, and its own would look tiny. */
    vector biased = select_bits((vector)(planes == 0), splat(zest_exponent_bias(WIDTH)),
                                load_lanes(bundle->exponent + first));
    const uint8_t *strings = bundle->strings + first * pitch;
    if (is_shallow_square(dims, planes)) {
      load_strings(strings, SHALLOW_PLANES / 2, pitch, string);
      join_shallow_square(string, planes, block);
    } else if (dims < 3) {
      load_strings(strings, zest_block_values(dims), pitch, string);
      join_small(string, dims, planes, block);
    } else {
      join_to_depth(strings, dims, deepest(bundle, first, dims), planes, string, block);
    }
    if (reversible) {
      store_values(block, dims, UNLIFT_REVERSIBLE, floating, planes, biased, lines, first);
    } else {
      store_values(block, dims, UNLIFT_LOSSY, floating, planes, biased, lines, first);
    }
  }
}

#endif
