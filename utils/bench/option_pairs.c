#include "bench/option_pairs.h"

#define BIT(name) (1U << EXTRA_##name)

const char *const extra_names[] = {"+header",       "+index",   "+checksum", "+checksum=parallel",
                                   "+scan",         "+fit",     "+thorough", "+pointwise",
                                   "+non-negative", "+missing", "+fill"};

/* In each, one option replaces or implies the other. */
static const extra_set redundant_pairs[] = {BIT(CHAINED) | BIT(PARALLEL), BIT(FIT) | BIT(THOROUGH),
                                            BIT(FIT) | BIT(POINTWISE), BIT(FIT) | BIT(NON_NEGATIVE),
                                            BIT(MISSING) | BIT(FILL)};

static const double POINTWISE_FRACTION = 1e-3;

extra_set extras_for(mode_kind mode, zest_type type) {
  extra_set allowed = BIT(HEADER) | BIT(CHAINED) | BIT(PARALLEL) | BIT(FILL);
  allowed |= mode == MODE_RATE ? 0 : BIT(INDEX);
  allowed |= mode == MODE_RELATIVE ? BIT(SCAN) : 0;
  if (is_floating(type)) {
    allowed |= BIT(MISSING);
    allowed |= mode == MODE_RATE || is_tolerance(mode) ? BIT(FIT) | BIT(THOROUGH) : 0;
    allowed |= is_tolerance(mode) ? BIT(POINTWISE) | BIT(NON_NEGATIVE) : 0;
  }
  return allowed;
}

static bool is_redundant(extra_set pair) {
  for (size_t at = 0; at < COUNT_OF(redundant_pairs); at++) {
    if (pair == redundant_pairs[at]) {
      return true;
    }
  }
  return false;
}

size_t list_pairs(extra_set allowed, extra_set sets[MOST_SETS]) {
  size_t count = 0;
  for (extra_set set = 0; set <= allowed; set++) {
    if (!(set & ~allowed) && __builtin_popcount(set) <= 2 && !is_redundant(set)) {
      sets[count++] = set;
    }
  }
  return count;
}

format format_with(coding_mode mode, extra_set chosen, const char *fill) {
  format form = {.mode = mode,
                 .header = chosen & BIT(HEADER),
                 .index = chosen & BIT(INDEX),
                 .scans = chosen & BIT(SCAN),
                 .fit = {.pointwise = chosen & BIT(POINTWISE) ? POINTWISE_FRACTION : 0,
                         .non_negative = chosen & BIT(NON_NEGATIVE)},
                 .keep_missing = chosen & BIT(MISSING),
                 .fill = chosen & BIT(FILL) ? fill : NULL};
  if (chosen & (BIT(CHAINED) | BIT(PARALLEL))) {
    form.checksum = chosen & BIT(CHAINED) ? ZEST_CHECKSUM_CHAINED : ZEST_CHECKSUM_PARALLEL;
  }
  if (chosen & (BIT(FIT) | BIT(THOROUGH)) || has_bounds(&form.fit)) {
    form.fit.effort = chosen & BIT(THOROUGH) ? ZEST_FIT_THOROUGH : ZEST_FIT_FAST;
  }
  return form;
}
