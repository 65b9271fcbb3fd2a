#include "common/mode.h"

#include "common/arguments.h"

#include <math.h>

const char *const mode_names[] = {"none",       "rate",   "precision", "accuracy", "relative",
                                  "reversible", "expert", "psnr",      "ratio"};
const char *const mode_options[] = {"",   "-r", "-p",     "-a",     "--relative",
                                    "-R", "-c", "--psnr", "--ratio"};

coding_mode parse_mode(mode_kind kind, const char *text) {
  const char *option = mode_options[kind];
  coding_mode mode = {.kind = kind};
  mode.value = kind == MODE_PRECISION ? (double)parse_integer(option, text, 0, INT32_MAX)
                                      : parse_real(option, text);
  if (!isfinite(mode.value) || mode.value < 0) {
    fail("%s: '%s' must be finite and not negative", option, text);
  }
  return mode;
}

static zest_status set_mode(zest_stream *stream, const coding_mode *mode, zest_type type) {
  zest_params params = mode->params;
  switch (mode->kind) {
  case MODE_RATE:
    return zest_stream_set_rate(stream, mode->value);
  case MODE_PRECISION:
    return zest_stream_set_precision(stream, (unsigned)mode->value);
  case MODE_ACCURACY:
    return zest_stream_set_accuracy(stream, mode->value);
  case MODE_REVERSIBLE:
    return zest_stream_set_reversible(stream);
  default:
    if (!params.maxprec) {
      params.maxprec = is_field_type(type) ? 8 * (uint32_t)zest_type_size(type) : FULL_PRECISION;
    }
    return zest_stream_set_params(stream, &params);
  }
}

void apply_mode(zest_stream *stream, const coding_mode *mode, zest_type type) {
  if (set_mode(stream, mode, type) != ZEST_OK) {
    fail("%s: %s", mode_options[mode->kind], zest_stream_error(stream));
  }
}

coding_mode mode_of_params(const zest_params *params, unsigned dims) {
  switch (zest_params_mode(params)) {
  case ZEST_MODE_RATE:
    return (coding_mode){.kind = MODE_RATE, .value = ldexp(params->maxbits, -2 * (int)dims)};
  case ZEST_MODE_PRECISION:
    return (coding_mode){.kind = MODE_PRECISION, .value = params->maxprec};
  case ZEST_MODE_ACCURACY:
    return (coding_mode){.kind = MODE_ACCURACY, .value = ldexp(1, params->minexp)};
  case ZEST_MODE_REVERSIBLE:
    return (coding_mode){.kind = MODE_REVERSIBLE};
  default:
    return (coding_mode){.kind = MODE_EXPERT, .params = *params};
  }
}

short_text mode_text(const coding_mode *mode) {
  const char *name = mode_names[mode->kind];
  if (mode->kind == MODE_EXPERT) {
    const zest_params *params = &mode->params;
    return short_format("%s %u %u %u %d", name, params->minbits, params->maxbits, params->maxprec,
                        params->minexp);
  }
  return mode->kind == MODE_REVERSIBLE ? short_format("%s", name)
                                       : short_format("%s %g", name, mode->value);
}
