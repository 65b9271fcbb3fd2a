/* From values to plane strings, one vector of blocks at a time. */
#ifndef ZEST_SERIAL_LANES_ANALYZE_H
#define ZEST_SERIAL_LANES_ANALYZE_H

#include "serial/lanes/hazards.h"
#include "serial/lanes/planes.h"
#include "zest.h"

/* Returns the largest magnitude, taking the values as floating-point. */
ZEST_INLINE vector load_values(const zest_rows *rows, unsigned first, unsigned dims,
                               vector *values) {
  const uintptr_t *offsets = rows->offsets[first];
  uintptr_t corners[LANES];
  vector largest = {0};
  UNROLLED for (unsigned lane = 0; lane < LANES; lane++) {
    corners[lane] = rows->corner[first + lane];
  }
  ROLLED for (size_t row = 0; row < zest_block_values(dims) / 4; row++) {
    vector line[4];
    uintptr_t offset = offsets[row];

    UNROLLED for (unsigned x = 0; x < 4; x += GRANULE_WORDS) {
      gather_words(corners, offset + x * sizeof(word), line + x);
    }
    UNROLLED for (unsigned x = 0; x < 4; x++) {
      values[4 * row + x] = line[x];
      largest = larger_magnitude(largest, line[x] & ~SIGN_BIT);
    }
  }
  return largest;
}

typedef struct analysis {
  vector biased;
  vector coded; /* lanes whose block is more than a single 0 */
  uint32_t warnings;
  vector largest; /* magnitude among the valid values */
} analysis;

/* The integers of lossy blocks of any kind. */
static analysis convert_any(const zest_coding *coding, const vector *values, vector *integers) {
  vector missing, outside = {0};
  vector largest = clear_missing(coding, values, integers, &missing);
  analysis found = {biased_exponents(largest), {0}, 0, largest};
  scale by = scale_for(found.biased, 1);
  for (unsigned i = 0; i < zest_block_values(coding->dims); i++) {
    if (coding->floating) {
      integers[i] = quantize(integers[i], by);
    } else {
      outside |= integers[i] ^ integers[i] << 1;
    }
  }
  found.warnings = any_bit(outside & SIGN_BIT) ? ZEST_WARNING_INTEGER_RANGE : 0;
  if (any_bit(missing) && coding->keep_missing) {
    fill_missing(coding, values, integers);
  } else if (any_bit(missing)) {
    found.warnings |= ZEST_WARNING_NONFINITE;
  }
  return found;
}

ZEST_INLINE analysis transform_lossy(const zest_coding *coding, unsigned dims, const vector *values,
                                     vector largest, vector *block, lookahead ahead) {
  analysis found = {biased_exponents(largest), {0}, 0, largest};
  unsigned count = zest_block_values(dims);
  scale by = scale_for(found.biased, 1);
  if (coding->has_fill ||
      (coding->floating && any_bit(is_nonfinite(largest) | (vector)(by.outer != 1)))) {
    found = convert_any(coding, values, block);
    lift_axis(block, dims, 0, LIFT_LOSSY, &ahead);
  } else if (coding->floating) {
    ROLLED for (size_t i = 0; i < count; i += 4) {
      UNROLLED for (size_t x = 0; x < 4; x++) {
        block[i + x] = truncate_reals((real_vector)values[i + x] * by.inner);
      }
      prefetch_share(ahead, dims, 0, i / 4);
      lift_line(block + i, 1, LIFT_LOSSY);
    }
  } else {
    vector outside = {0};
    ROLLED for (size_t i = 0; i < count; i += 4) {
      UNROLLED for (size_t x = 0; x < 4; x++) {
        block[i + x] = values[i + x];
        outside |= values[i + x] ^ values[i + x] << 1;
      }
      prefetch_share(ahead, dims, 0, i / 4);
      lift_line(block + i, 1, LIFT_LOSSY);
    }
    found.warnings = any_bit(outside & SIGN_BIT) ? ZEST_WARNING_INTEGER_RANGE : 0;
  }
  lift_axes(block, dims, 1, LIFT_LOSSY, &ahead);
  return found;
}

/* Chooses between integers and bit patterns for reversible floating-point blocks. */
ZEST_INLINE analysis convert_reversible(unsigned dims, const vector *values, vector largest,
                                        vector *block) {
  vector biased = biased_exponents(largest), changed = {0}, any = {0};
  scale forth = scale_for(biased, 1), back = scale_for(biased, -1);
  ROLLED for (size_t i = 0; i < zest_block_values(dims); i++) {
    block[i] = quantize(values[i], forth);
    changed |= dequantize(block[i], back) ^ values[i];
    any |= values[i];
  }
  vector patterns = (vector)(changed != 0) | is_nonfinite(largest);
  for (unsigned lane = 0; lane < LANES; lane++) {
    patterns[lane] |= -(word)zest_is_tiny((int)biased[lane] - zest_exponent_bias(WIDTH), WIDTH);
  }
  ROLLED for (size_t i = 0; i < zest_block_values(dims); i++) {
    block[i] = select_bits(patterns, ordered_bits(values[i]), block[i]);
  }
  return (analysis){select_bits(patterns, splat(ZEST_PATTERNS), biased), (vector)(any != 0), 0,
                    largest};
}

