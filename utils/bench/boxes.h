/* Times a 3D field as one batch of boxes of mixed shapes, as an adaptive mesh holds it. */
#ifndef BENCH_BOXES_H
#define BENCH_BOXES_H

#include "bench/measure.h"

/* A cube of this side makes 1000 boxes, from 16^3 to 64^3. */
enum { BOXED_SIDE = 400 };

/* Codes the current sample in its format, in a GPU's memory. False if a result is wrong. */
bool measure_boxes(bench *state, zest_exec policy, double seconds[DIRECTIONS]);

#endif
