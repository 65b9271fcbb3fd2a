/* Where a report goes. A file is left as it is until there are results to put in it. */
#ifndef BENCH_REPORT_FILE_H
#define BENCH_REPORT_FILE_H

#include "common/program.h"

#include <stdio.h>

/* It must not move while it is open. */
typedef struct report_file {
  FILE *text;       /* stdout, or memory; NULL if this report is not wanted */
  const char *path; /* NULL unless the text is held in memory */
  char *held;
  size_t size;
} report_file;

/* `path` may be NULL, or "-" for stdout. */
void report_file_open(report_file *file, const char *path);
void report_file_close(report_file *file, bool has_results);

#endif
