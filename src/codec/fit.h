/* The fit's rules that its fast forms share with the plain one in plain_fit.h, which states the
 * whole search. docs/fit.md gives the method.
 *
 * zfp's decoder codes the planes from a block's stored exponent down to minexp, but no more than
 * maxprec of them. So a block with its own exponent has the finest step, and one that overstates
 * its exponent until maxprec cuts in has a coarser step: twice as coarse for each *level*. */
#ifndef ZEST_CODEC_FIT_H
#define ZEST_CODEC_FIT_H

#include "codec/values.h"

/* Travel with the warnings, and become ZEST_ERROR_ARGUMENT: a valid value is above the stated
 * magnitude, or is negative although none may be. */
#define ZEST_FIT_TOO_LARGE 0x20000000U
#define ZEST_FIT_NEGATIVE 0x10000000U
#define ZEST_FIT_REFUSALS (ZEST_FIT_TOO_LARGE | ZEST_FIT_NEGATIVE)

ZEST_INLINE bool zest_fits_to_bound(const zest_coding *coding) {
  return coding->fit.search == ZEST_SEARCH_RESIDUALS || coding->fit.search == ZEST_SEARCH_DECODING;
}

/* The planes of a block that maxprec cuts. */
ZEST_INLINE int zest_fit_planes(const zest_coding *coding, unsigned width) {
  return (int)(coding->maxprec < width ? coding->maxprec : width);
}

/* log2 of the step at level 0. */
ZEST_INLINE int zest_finest_step(const zest_coding *coding, unsigned dims) {
  return coding->minexp - 2 * (int)dims;
}

/* The exponent that a block stores to get a step of 2^step; `own` is the least that holds it. */
ZEST_INLINE int zest_exponent_for_step(const zest_coding *coding, unsigned width, unsigned dims,
                                       int own, int step) {
  return step == zest_finest_step(coding, dims) ? own : step + zest_fit_planes(coding, width) - 2;
}

/* Each level saves up to a bit a value, and each overstated power of two costs a bit. */
ZEST_INLINE bool zest_overstating_pays(unsigned dims, int levels, int overstated) {
  return levels * (int)zest_block_values(dims) > overstated;
}

/* ---- The search on residuals ---- */

/* With this many bits of each residual, the inverse transform is exact in 32-bit integers that are
 * first multiplied by 4^dims, and up to 3D in floats. So every back end reaches one verdict. */
enum { ZEST_RESIDUAL_BITS = 12 };

/* The low bits of a coefficient that level 0 rounds away. Each level takes one more. */
ZEST_INLINE int zest_bits_rounded_away(const zest_coding *coding, unsigned width) {
  return (int)width - 1 - (int)coding->maxprec;
}

/* The largest error that passes at a level, where a step is 4^dims 2^ZEST_RESIDUAL_BITS. Cutting
 * the residuals short hides less than 1 of each, and an axis has a gain of at most 15/4. */
ZEST_INLINE int32_t zest_residual_limit(const zest_coding *coding, unsigned dims, int level) {
  int32_t hidden = dims == 1 ? 15 : dims == 2 ? 225 : dims == 3 ? 3375 : 50625;
  return (coding->fit.limit >> level) - hidden;
}

/* A decoded block may reach twice 2^exponent before it wraps. So its own exponent is one below that
 * of its largest magnitude plus the tolerance, times this for the roundoff. */
#define ZEST_FIT_HEADROOM (1 + 0x1p-12)

/* ---- The search by decoding ---- */

/* zfp decodes a block below this exponent as zeros. */
ZEST_INLINE int zest_least_zfp_exponent(unsigned width) { return width == 32 ? -119 : -1012; }

/* log2 of the largest step that exact arithmetic would keep within `half`, a bit pattern. It stays
 * below what a block of exponent `own` can round to, and a subnormal counts as nothing. */
ZEST_INLINE int zest_step_that_fits(uint64_t half, unsigned width, int dims, int own) {
  int field = (int)(half >> zest_fraction_bits(width));
  int step = field ? field + 1 - zest_exponent_bias(width) - 2 * dims : 2 * ZEST_MIN_EXPONENT;
  return step < own - dims ? step : own - dims;
}

/* Below the level that exact arithmetic would make sure of, this many more are tried. */
enum { ZEST_LEVELS_BELOW_SURE = 3 };

/* Judges a block for which no level was found, and which is coded as if there were no fit. */
ZEST_INLINE bool zest_breaks_bound(const zest_coding *coding, double original, double decoded) {
  /* No build fuses products with sums. A volatile would cost a kernel scratch memory. */
  double share = coding->fit.pointwise * (original < 0 ? -original : original);
  return zest_breaks_tolerance(original, decoded, coding->tolerance + share) ||
         (coding->fit.non_negative && decoded < 0);
}

#endif
