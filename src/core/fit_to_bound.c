/* The parameters and the constants of a fit to a bound. */
#include "core/fit.h"

#include "backend/fp_environment.h"
#include "codec/fit.h"
#include "codec/losses.h"
#include "codec/plain_transform.h"

#include <math.h>

/* The largest value of the type that is not above `real`. */
static uint64_t pattern_below(double real, unsigned width) {
  double most = zest_plain_real(zest_infinity_bits(width) - 1, width);
  uint64_t bits = zest_plain_pattern(fmin(real, most), width);
  if (zest_plain_real(bits, width) > real) {
    bits += bits & zest_sign_bit(width) ? 1 : -1;
  }
  return bits;
}

/* The least e with magnitude < 2^e. */
static int exponent_above(double magnitude) {
  return magnitude > 0 ? ilogb(magnitude) + 1 : ZEST_MIN_EXPONENT;
}

/* False if roundoff would take more than a little of the tolerance, or exponents leave the range in
 * which scaling is exact. */
static bool plan_residuals(double tolerance, double magnitude, zest_params *params,
                           zest_coding *coding) {
  /* Level 0 leaves a sixteenth of the tolerance unused, so this keeps it sure. */
  enum { LEAST_TOLERANCE_TO_ROUNDOFF = 24 };
  int width = (int)coding->width, dims = (int)coding->dims;
  uint64_t absolute = pattern_below(tolerance, width);
  tolerance = zest_plain_real(absolute, width);
  /* One more headroom than a block takes, so that the magnitude itself is sure to be allowed. */
  double reach = (fmax(magnitude, tolerance) + tolerance) * ZEST_FIT_HEADROOM * ZEST_FIT_HEADROOM;
  int minexp = exponent_above(tolerance);
  if (!(reach < ldexp(1, zest_exponent_bias(width) - dims - 1)) ||
      zest_is_tiny(minexp - 2, width)) {
    return false;
  }
  int exponent = exponent_above(reach);
  int planes = exponent - 1 - minexp + 2 * dims + 2;
  /* The conversion and the forward transform lose up to 1.5 units of the integers for each value of
   * a block, and the decoder rounds to the type. Its transform is exact with 2 spare bits an axis.
   */
  double roundoff = ldexp(1.5, 2 * dims + exponent - width + 2) +
                    ldexp(1, exponent - (int)zest_fraction_bits(width) - 2);
  if (planes > width - 2 * dims || roundoff > tolerance / LEAST_TOLERANCE_TO_ROUNDOFF) {
    return false;
  }
  params->maxprec = (uint32_t)planes;
  params->minexp = minexp;
  coding->fit = (zest_fit){
      .search = ZEST_SEARCH_RESIDUALS,
      .exponent = exponent,
      .limit = (int32_t)ldexp(tolerance - roundoff, 4 * dims + ZEST_RESIDUAL_BITS - minexp) - 1,
      .absolute = absolute,
      .most = pattern_below(ldexp(1 - 0x1p-20, exponent) / ZEST_FIT_HEADROOM - tolerance, width)};
  return true;
}

/* minexp stays zfp's, and maxprec allows every plane that zfp would code. So a block can always be
 * coded as if there were no fit, and no tolerance is broken that would be kept without it. */
static void plan_decoding(const zest_stream *stream, double magnitude, zest_params *params,
                          zest_coding *coding) {
  unsigned width = coding->width;
  int bias = zest_exponent_bias(width);
  int exponent =
      (int)fmin(fmax(exponent_above(magnitude), zest_least_zfp_exponent(width)), bias + 1);
  int wanted = zest_planes_wanted(exponent, params->minexp, coding->dims);
  double pointwise = stream->has_pointwise ? stream->pointwise : 0;
  /* Trials compute in the field's type. This covers their roundoff, also among subnormal numbers.
   */
  double shrink = 1 - 0x1p-20;
  double slack = pointwise > 0 ? zest_plain_real(1, width) : 0;
  params->maxprec = (uint32_t)zest_max(zest_planes_coded(wanted, ZEST_MAX_PRECISION, width), 1);
  coding->fit = (zest_fit){.search = ZEST_SEARCH_DECODING,
                           .non_negative = stream->non_negative,
                           .exponent = exponent,
                           .absolute = pattern_below(stream->tolerance * shrink - slack, width),
                           .fraction = pattern_below(pointwise * shrink, width),
                           .most = exponent > bias ? zest_infinity_bits(width) - 1
                                                   : zest_power_of_two(exponent, width) - 1,
                           .pointwise = pointwise};
}

/* By decoding, one number both chooses a block's steps and judges them. So there the larger values
 * keep more of the tolerance, and blocks fall to the finer steps a few at a time. */
static void restrain(double octaves, zest_coding *coding) {
  zest_fit *fit = &coding->fit;
  unsigned width = coding->width;
  double kept = exp2(-octaves), absolute = zest_plain_real(fit->absolute, width);
  if (fit->search == ZEST_SEARCH_RESIDUALS) {
    fit->limit = (int32_t)(fit->limit * kept);
  } else if (!fit->fraction) {
    fit->absolute = pattern_below(absolute * kept - zest_plain_real(1, width), width);
    fit->fraction = pattern_below(fmin(ldexp(absolute * (1 - kept), -fit->exponent), 0.5), width);
  }
}

void zest_fit_to_bound(const zest_stream *stream, const zest_range *range, zest_params *params,
                       zest_coding *coding) {
  zest_fp_environment saved = zest_fp_use_default();
  const zest_tuning *tuning = &stream->relative.tuning;
  double magnitude = fmax(range->max, -range->min);
  if (tuning->by_decoding || zest_has_bounds(stream) ||
      !plan_residuals(stream->tolerance, magnitude, params, coding)) {
    plan_decoding(stream, magnitude, params, coding);
  }
  if (tuning->restraint > 0) {
    restrain(tuning->restraint, coding);
  }
  coding->fit.thorough = stream->fit == ZEST_FIT_THOROUGH;
  zest_fp_restore(saved);
}

/* A fitted value moves by no more than its bound, which is doubled here for the roundoff. Only the
 * search by decoding leaves blocks to the plain encoder. */
bool zest_fit_may_reach_fill(const zest_coding *coding, double min, double max) {
  double fill = zest_plain_real(coding->fill, coding->width);
  double bound = coding->tolerance + coding->fit.pointwise * fmax(max, -min);
  return !(fmax(min - fill, fill - max) > 2 * bound) ||
         (coding->fit.search == ZEST_SEARCH_DECODING &&
          zest_range_may_decode_as_fill(coding, coding->width, coding->dims, min, max));
}
