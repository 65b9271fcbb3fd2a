/* The vector stages, built once for each instruction set and ZEST_WIDTH. ZEST_EXPORT names the
 * result, and ZEST_FIT_EXPORT the matching build of fit.c. */
#include "serial/common/stages.h"
#include "serial/transform/analyze.h"
#include "serial/transform/extremes.h"
#include "serial/transform/synthesize.h"

static uint32_t analyze(const zest_coding *coding, const zest_lines *lines, unsigned blocks,
                        zest_bundle *bundle) {
  switch (coding->dims) {
  case 1:
    return analyze_bundle(coding, 1, lines, blocks, bundle);
  case 2:
    return analyze_bundle(coding, 2, lines, blocks, bundle);
  case 3:
    return analyze_bundle(coding, 3, lines, blocks, bundle);
  default:
    return analyze_bundle(coding, 4, lines, blocks, bundle);
  }
}

static void synthesize(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                       const zest_lines *lines) {
  switch (coding->dims) {
  case 1:
    synthesize_bundle(coding, 1, bundle, blocks, lines);
    break;
  case 2:
    synthesize_bundle(coding, 2, bundle, blocks, lines);
    break;
  case 3:
    synthesize_bundle(coding, 3, bundle, blocks, lines);
    break;
  default:
    synthesize_bundle(coding, 4, bundle, blocks, lines);
  }
}

zest_analyzer ZEST_FIT_EXPORT;

const zest_lanes ZEST_EXPORT = {LANES, analyze, ZEST_FIT_EXPORT, synthesize, scan};
