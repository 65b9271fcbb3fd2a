/* Searches for cases that are far slower than a neighbour which is one step plainer. */
#ifndef BENCH_CLIFFS_H
#define BENCH_CLIFFS_H

#include "bench/options.h"
#include "bench/report.h"

/* Times each mode with every pair of options, contiguous and with ghost cells. The synthetic field
 * comes smooth, rough, sparse and masked. */
void find_cliffs(const options *chosen, report *out, const raw_file *file, const recipe *steps,
                 engine on);

#endif
