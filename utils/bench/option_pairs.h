/* The formats that a search for cliffs times: a mode with no option, with each, and with each pair.
 */
#ifndef BENCH_OPTION_PAIRS_H
#define BENCH_OPTION_PAIRS_H

#include "bench/measure.h"

/* The fill comes last: it needs other data, which is then made only once. */
typedef enum extra {
  EXTRA_HEADER,
  EXTRA_INDEX,
  EXTRA_CHAINED,
  EXTRA_PARALLEL,
  EXTRA_SCAN,
  EXTRA_FIT,
  EXTRA_THOROUGH,
  EXTRA_POINTWISE,
  EXTRA_NON_NEGATIVE,
  EXTRA_MISSING,
  EXTRA_FILL,
  EXTRAS
} extra;

/* A bit for each. */
typedef unsigned extra_set;

extern const char *const extra_names[EXTRAS];

enum { MOST_SETS = 1 + EXTRAS * (EXTRAS + 1) / 2 };

/* The options that make a difference to this mode and type. */
extra_set extras_for(mode_kind mode, zest_type type);

/* Lists the sets of up to two that can go together, each after its subsets. Returns their number.
 */
size_t list_pairs(extra_set allowed, extra_set sets[MOST_SETS]);

format format_with(coding_mode mode, extra_set chosen, const char *fill);

#endif
