/* From values to plane strings, one vector of blocks at a time. */
#ifndef ZEST_SERIAL_TRANSFORM_ANALYZE_H
#define ZEST_SERIAL_TRANSFORM_ANALYZE_H

#include "serial/transform/large_strings.h"
#include "serial/transform/lines.h"
#include "serial/transform/missing.h"
#include "serial/transform/suspects.h"

/* Returns the largest magnitude, taking the values as floating-point. */
ZEST_INLINE vector load_values(const zest_lines *lines, unsigned first, unsigned dims,
                               vector *values) {
  const uintptr_t *offsets = lines->offsets[first];
  lane_corners corners = corners_of(lines, first);
  vector largest = {0};
  ROLLED for (size_t line = 0; line < zest_block_values(dims) / 4; line++) {
    vector along_x[4];
    load_line(&corners, offsets[line], along_x);
    UNROLLED for (unsigned x = 0; x < 4; x++) {
      values[4 * line + x] = along_x[x];
      largest = larger_magnitude(largest, along_x[x] & ~SIGN_BIT);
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

/* Travels with the warnings: some block may overflow. */
#define NEAR_OVERFLOW 0x40000000U

/* Lanes that may overflow, or hold a NaN or an infinity. */
ZEST_INLINE vector is_extreme(vector largest) {
  return is_less(splat((word)zest_overflowing_magnitude(WIDTH) - 1), largest);
}

/* The integers of lossy blocks of any kind. */
static analysis convert_any(const zest_coding *coding, const vector *values, vector *integers) {
  vector missing, outside = {0};
  vector largest = clear_missing(coding, values, integers, &missing);
  analysis found = {biased_exponents(largest), {0}, 0, largest};
  scale by = scale_for(found.biased, 1);
  size_t count = zest_block_values(coding->dims);
  if (coding->floating) {
    for (size_t i = 0; i < count; i++) {
      integers[i] = quantize(integers[i], by);
    }
  } else {
    for (size_t i = 0; i < count; i++) {
      outside |= integers[i] ^ integers[i] << 1;
    }
  }
  found.warnings = any_bit(outside & SIGN_BIT) ? ZEST_WARNING_INTEGER_RANGE : 0;
  found.warnings |= coding->floating && any_bit(is_extreme(largest)) ? NEAR_OVERFLOW : 0;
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
      (coding->floating && any_bit(is_extreme(largest) | (vector)(by.outer != 1)))) {
    found = convert_any(coding, values, block);
    lift_axis(block, dims, 0, LIFT_LOSSY, &ahead);
  } else if (coding->floating) {
    ROLLED for (size_t i = 0; i < count; i += 4) {
      prefetch_share(ahead, dims, 0, i / 4);
      UNROLLED for (size_t x = 0; x < 4; x++) {
        block[i + x] = quantize_usual(values[i + x], found.biased, by);
      }
      lift_line(block + i, 1, LIFT_LOSSY);
    }
  } else {
    vector outside = {0};
    ROLLED for (size_t i = 0; i < count; i += 4) {
      prefetch_share(ahead, dims, 0, i / 4);
      UNROLLED for (size_t x = 0; x < 4; x++) {
        block[i + x] = values[i + x];
        outside |= values[i + x] ^ values[i + x] << 1;
      }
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

ZEST_INLINE vector planes_to_code(const zest_coding *coding, unsigned dims, vector biased) {
  return lossy_planes(coding, dims, biased) & (vector)(biased != 0);
}

/* Leaves the coefficients of a vector of blocks in `block`. */
ZEST_INLINE analysis transform(const zest_coding *coding, unsigned dims, const vector *values,
                               vector largest, vector *block, lookahead ahead) {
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

/* Turns coefficients into the bundle's strings. Only now are a reversible block's planes known. */
ZEST_INLINE void slice(const zest_coding *coding, unsigned dims, const vector *block, vector planes,
                       unsigned first, zest_bundle *bundle, vector *string) {
  uint8_t *strings = bundle->strings + first * zest_block_bytes(dims, WIDTH);
  bool shallow = is_shallow_square(dims, planes);
  store_lanes(bundle->planes + first, planes);
  unsigned depth = (unsigned)zest_min(deepest(bundle, first, dims), bundle->depth);
  vector any = shallow    ? slice_shallow_square(block, string)
               : dims < 3 ? slice_small(block, dims, string)
                          : slice_to_depth(block, dims, depth, string);
  store_lanes(bundle->empty + first, leading_zeros(any));
  if (zest_is_reversible(coding)) {
    any |= SIGN_BIT;
    store_lanes(bundle->planes + first, lesser(planes, leading_zeros(any & -any) + 1));
    depth = (unsigned)zest_min(depth, deepest(bundle, first, dims));
  }
  if (dims < 3) {
    store_strings(string, (shallow ? SHALLOW_PLANES : WIDTH) * zest_block_values(dims) / WIDTH,
                  zest_block_bytes(dims, WIDTH), strings);
  } else {
    store_to_depth(string, dims, depth, strings);
  }
}

/* Whether every block is a single 0 that raises no warning: zeros, or values under a tolerance. */
ZEST_INLINE bool are_all_dropped(const zest_coding *coding, unsigned dims, vector largest) {
  return coding->floating && !zest_is_reversible(coding) &&
         !any_bit(planes_to_code(coding, dims, biased_exponents(largest)) |
                  is_nonfinite(largest)) &&
         !(coding->checks & ZEST_WARNING_DECODES_AS_FILL && zest_is_real_zero(coding->fill, WIDTH));
}

ZEST_INLINE void drop_all(unsigned dims, unsigned first, zest_bundle *bundle, lookahead ahead) {
  prefetch_all(ahead, dims);
  store_lanes(bundle->exponent + first, splat(0));
  store_lanes(bundle->planes + first, splat(0));
  store_lanes(bundle->empty + first, splat(WIDTH));
}

/* Returns the warnings so far, and those of the coding's checks. */
ZEST_INLINE uint32_t check_losses(const zest_coding *coding, unsigned dims, const analysis *found,
                                  lossy_blocks blocks) {
  uint32_t wanted = found->warnings |
                    (coding->checks & (ZEST_WARNING_DECODES_AS_FILL | ZEST_WARNING_SMALL_INTEGERS));
  vector suspect = {0};
  if (coding->checks & ZEST_WARNING_TOLERANCE) {
    suspect = may_break_tolerance(coding, dims, blocks.biased, found->largest) &
              (vector)(blocks.planes != 0);
    wanted |= any_bit(suspect);
  }
  if (!wanted) {
    return 0;
  }
  lossy_blocks stored = blocks; /* only now need they be in memory */
  bool extreme = found->warnings & (NEAR_OVERFLOW | ZEST_WARNING_INTEGER_RANGE);
  return (found->warnings & ~NEAR_OVERFLOW) | find_losses(coding, &stored, suspect, extreme);
}

ZEST_INLINE uint32_t analyze_vector(const zest_coding *coding, unsigned dims,
                                    const zest_lines *lines, unsigned first, zest_bundle *bundle,
                                    vector *values, vector *block) {
  lookahead ahead = lookahead_of(lines, first, dims);
  vector largest = load_values(lines, first, dims, values);
  if (dims > 1 && are_all_dropped(coding, dims, largest)) {
    drop_all(dims, first, bundle, ahead);
    return 0;
  }
  analysis found = transform(coding, dims, values, largest, block, ahead);
  vector planes = splat(zest_min(coding->maxprec, WIDTH));
  store_lanes(bundle->exponent + first, found.biased);
  if (zest_is_reversible(coding)) {
    planes &= found.coded;
  } else if (coding->floating) {
    planes = planes_to_code(coding, dims, found.biased);
  }
  uint32_t warnings =
      check_losses(coding, dims, &found,
                   (lossy_blocks){found.biased, planes, values, block, lines->inside + first});
  slice(coding, dims, block, planes, first, bundle, values);
  return warnings;
}

ZEST_INLINE uint32_t analyze_bundle(const zest_coding *shared, unsigned dims,
                                    const zest_lines *lines, unsigned blocks, zest_bundle *bundle) {
  const zest_coding coding = *shared;
  vector values[MAX_VALUES], block[MAX_VALUES];
  uint32_t warnings = 0;
  for (unsigned first = 0; first < blocks; first += LANES) {
    warnings |= analyze_vector(&coding, dims, lines, first, bundle, values, block);
  }
  return warnings;
}

#endif
