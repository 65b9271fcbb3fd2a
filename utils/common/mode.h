/* A compression mode as the user asked for it. */
#ifndef UTILS_MODE_H
#define UTILS_MODE_H

#include "common/names.h"

typedef enum mode_kind {
  MODE_NONE,
  MODE_RATE,
  MODE_PRECISION,
  MODE_ACCURACY,
  MODE_RELATIVE,
  MODE_REVERSIBLE,
  MODE_EXPERT,
  MODE_COUNT
} mode_kind;

typedef struct coding_mode {
  mode_kind kind;
  double value;       /* rate, precision, tolerance or fraction of the range */
  zest_params params; /* MODE_EXPERT */
} coding_mode;

extern const char *const mode_names[MODE_COUNT];
extern const char *const mode_options[MODE_COUNT];

/* For the kinds that have one value. */
coding_mode parse_mode(mode_kind kind, const char *text);

/* A relative tolerance must first be made absolute. */
void apply_mode(zest_stream *stream, const coding_mode *mode);
coding_mode absolute_mode(const coding_mode *relative, double min, double max);

/* "rate 8", "reversible". */
short_text mode_text(const coding_mode *mode);

#endif
