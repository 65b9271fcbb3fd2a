#include "common/deviation.h"

#include "common/values.h"

#include <math.h>
#include <string.h>

enum { CHUNK_VALUES = 2048 };

static double square(double value) { return value * value; }

static double squares_in_units_of(const deviation *part, double error) {
  return part->scaled_squares * (part->max_error < error ? square(part->max_error / error) : 1);
}

static void merge(deviation *total, const deviation *part) {
  if (part->valid) {
    double max_error = fmax(total->max_error, part->max_error);
    total->scaled_squares =
        squares_in_units_of(total, max_error) + squares_in_units_of(part, max_error);
    total->max_error = max_error;
    total->min = total->valid ? fmin(total->min, part->min) : part->min;
    total->max = total->valid ? fmax(total->max, part->max) : part->max;
  }
  total->valid += part->valid;
  total->valid_changed += part->valid_changed;
  total->missing += part->missing;
  total->missing_changed += part->missing_changed;
}

ALWAYS_INLINE double error_at(zest_type type, const void *original, const void *decoded,
                              size_t at) {
  if (type == ZEST_INT64) { /* doubles would round small errors in large integers away */
    int64_t a = ((const int64_t *)original)[at];
    int64_t b = ((const int64_t *)decoded)[at];
    return (double)(a > b ? (uint64_t)a - (uint64_t)b : (uint64_t)b - (uint64_t)a);
  }
  if (type == ZEST_UINT64) {
    uint64_t a = load_bits(type, original, at);
    uint64_t b = load_bits(type, decoded, at);
    return (double)(a > b ? a - b : b - a);
  }
  double error = fabs(load_value(type, original, at) - load_value(type, decoded, at));
  return isnan(error) ? INFINITY : error;
}

static double sum_scaled_squares(const double *errors, size_t count, double max_error) {
  if (max_error == 0 || isinf(max_error)) {
    return 1;
  }
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (size_t at = 0; at < count; at++) {
    sum += square(errors[at] / max_error);
  }
  return sum;
}

ALWAYS_INLINE bool is_missing(zest_type type, const void *values, size_t at, const void *fill) {
  return !isfinite(load_value(type, values, at)) ||
         (fill && load_bits(type, values, at) == load_bits(type, fill, 0));
}

ALWAYS_INLINE deviation measure_typed(zest_type type, const void *original, const void *decoded,
                                      size_t begin, size_t end, const void *fill) {
  double errors[CHUNK_VALUES];
  deviation part = {.min = INFINITY, .max = -INFINITY};
  for (size_t at = begin; at < end; at++) {
    double value = load_value(type, original, at);
    bool changed = load_bits(type, original, at) != load_bits(type, decoded, at);
    if (is_missing(type, original, at, fill)) {
      part.missing++;
      part.missing_changed += changed;
      continue;
    }
    double error = error_at(type, original, decoded, at);
    errors[part.valid++] = error;
    part.valid_changed += changed;
    part.min = part.min < value ? part.min : value;
    part.max = part.max > value ? part.max : value;
    part.max_error = part.max_error > error ? part.max_error : error;
  }
  part.scaled_squares = sum_scaled_squares(errors, part.valid, part.max_error);
  return part;
}

static deviation measure(zest_type type, const void *original, const void *decoded, size_t begin,
                         size_t end, const void *fill) {
#define MEASURE(constant)                                                                          \
  case constant:                                                                                   \
    return measure_typed(constant, original, decoded, begin, end, fill)
  switch (type) {
    MEASURE(ZEST_INT8);
    MEASURE(ZEST_UINT8);
    MEASURE(ZEST_INT16);
    MEASURE(ZEST_UINT16);
    MEASURE(ZEST_INT32);
    MEASURE(ZEST_UINT32);
    MEASURE(ZEST_INT64);
    MEASURE(ZEST_UINT64);
    MEASURE(ZEST_FLOAT16);
    MEASURE(ZEST_BFLOAT16);
    MEASURE(ZEST_FLOAT);
  default:
    return measure_typed(ZEST_DOUBLE, original, decoded, begin, end, fill);
  }
#undef MEASURE
}

void deviation_add(deviation *total, zest_type type, const void *original, const void *decoded,
                   size_t count, const void *fill) {
#pragma omp parallel if (count >= PARALLEL_VALUES)
  {
    deviation own = {0};
#pragma omp for schedule(static) nowait
    for (size_t begin = 0; begin < count; begin += CHUNK_VALUES) {
      size_t end = smaller(begin + CHUNK_VALUES, count);
      deviation part = measure(type, original, decoded, begin, end, fill);
      merge(&own, &part);
    }
#pragma omp critical
    merge(total, &own);
  }
}

uint64_t count_breaches(zest_type type, const void *original, const void *decoded, size_t count,
                        const void *fill, double tolerance, const fit_choice *bounds) {
  uint64_t breaches = 0;
#pragma omp parallel for schedule(static) reduction(+ : breaches) if (count >= PARALLEL_VALUES)
  for (size_t at = 0; at < count; at++) {
    double allowed = tolerance + bounds->pointwise * fabs(load_value(type, original, at));
    breaches += !is_missing(type, original, at, fill) &&
                (error_at(type, original, decoded, at) > allowed ||
                 (bounds->non_negative && load_value(type, decoded, at) < 0));
  }
  return breaches;
}

double deviation_rmse(const deviation *total) {
  return total->valid ? total->max_error * sqrt(total->scaled_squares / (double)total->valid) : 0;
}

double deviation_nrmse(const deviation *total) {
  double rmse = deviation_rmse(total);
  return rmse == 0 ? 0 : rmse / 2 / (total->max / 2 - total->min / 2);
}

double deviation_psnr(const deviation *total) { return -20 * log10(2 * deviation_nrmse(total)); }
