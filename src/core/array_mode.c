/* The type that carries an array's values, and the mode in which its stack is coded. */
#include "core/array.h"
#include "core/fit.h"

#include <float.h>
#include <math.h>

typedef struct carrying {
  uint32_t type;
  uint32_t carrier;
  zest_widener kind;
  bool lossless;
  bool lossy;
} carrying;

static const carrying carriers[] = {
    {ZEST_INT32, ZEST_INT32, ZEST_WIDEN_NOTHING_32, true, true},
    {ZEST_INT64, ZEST_INT64, ZEST_WIDEN_NOTHING_64, true, true},
    {ZEST_FLOAT, ZEST_FLOAT, ZEST_WIDEN_NOTHING_32, true, true},
    {ZEST_DOUBLE, ZEST_DOUBLE, ZEST_WIDEN_NOTHING_64, true, true},
    {ZEST_FLOAT16, ZEST_FLOAT, ZEST_WIDEN_FLOAT16, true, true},
    {ZEST_BFLOAT16, ZEST_FLOAT, ZEST_WIDEN_BFLOAT16, true, true},
    {ZEST_INT8, ZEST_INT32, ZEST_WIDEN_8_TO_INT32, true, true},
    {ZEST_UINT8, ZEST_INT32, ZEST_WIDEN_8_TO_INT32, true, true},
    {ZEST_INT16, ZEST_INT32, ZEST_WIDEN_16_TO_INT32, true, true},
    {ZEST_UINT16, ZEST_INT32, ZEST_WIDEN_16_TO_INT32, true, true},
    {ZEST_UINT32, ZEST_INT32, ZEST_WIDEN_NOTHING_32, true, false},
    {ZEST_UINT32, ZEST_INT64, ZEST_WIDEN_32_TO_INT64, false, true},
    {ZEST_UINT64, ZEST_INT64, ZEST_WIDEN_NOTHING_64, true, false},
    {ZEST_UINT64, ZEST_INT64, ZEST_WIDEN_64_TO_INT64, false, true},
    /* zfp has no tolerance for integers. These come last, since other modes take the first that
       fits. */
    {ZEST_INT8, ZEST_FLOAT, ZEST_WIDEN_8_TO_FLOAT, false, true},
    {ZEST_UINT8, ZEST_FLOAT, ZEST_WIDEN_8_TO_FLOAT, false, true},
    {ZEST_INT16, ZEST_FLOAT, ZEST_WIDEN_16_TO_FLOAT, false, true},
    {ZEST_UINT16, ZEST_FLOAT, ZEST_WIDEN_16_TO_FLOAT, false, true},
    {ZEST_UINT32, ZEST_DOUBLE, ZEST_WIDEN_32_TO_DOUBLE, false, true}};

enum { ANY_CARRIER = 0 };

bool zest_use_carrier(zest_array_plan *plan, uint32_t carrier, bool lossy) {
  uint32_t type = zest_real_type(plan->array.type);
  for (const carrying *way = carriers; way < carriers + sizeof carriers / sizeof *way; way++) {
    if (way->type == type && (carrier == ANY_CARRIER || way->carrier == carrier) &&
        (lossy ? way->lossy : way->lossless)) {
      plan->stack.type = way->carrier;
      plan->widening =
          (zest_widening){way->kind, type == ZEST_INT8 || type == ZEST_INT16, .lossy = lossy};
      return true;
    }
  }
  return false;
}

uint32_t zest_floating_carrier(uint32_t type) {
  return zest_type_size(type) < 4 || type == ZEST_FLOAT ? ZEST_FLOAT : ZEST_DOUBLE;
}

static bool widens(const zest_array_plan *plan) {
  return plan->widening.kind > ZEST_WIDEN_NOTHING_64;
}

static bool is_brain(const zest_array_plan *plan) { return plan->array.type == ZEST_BFLOAT16; }

zest_status zest_widen_fill(zest_stream *stream, zest_array_plan *plan) {
  uint32_t type = zest_real_type(plan->array.type);
  ZEST_TRY(zest_check_fill(stream, type));
  bool is_finite =
      !zest_is_half(type) || (int32_t)(stream->fill & 0x7fff) < zest_half_infinity(is_brain(plan));
  plan->widening.has_fill = stream->fill_type && widens(plan) && is_finite;
  plan->widening.fill = plan->widening.has_fill ? stream->fill : 0;
  return ZEST_OK;
}

