/* The vector stages, built once for each instruction set and ZEST_WIDTH. ZEST_EXPORT names the
 * result, and ZEST_FIT_EXPORT the matching build of fit.c. */
#include "serial/common/stages.h"
#include "serial/transform/analyze.h"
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

typedef struct lane_extremes {
  vector least;
  vector most;
  vector missing;
} lane_extremes;

ZEST_INLINE void scan_vector(const zest_coding *coding, vector bits, vector present,
                             lane_extremes *found) {
  vector missing = is_missing(coding, bits);
  if (coding->passes_over) {
    missing |= (vector)(bits == splat(coding->passed_over));
  }
  vector valid = present & ~missing;
  vector key = coding->floating ? ordered_bits(bits) : bits;
  found->least = select_bits(valid & is_less(key, found->least), key, found->least);
  found->most = select_bits(valid & is_less(found->most, key), key, found->most);
  found->missing -= present & missing;
}

/* `count` is below 2^32. */
static void scan(const zest_coding *shared, const void *values, size_t count,
                 zest_extremes *found) {
  const zest_coding coding = *shared;
  const word *next = values;
  lane_extremes lanes = {splat(~SIGN_BIT), splat(SIGN_BIT), {0}};
  vector bits, present = {0};
  for (; count >= LANES; count -= LANES, next += LANES) {
    memcpy(&bits, next, sizeof bits);
    scan_vector(&coding, bits, splat(-1), &lanes);
  }
  vector rest = {0};
  memcpy(&rest, next, count * sizeof(word));
  memset(&present, 0xff, count * sizeof(word));
  scan_vector(&coding, rest, present, &lanes);
  for (unsigned lane = 0; lane < LANES; lane++) {
    zest_extremes one = {(signed_word)lanes.least[lane], (signed_word)lanes.most[lane],
                         lanes.missing[lane]};
    zest_merge_extremes(found, &one);
  }
}

zest_analyzer ZEST_FIT_EXPORT;

const zest_lanes ZEST_EXPORT = {LANES, analyze, ZEST_FIT_EXPORT, synthesize, scan};
