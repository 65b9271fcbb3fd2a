/* Times libzfp's calls on single blocks: zest's replacement against the peer. */
#ifndef BENCH_BLOCK_CALLS_H
#define BENCH_BLOCK_CALLS_H

#include "bench/measure.h"

/* The least ratio of speeds over contiguous, strided and partial calls: on the sample's blocks at
 * rates 1 to 4, or on as many blocks of zeros in three modes. False if a result differs. */
bool measure_block_calls(bench *state, bool zeros, double least[DIRECTIONS]);

#endif