/* Sets the planes of lossy blocks, and returns the lanes that may break the tolerance. */
ZEST_INLINE vector count_lossy_planes(const zest_coding *coding, unsigned dims,
                                      const uint32_t *restrict biased, vector largest,
                                      uint32_t *restrict planes) {
  unsigned maxprec = coding->maxprec;
  int minexp = coding->minexp;
  vector suspect = {0};
  for (unsigned lane = 0; lane < LANES; lane++) {
    int exponent = (int)biased[lane] - zest_exponent_bias(WIDTH);
    unsigned count = zest_planes_coded(zest_planes_wanted(exponent, minexp, dims), maxprec, WIDTH);
    planes[lane] = biased[lane] ? count : 0;
  }
  for (unsigned lane = 0; coding->check_tolerance && lane < LANES; lane++) {
    int exponent = (int)biased[lane] - zest_exponent_bias(WIDTH);
    int wanted = zest_planes_wanted(exponent, minexp, dims);
    bool may_wrap = zest_may_wrap(largest[lane], WIDTH, dims);
    if (__builtin_expect(zest_may_break_tolerance(exponent, wanted, may_wrap, dims, WIDTH), 0)) {
      suspect[lane] = -(word)(planes[lane] != 0);
    }
  }
  return suspect;
}

/* Loads a vector of blocks and leaves their coefficients in `block`. */
ZEST_INLINE analysis transform(const zest_coding *coding, unsigned dims, const zest_rows *rows,
                               unsigned first, vector *values, vector *block) {
  lookahead ahead = lookahead_of(rows, first, dims);
  vector largest = load_values(rows, first, dims, values);
  if (!zest_is_reversible(coding)) {
    return transform_lossy(coding, dims, values, largest, block, ahead);
  }
  analysis found = {{0}, splat(-1), 0, largest};
  if (coding->floating) {
    found = convert_reversible(dims, values, largest, block);
  } else {
    memcpy(block, values, zest_block_values(dims) * sizeof *values);
  }
  lift_axes(block, dims, 0, LIFT_REVERSIBLE, &ahead);
  return found;
}

/* Turns coefficients into the batch's strings. Only now are a reversible block's planes known. */
ZEST_INLINE void slice(const zest_coding *coding, unsigned dims, const vector *block, vector coded,
                       unsigned first, zest_batch *batch, vector *string) {
  bool upper_half = WIDTH == 64 && !zest_is_reversible(coding) &&
                    zest_min(deepest(batch, first, dims), batch->depth) <= 32;
  vector any = dims < 3     ? slice_small(block, dims, string)
               : upper_half ? slice_large(block, dims, 32, string)
                            : slice_large(block, dims, WIDTH, string);
  uint32_t *planes = batch->planes + first;
  for (unsigned lane = 0; lane < LANES; lane++) {
    batch->empty[first + lane] = __builtin_clzll(any[lane] | 1) - (64 - WIDTH);
  }
  for (unsigned lane = 0; zest_is_reversible(coding) && lane < LANES; lane++) {
    uint32_t needed = WIDTH - __builtin_ctzll(any[lane] | SIGN_BIT);
    planes[lane] = (uint32_t)(zest_min(planes[lane], needed) & coded[lane]);
  }
  unsigned depth = deepest(batch, first, dims);
  if (dims >= 3) {
    depth = (unsigned)zest_min(depth, batch->depth);
    transpose_bits(string, dims, depth);
  }
  size_t pitch = zest_block_bytes(dims, WIDTH);
  store_strings(string, depth * zest_block_values(dims) / WIDTH, pitch,
                batch->strings + first * pitch);
}

ZEST_INLINE uint32_t analyze_vector(const zest_coding *coding, unsigned dims, const zest_rows *rows,
                                    unsigned first, zest_batch *batch, vector *values,
                                    vector *block) {
  uint32_t *planes = batch->planes + first;
  analysis found = transform(coding, dims, rows, first, values, block);
  for (unsigned lane = 0; lane < LANES; lane++) {
    batch->exponent[first + lane] = (uint32_t)found.biased[lane];
    planes[lane] = (uint32_t)zest_min(coding->maxprec, WIDTH);
  }
  if (coding->floating && !zest_is_reversible(coding)) {
    vector suspect =
        count_lossy_planes(coding, dims, batch->exponent + first, found.largest, planes);
    if (any_bit(suspect) && breaks_tolerance(coding, values, block, found.biased, suspect, planes,
                                             rows->inside + first)) {
      found.warnings |= ZEST_WARNING_TOLERANCE;
    }
  }
  slice(coding, dims, block, found.coded, first, batch, values);
  return found.warnings;
}

ZEST_INLINE uint32_t analyze_batch(const zest_coding *shared, unsigned dims, const zest_rows *rows,
                                   unsigned blocks, zest_batch *batch) {
  const zest_coding coding = *shared;
  vector values[MAX_VALUES], block[MAX_VALUES];
  uint32_t warnings = 0;
  for (unsigned first = 0; first < blocks; first += LANES) {
    warnings |= analyze_vector(&coding, dims, rows, first, batch, values, block);
  }
  return warnings;
}

#endif
