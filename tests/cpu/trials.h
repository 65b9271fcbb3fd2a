/* Runs checks over many samples. Each function prints what fails and returns whether all passed. */
#ifndef ZEST_TESTS_CPU_TRIALS_H
#define ZEST_TESTS_CPU_TRIALS_H

#include "checks.h"

/* On every engine that the processor can run, and on OpenMP if that is built. */
bool passes_everywhere(check *run, uint64_t first_seed, uint64_t samples);

bool fits_alike(uint64_t samples);
bool fits_thoroughly_alike(uint64_t samples);
bool decodes_boxes_of_long_strips(uint64_t samples);
bool decodes_long_free_streams(uint64_t samples);
bool walks_across_alike(uint64_t samples);
bool resynchronizes(uint64_t samples);
bool codes_single_blocks(uint64_t samples);

#endif
