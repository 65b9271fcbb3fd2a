/* What the machine's threads give when nothing but the processor is shared: the most that OpenMP
 * can scale. Two threads of one core, or a lower clock with all cores busy, show here. */
#ifndef BENCH_CONTROL_H
#define BENCH_CONTROL_H

#include "bench/measure.h"

/* Each thread codes the current sample, which should fit its cache, with a serial stream and
 * buffers of its own. Gives their speed over that of one thread; false if a result was wrong. */
bool measure_independent_coders(const bench *state, unsigned threads, double speedup[DIRECTIONS]);

#endif
