/* The fitted encoder's vector stages, built like lanes.c but apart from it, so that they have no
 * bearing on the plain encoder's code. */
#include "serial/common/stages.h"
#include "serial/transform/fit_to_bound.h"

zest_analyzer ZEST_EXPORT;

uint32_t ZEST_EXPORT(const zest_coding *coding, const zest_lines *lines, unsigned blocks,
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
