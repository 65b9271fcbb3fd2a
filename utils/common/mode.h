/* A compression mode as the user asked for it. */
#ifndef UTILS_MODE_H
#define UTILS_MODE_H

#include "common/names.h"

#include <float.h>

typedef enum mode_kind {
  MODE_NONE,
  MODE_RATE,
  MODE_PRECISION,
  MODE_ACCURACY,
  MODE_RELATIVE,
  MODE_REVERSIBLE,
  MODE_EXPERT,
  MODE_PSNR,
  MODE_RATIO,
  MODE_COUNT
} mode_kind;

typedef struct coding_mode {
  mode_kind kind;
  double value;       /* rate, precision, tolerance, fraction of the range or goal */
  zest_params params; /* MODE_EXPERT */
} coding_mode;

extern const char *const mode_names[MODE_COUNT];
extern const char *const mode_options[MODE_COUNT];

/* No block needs more. */
enum { UNLIMITED_BITS = 16658, FULL_PRECISION = 64 };

static inline bool is_target(mode_kind kind) { return kind == MODE_PSNR || kind == MODE_RATIO; }

static inline zest_target target_of(mode_kind kind) {
  return kind == MODE_PSNR ? ZEST_TARGET_PSNR : ZEST_TARGET_RATIO;
}

/* Whether the tolerance comes from the field's values. */
static inline bool derives_tolerance(mode_kind kind) {
  return kind == MODE_RELATIVE || is_target(kind);
}

static inline bool is_tolerance(mode_kind kind) {
  return kind == MODE_ACCURACY || derives_tolerance(kind);
}

/* For the kinds that have one value. */
coding_mode parse_mode(mode_kind kind, const char *text);

/* A derived tolerance must first be made absolute. As in zfp's command, a maxprec of 0 is the
 * width of the type, if zfp has that type. */
void apply_mode(zest_stream *stream, const coding_mode *mode, zest_type type);

/* The simplest mode that has these parameters. A tolerance is the power of two that they keep. */
coding_mode mode_of_params(const zest_params *params, unsigned dims);

static inline bool is_reversible(const zest_params *params) {
  return params->minexp < DBL_MIN_EXP - DBL_MANT_DIG;
}

/* "rate 8", "reversible". */
short_text mode_text(const coding_mode *mode);

#endif
