/* The list of missing values, as it is stored in a trailer; docs/format.md specifies it.
 *
 *   head:      missing values, runs, bytes of the text
 *   directory: for each chapter, where the run before it ends and where its text starts
 *   text:      for each run, its gap, its length and perhaps its value */
#ifndef ZEST_CODEC_MISSING_LIST_H
#define ZEST_CODEC_MISSING_LIST_H

#include "codec/index.h"

/* Equal missing values at consecutive places of a view, counted x fastest. */
typedef struct zest_run {
  uint64_t start;
  uint64_t length;
  uint64_t value;
} zest_run;

#endif