static zest_status note_mask(zest_stream *stream, zest_array *array) {
  array->fill = 0;
  if (!(array->layout & ZEST_LAYOUT_MASKED)) {
    return ZEST_OK;
  }
  if (!stream->fill_type) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "A masked array needs a declared fill value.");
  }
  array->fill = stream->fill;
  return zest_check_fill(stream, zest_real_type(array->type));
}

zest_status zest_choose_carrier(zest_stream *stream, zest_array_plan *plan) {
  ZEST_TRY(note_mask(stream, &plan->array));
  bool lossy = stream->params.minexp >= ZEST_MIN_EXPONENT;
  bool bounded = stream->has_tolerance || stream->params.minexp > ZEST_MIN_EXPONENT;
  if (!bounded ||
      !zest_use_carrier(plan, zest_floating_carrier(zest_real_type(plan->array.type)), true)) {
    zest_use_carrier(plan, ANY_CARRIER, lossy);
  }
  return lossy && stream->keep_missing ? zest_widen_fill(stream, plan) : ZEST_OK;
}

/* ---- Bounds. Rounding to the nearest at most doubles an error, since the value itself is a
 * candidate. Stepping off the fill value can treble it. Most cases allow more than that suggests.
 */

static double power_of_two_below(double real) { return real > 0 ? ldexp(1, ilogb(real)) : 0; }

/* An error below a whole number and a half rounds to that number. The rest is for roundoff. */
static double integer_tolerance(const zest_array_plan *plan, double tolerance) {
  const zest_widening *how = &plan->widening;
  unsigned width = 8 * (unsigned)zest_type_size(plan->array.type);
  uint64_t rank = how->fill ^ (how->is_signed ? zest_sign_bit(width) : 0);
  bool may_step_outward = how->has_fill && rank && rank + 1 != (uint64_t)1 << width;
  return fmax(floor(tolerance) + (may_step_outward ? 0 : 0.48), 0.48);
}

/* The fill's magnitude if a step off it can lead away from the value, or else 0. */
static double awkward_fill(const zest_array_plan *plan) {
  zest_widening plain = {plan->widening.kind, .lossy = false};
  int32_t fill = (int32_t)plan->widening.fill & 0x7fff;
  return plan->widening.has_fill && fill + 1 < zest_half_infinity(is_brain(plan))
             ? zest_float_of_bits(zest_widen_half(&plain, is_brain(plan), fill))
             : 0;
}

/* A power of two is a whole number of any finer spacing, and half or less of any coarser one, so an
 * error just below it rounds to no more. Larger tolerances can also spare half the widest spacing.
 */
static double fitted_half_tolerance(const zest_array_plan *plan, double tolerance, double reach) {
  double fill = awkward_fill(plan);
  double spacing =
      fmax(ldexp(reach, is_brain(plan) ? -8 : -11), is_brain(plan) ? 0x1p-133 : 0x1p-24);
  if (fill > 0 && fill <= reach) {
    return fmax(tolerance / 3, tolerance - spacing);
  }
  return fmax(power_of_two_below(tolerance) * (1 - 0x1p-7), tolerance - spacing / 2);
}

/* Without the fit, errors stay below 5/8 of the power of two that zfp takes for the tolerance. That
 * leaves room for rounding, and for stepping off a fill unless the spacing changes there. */
static void bound_unfitted(const zest_array_plan *plan, zest_stream *inner) {
  double fill = zest_is_half(plan->array.type) ? awkward_fill(plan) : 0;
  if (inner->tolerance_was_given && inner->tolerance > 0 && fill > 0 &&
      fill == power_of_two_below(fill)) {
    inner->tolerance /= 2;
    inner->params.minexp = (int32_t)fmax(inner->params.minexp - 1, ZEST_MIN_EXPONENT);
  }
  inner->tolerance = power_of_two_below(inner->tolerance) * 0.63;
}

