/* The fitted encoder's vector stages, built like lanes.c but apart from it, so that they have no
 * bearing on the plain encoder's code. */
#include "serial/common/stages.h"
#include "serial/transform/fit_to_bound.h"
#include "serial/transform/fit_to_rate.h"

static __attribute__((noinline)) uint32_t fit_to_rate(const zest_coding *coding,
                                                      const zest_lines *lines, unsigned blocks,
                                                      zest_bundle *bundle) {
  switch (coding->dims) {
  case 1:
    return fit_bundle_to_rate(coding, 1, lines, blocks, bundle);
  case 2:
    return fit_bundle_to_rate(coding, 2, lines, blocks, bundle);
  case 3:
    return fit_bundle_to_rate(coding, 3, lines, blocks, bundle);
  default:
    return fit_bundle_to_rate(coding, 4, lines, blocks, bundle);
  }
}

static __attribute__((noinline)) uint32_t fit_to_bound(const zest_coding *coding,
                                                       const zest_lines *lines, unsigned blocks,
                                                       zest_bundle *bundle) {
  switch (coding->dims) {
  case 1:
    return fit_bundle_to_bound(coding, 1, lines, blocks, bundle);
  case 2:
    return fit_bundle_to_bound(coding, 2, lines, blocks, bundle);
  case 3:
    return fit_bundle_to_bound(coding, 3, lines, blocks, bundle);
  default:
    return fit_bundle_to_bound(coding, 4, lines, blocks, bundle);
  }
}

zest_analyzer ZEST_EXPORT;

uint32_t ZEST_EXPORT(const zest_coding *coding, const zest_lines *lines, unsigned blocks,
                     zest_bundle *bundle) {
  return (zest_fits_to_rate(coding) ? fit_to_rate : fit_to_bound)(coding, lines, blocks, bundle);
}
