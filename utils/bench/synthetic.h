/* A field for machines that have no data: waves whose amplitudes fall off as in turbulence. */
#ifndef BENCH_SYNTHETIC_H
#define BENCH_SYNTHETIC_H

#include <zest.h>

zest_field synthetic_field(void);

/* The field is periodic, so it repeats without seams. */
void synthesize(float *values);

#endif
