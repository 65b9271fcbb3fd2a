/* The range of a field's values, and the tolerance that is relative to it. */
#include "api/range.h"

#include "api/scanning.h"
#include "core/array.h"
#include "core/dispatch.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef struct joined_range {
  zest_range range;
  bool has_values;
} joined_range;

static zest_status join_range(zest_stream *stream, const zest_plan *part, void *shared) {
  joined_range *all = shared;
  zest_range range;
  ZEST_TRY(zest_scan_range(stream, part, &range));
  if (range.missing < part->values) {
    all->range.min = all->has_values && all->range.min <= range.min ? all->range.min : range.min;
    all->range.max = all->has_values && all->range.max >= range.max ? all->range.max : range.max;
    all->has_values = true;
  }
  all->range.missing += range.missing;
  return ZEST_OK;
}

zest_status zest_field_range(zest_stream *stream, const zest_field *field, const void *data,
                             zest_range *range) {
  ZEST_REQUIRE(stream, range);
  joined_range all = {0};
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = zest_for_each_scanned_part(stream, field, data, join_range, &all);
  zest_fp_restore(saved);
  if (status == ZEST_OK) {
    *range = all.range;
  }
  return status;
}

static void extend_end(zest_range_end *end, double value, uint64_t count) {
  if (value > end->extreme) {
    *end = (zest_range_end){value, end->extreme, count};
  } else if (value == end->extreme) {
    end->count += count;
  } else {
    end->next = fmax(end->next, value);
  }
}

static void note_value(zest_relative *seen, double value, uint64_t count) {
  extend_end(&seen->high, value, count);
  extend_end(&seen->low, -value, count);
}

static zest_status scan(zest_stream *stream, const zest_plan *plan, zest_relative *seen,
                        zest_range *range) {
  ZEST_TRY(zest_scan_range(stream, plan, range));
  if (range->missing < plan->values) {
    note_value(seen, range->min, 0);
    note_value(seen, range->max, 0);
  }
  return ZEST_OK;
}

static double tolerance_of(const zest_relative *seen) {
  double max = seen->high.extreme;
  double min = -seen->low.extreme;
  if (min > max) {
    return 0;
  }
  double fraction = seen->fraction;
  return fmin(max - min <= DBL_MAX ? fraction * (max - min) : fraction * max - fraction * min,
              DBL_MAX);
}

/* ---- An extreme that looks like a fill value ---- */

/* Whether the values between the extremes could all lie within the tolerance of each other. */
static bool may_be_wiped_out(const zest_relative *seen) {
  return seen->fraction > 0 && !(seen->high.next + seen->low.next >= tolerance_of(seen));
}

/* Scans again without one extreme of `range`, to find its neighbour and, if asked, its count. */
static zest_status look_past(zest_stream *stream, zest_plan plan, const zest_range *range,
                             double extreme, bool counts, zest_relative *seen) {
  float narrow = (float)extreme;
  zest_range rest;
  plan.coding.passes_over = true;
  memcpy(&plan.coding.passed_over, plan.type == ZEST_FLOAT ? (void *)&narrow : (void *)&extreme,
         plan.coding.width / 8);
  ZEST_TRY(scan(stream, &plan, seen, &rest));
  /* The zero of the other sign would hide the neighbour. */
  bool found = rest.missing == plan.values || (rest.min != extreme && rest.max != extreme);
  note_value(seen, extreme, counts && found ? rest.missing - range->missing : 0);
  return ZEST_OK;
}

static zest_status look_inside(zest_stream *stream, const zest_plan *plan, const zest_range *range,
                               bool counts, zest_relative *seen) {
  if (range->missing < plan->values && may_be_wiped_out(seen)) {
    ZEST_TRY(look_past(stream, *plan, range, range->max, counts, seen));
  }
  if (range->min < range->max && may_be_wiped_out(seen)) {
    ZEST_TRY(look_past(stream, *plan, range, range->min, counts, seen));
  }
  return ZEST_OK;
}

/* About 4096 values, spread evenly. */
static zest_plan sample_of(zest_plan plan) {
  static const uint64_t most_along[] = {4096, 64, 16, 8};
  zest_view *view = &plan.view;
  plan.values = 1;
  for (unsigned axis = 0; axis < plan.coding.dims; axis++) {
    uint64_t step = zest_divide_up(view->size[axis], most_along[plan.coding.dims - 1]);
    view->size[axis] = zest_divide_up(view->size[axis], step);
    view->stride[axis] *= (int64_t)step;
    plan.values *= view->size[axis];
  }
  plan.blocks = zest_block_count(view->size);
  return plan;
}

