#ifndef BENCH_SURVEY_H
#define BENCH_SURVEY_H

#include "bench/options.h"
#include "bench/report.h"

/* Times every combination of the options on every file. False if a file had to be left out. */
bool run_survey(const options *chosen, report *out);

#endif
