/* Checks, before anything runs, that what the benchmark will write harms no file. */
#ifndef BENCH_OUTPUTS_H
#define BENCH_OUTPUTS_H

#include "bench/options.h"

/* Fails if an output is an input, another output, or cannot be written. A report whose file is
 * standard output becomes "-". The peer must have been loaded. */
void check_outputs(options *chosen);

#endif
