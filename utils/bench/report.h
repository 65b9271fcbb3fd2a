/* Results as a table for people, and as CSV and JSON with the hardware and versions. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "bench/measure.h"
#include "bench/report_file.h"
#include "common/json.h"

typedef struct report {
  bench *state;
  FILE *table; /* stderr if stdout takes CSV or JSON */
  report_file csv;
  report_file json;
  json_t *system;
  json_t *results;
  json_t *targets;
  short_text heading; /* of the table's current sample */
  bool any_wrong;
} report;

/* A path may be NULL, or "-" for stdout. The back ends in use must have been opened. */
void report_open(report *out, bench *state, const char *csv_path, const char *json_path);

/* Records a result for CSV and JSON. */
void report_add(report *out, const measurement *result);
void report_print(report *out, const measurement *result);
void report_close(report *out);

/* Three or four significant digits with no exponent; "-" for NaN. */
short_text figure_text(double value);
short_text figure_pair_text(const double pair[DIRECTIONS]);

/* "omp=16", "peer cuda device". */
short_text engine_text(const engine *on);

#endif
