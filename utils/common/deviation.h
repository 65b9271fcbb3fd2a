/* How far decoded values lie from the originals, gathered a part at a time. */
#ifndef UTILS_DEVIATION_H
#define UTILS_DEVIATION_H

#include "common/fit.h"

/* Start from {0}. */
typedef struct deviation {
  uint64_t valid;
  uint64_t missing;         /* NaN, infinities and the fill value; left out of the figures below */
  uint64_t missing_changed; /* those that did not come back bit for bit */
  uint64_t valid_changed;
  double min;
  double max;
  double max_error;
  double scaled_squares; /* the sum of (error / max_error)^2, which cannot overflow or vanish */
} deviation;

/* The type is a real one. `fill` points at a value of this type, or is NULL. */
void deviation_add(deviation *total, zest_type type, const void *original, const void *decoded,
                   size_t count, const void *fill);

/* Counts the valid values that moved by more than `tolerance` + their pointwise share, or that came
 * back negative where none may. */
uint64_t count_breaches(zest_type type, const void *original, const void *decoded, size_t count,
                        const void *fill, double tolerance, const fit_choice *bounds);

/* As zfp defines them. */
double deviation_rmse(const deviation *total);
double deviation_nrmse(const deviation *total);
double deviation_psnr(const deviation *total);

#endif