static void use_tolerance(zest_stream *inner, double tolerance) {
  inner->tolerance = tolerance;
  inner->params.minexp = tolerance > 0 ? ilogb(tolerance) : ZEST_MIN_EXPONENT;
}

/* Lowers `*most` if the bounds hold only for values up to some magnitude. */
static zest_status tighten_bounds(const zest_array_plan *plan, zest_stream *inner, double *most) {
  bool is_half = zest_is_half(plan->array.type);
  bool fits = inner->tolerance_was_given && (inner->fit || zest_has_bounds(inner));
  if (fits && inner->has_pointwise) {
    double growth = is_half && awkward_fill(plan) > 0 ? 3 : 2.02;
    inner->pointwise /= growth;
    use_tolerance(inner, inner->tolerance / growth);
  } else if (!is_half && inner->tolerance_was_given) {
    use_tolerance(inner, integer_tolerance(plan, inner->tolerance));
  } else if (fits) {
    double magnitude;
    ZEST_TRY(zest_known_magnitude(inner, &magnitude));
    double reach = 2 * power_of_two_below(magnitude + inner->tolerance);
    *most = fmax(reach - inner->tolerance, magnitude);
    use_tolerance(inner, fitted_half_tolerance(plan, inner->tolerance, reach));
  } else {
    bound_unfitted(plan, inner);
  }
  return ZEST_OK;
}

/* `inner` is a copy of the stream, whose settings become those of the stack. */
static zest_status plan_widened(zest_stream *inner, const zest_array_plan *plan, zest_plan *stack) {
  uint32_t carrier = plan->stack.type;
  bool floating = carrier == ZEST_FLOAT || carrier == ZEST_DOUBLE;
  inner->keep_missing &= plan->widening.has_fill || zest_is_half(plan->array.type);
  inner->fill_type = plan->widening.has_fill && !floating ? carrier : 0;
  inner->fill = zest_fill_mark(8 * (unsigned)zest_type_size(carrier), false);
  if (zest_has_bounds(inner) && !inner->tolerance_was_given) {
    return zest_check_fit(inner, &(zest_plan){.coding.floating = true});
  }
  if (zest_has_bounds(inner) && !floating) {
    return zest_check_fit(inner, &(zest_plan){.type = plan->array.type});
  }
  double most = INFINITY;
  ZEST_TRY(floating && inner->has_tolerance ? tighten_bounds(plan, inner, &most) : ZEST_OK);
  ZEST_TRY(zest_plan_encoding(inner, &plan->stack, stack));
  if (most < FLT_MAX) {
    stack->coding.fit.most = zest_min(stack->coding.fit.most, zest_bits_of_float((float)most));
  }
  stack->coding.checks &= ~(uint32_t)ZEST_WARNING_OVERFLOW; /* narrowing saturates */
  if (zest_is_offset(&plan->widening)) {                    /* see zest_judge_unsigned */
    stack->coding.checks &= ~(uint32_t)ZEST_WARNING_SMALL_INTEGERS;
  }
  return ZEST_OK;
}

zest_status zest_plan_stack(zest_stream *stream, zest_array_plan *plan, zest_plan *stack) {
  ZEST_TRY(zest_choose_carrier(stream, plan));
  if (!widens(plan)) {
    return zest_plan_encoding(stream, &plan->stack, stack);
  }
  zest_stream inner = *stream;
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = plan_widened(&inner, plan, stack);
  zest_fp_restore(saved);
  return status == ZEST_OK ? status : ZEST_FAIL(stream, status, "%s", inner.error);
}

zest_status zest_array_params(zest_stream *stream, zest_array *array, zest_params *params) {
  ZEST_REQUIRE(stream, array);
  zest_array_plan plan;
  ZEST_TRY(zest_plan_array(stream, array, stream->header, &plan));
  if (params && plan.is_stacked) {
    zest_plan stack;
    plan.array.layout = 0; /* a reader of a masked array need declare no fill value */
    ZEST_TRY(zest_plan_stack(stream, &plan, &stack));
    *params = stack.params;
  } else if (params) {
    zest_field field = zest_field_of_array(array);
    ZEST_TRY(zest_stream_params(stream, &field, params));
  }
  array->separate = plan.array.separate;
  return ZEST_OK;
}
