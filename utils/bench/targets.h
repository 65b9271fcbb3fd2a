#ifndef BENCH_TARGETS_H
#define BENCH_TARGETS_H

#include "bench/options.h"
#include "bench/report.h"

/* Measures the chosen speed targets and prints each beside its bounds. False if one is missed. */
bool run_targets(const options *chosen, report *out);

#endif
