/* The vector stages, built once for each instruction set and ZEST_WIDTH. ZEST_EXPORT names the
 * result. */
#include "serial/engine.h"
#include "serial/transform/analyze.h"
#include "serial/transform/synthesize.h"

static uint32_t analyze(const zest_coding *coding, const zest_rows *rows, unsigned blocks,
                        zest_batch *batch) {
  switch (coding->dims) {
  case 1:
    return analyze_batch(coding, 1, rows, blocks, batch);
  case 2:
    return analyze_batch(coding, 2, rows, blocks, batch);
  case 3:
    return analyze_batch(coding, 3, rows, blocks, batch);
  default:
    return analyze_batch(coding, 4, rows, blocks, batch);
  }
}

static void synthesize(const zest_coding *coding, zest_batch *batch, unsigned blocks,
                       const zest_rows *rows) {
  switch (coding->dims) {
  case 1:
    synthesize_batch(coding, 1, batch, blocks, rows);
    break;
  case 2:
    synthesize_batch(coding, 2, batch, blocks, rows);
    break;
  case 3:
    synthesize_batch(coding, 3, batch, blocks, rows);
    break;
  default:
    synthesize_batch(coding, 4, batch, blocks, rows);
  }
}

typedef struct lane_extremes {
  vector least;
  vector most;
  vector missing;
} lane_extremes;

ZEST_INLINE void scan_vector(const zest_coding *coding, vector bits, vector present,
                             lane_extremes *found) {
  vector missing = is_missing(coding, bits), valid = present & ~missing;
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

const zest_lanes ZEST_EXPORT = {LANES, analyze, synthesize, scan};
