/* What the user should know although the run goes on: shown on stderr, and kept for the report. */
#ifndef BENCH_WARNINGS_H
#define BENCH_WARNINGS_H

#include "common/json.h"

/* The same line is shown only once. */
PRINTF_LIKE void add_warning(const char *format, ...);

/* Hands over the lines so far, as an array. */
json_t *take_warnings(void);

/* JSON is UTF-8; text in another encoding, such as a file's name, keeps its ASCII. */
json_t *json_text(const char *text);

#endif
