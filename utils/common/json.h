/* What both programs need beyond Jansson itself. */
#ifndef UTILS_JSON_H
#define UTILS_JSON_H

#include "common/program.h"

#include <jansson.h>
#include <stdio.h>

/* null for NaN and infinities, which JSON cannot spell. */
json_t *json_figure(double value);

json_t *json_lengths(const uint64_t *lengths, unsigned count);

/* Prints the document and a newline, and releases it. */
void json_print(FILE *file, json_t *document, size_t flags);

#endif