/* A sample nearly always shows that the values are spread out, and spares two more scans. */
static zest_status survey(zest_stream *stream, const zest_plan *plan, void *shared) {
  zest_relative *seen = shared;
  zest_range whole;
  zest_range sampled;
  ZEST_TRY(scan(stream, plan, seen, &whole));
  if (!plan->coding.floating || !may_be_wiped_out(seen)) {
    return ZEST_OK;
  }
  zest_plan sample = sample_of(*plan);
  ZEST_TRY(scan(stream, &sample, seen, &sampled));
  ZEST_TRY(look_inside(stream, &sample, &sampled, false, seen));
  return look_inside(stream, plan, &whole, true, seen);
}

/* A rest of one value, as in a mask, is lost only if it would come back as zero. */
static bool wipes_out(const zest_relative *seen, double min, double max) {
  double spread = max > min ? max - min : fabs(max);
  return min <= max && spread > 0 && spread < tolerance_of(seen) &&
         max - min < seen->high.extreme / 2 + seen->low.extreme / 2;
}

static void name_suspect(uint32_t type, zest_relative *seen) {
  const zest_range_end *high = &seen->high;
  const zest_range_end *low = &seen->low;
  bool is_high = high->count > 1 && wipes_out(seen, -low->extreme, high->next);
  bool is_low = low->count > 1 && wipes_out(seen, -low->next, high->extreme);
  bool are_both = high->count > 1 && low->count > 1 && -low->next < high->next &&
                  wipes_out(seen, -low->next, high->next);
  seen->warning[0] = '\0';
  if (is_high || is_low || are_both) {
    /* If either would do, the larger is the likelier fill. */
    bool names_low = is_low && (!is_high || fabs(low->extreme) > fabs(high->extreme));
    snprintf(seen->warning, sizeof seen->warning,
             "The value %.*g occurs again and again far from the rest, and sets a relative "
             "tolerance of %g that wipes them out; if it marks missing data, declare it as the "
             "fill value.",
             zest_floating_carrier(zest_real_type(type)) == ZEST_FLOAT ? FLT_DECIMAL_DIG
                                                                       : DBL_DECIMAL_DIG,
             names_low ? -low->extreme : high->extreme, tolerance_of(seen));
  }
}

/* ---- The calls ---- */

static zest_status use_tolerance(zest_stream *stream, uint32_t type, zest_relative *seen,
                                 double tolerance) {
  name_suspect(type, seen);
  ZEST_TRY(zest_stream_set_accuracy(stream, tolerance));
  seen->magnitude = fmax(fmax(seen->high.extreme, seen->low.extreme), 0);
  seen->excess_warning[0] = '\0';
  stream->relative = *seen;
  return ZEST_OK;
}

zest_status zest_use_found_tolerance(zest_stream *stream, const zest_plan *field,
                                     const zest_relative *seen, double tolerance) {
  zest_relative found = *seen;
  double half_range = seen->high.extreme / 2 + seen->low.extreme / 2;
  found.fraction = half_range > 0 ? fmin(tolerance / 2 / half_range, DBL_MAX) : 0;
  return use_tolerance(stream, field->type, &found, tolerance);
}

static zest_status use_part(zest_stream *stream, zest_relative *seen, const zest_field *part,
                            const void *data) {
  if (!(seen->fraction >= 0 && seen->fraction <= DBL_MAX)) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The relative tolerance must be finite and not negative, not %g.",
                     seen->fraction);
  }
  ZEST_TRY(zest_for_each_scanned_part(stream, part, data, survey, seen));
  return use_tolerance(stream, part->type, seen, tolerance_of(seen));
}

/* `seen` is in memory, so that no arithmetic on it comes before the switch of environment. */
static zest_status add_part(zest_stream *stream, zest_relative *seen, const zest_field *part,
                            const void *data, double *tolerance) {
  zest_fp_environment saved = zest_fp_use_default();
  zest_status status = use_part(stream, seen, part, data);
  zest_fp_restore(saved);
  if (status == ZEST_OK && tolerance) {
    *tolerance = stream->tolerance;
  }
  return status;
}

zest_status zest_stream_set_relative_accuracy(zest_stream *stream, double fraction,
                                              const zest_field *field, const void *data,
                                              double *tolerance) {
  ZEST_REQUIRE(stream, stream);
  zest_range_end nothing = {-INFINITY, -INFINITY, 0};
  zest_relative seen = {.is_set = true, .fraction = fraction, .high = nothing, .low = nothing};
  return add_part(stream, &seen, field, data, tolerance);
}

zest_status zest_stream_extend_relative_accuracy(zest_stream *stream, const zest_field *part,
                                                 const void *data, double *tolerance) {
  ZEST_REQUIRE(stream, stream);
  if (!stream->relative.is_set) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The stream has no relative tolerance to extend: set one on the first part.");
  }
  zest_relative seen = stream->relative;
  seen.tuning = (zest_tuning){0};
  return add_part(stream, &seen, part, data, tolerance);
}
