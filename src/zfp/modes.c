#include "modes.h"

#include "words.h"

#include <limits.h>
#include <math.h>

zfp_bool zfp_stream_set_params(zfp_stream *stream, uint minbits, uint maxbits, uint maxprec,
                               int minexp) {
  if (!zest_zfp_valid(minbits, maxbits, maxprec)) {
    return zfp_false;
  }
  stream->minbits = minbits;
  stream->maxbits = maxbits;
  stream->maxprec = maxprec;
  stream->minexp = minexp;
  return zfp_true;
}

/* This call cannot refuse, so a meaningless rate becomes one that zfp_compress refuses. */
double zfp_stream_set_rate(zfp_stream *stream, double rate, zfp_type type, uint dims,
                           zfp_bool align) {
  const uint too_many = UINT_MAX / 64 * 64;
  double values = ldexp(1, 2 * (int)dims);
  double rounded = floor(values * rate + 0.5);
  uint64_t bits = rounded >= 0 && rounded < too_many ? (uint64_t)rounded : too_many;
  zest_coding lossy = zest_zfp_coding(&(zfp_stream){0}, type, dims);
  bits = zest_max(bits, zest_block_header_bits(&lossy));
  if (align) {
    bits = 8 * bytes_of_words(bits);
  }
  zfp_stream_set_params(stream, (uint)bits, (uint)bits, ZFP_MAX_PREC, ZFP_MIN_EXP);
  return (double)bits / values;
}

uint zfp_stream_set_precision(zfp_stream *stream, uint precision) {
  uint planes = precision && precision < ZFP_MAX_PREC ? precision : ZFP_MAX_PREC;
  zfp_stream_set_params(stream, ZFP_MIN_BITS, ZFP_MAX_BITS, planes, ZFP_MIN_EXP);
  return planes;
}

double zfp_stream_set_accuracy(zfp_stream *stream, double tolerance) {
  int above = ZFP_MIN_EXP + 1;
  if (tolerance > 0) {
    frexp(tolerance, &above);
  }
  zfp_stream_set_params(stream, ZFP_MIN_BITS, ZFP_MAX_BITS, ZFP_MAX_PREC, above - 1);
  return tolerance > 0 ? ldexp(1, stream->minexp) : 0;
}

void zfp_stream_set_reversible(zfp_stream *stream) {
  zfp_stream_set_params(stream, ZFP_MIN_BITS, ZFP_MAX_BITS, ZFP_MAX_PREC, ZFP_MIN_EXP - 1);
}

zfp_mode zfp_stream_set_mode(zfp_stream *stream, uint64 code) {
  zest_params params = zest_params_of_code(code);
  bool valid =
      zfp_stream_set_params(stream, params.minbits, params.maxbits, params.maxprec, params.minexp);
  return valid ? zfp_stream_compression_mode(stream) : zfp_mode_null;
}

zfp_mode zfp_stream_compression_mode(const zfp_stream *stream) {
  if (!zest_zfp_valid(stream->minbits, stream->maxbits, stream->maxprec)) {
    return zfp_mode_null;
  }
  zest_params params = zest_zfp_params(stream);
  zfp_mode mode = (zfp_mode)zest_params_mode(&params);
  /* zfp does not call it a rate once it exceeds the longest block. */
  return mode == zfp_mode_fixed_rate && params.maxbits > ZFP_MAX_BITS ? zfp_mode_expert : mode;
}

double zfp_stream_rate(const zfp_stream *stream, uint dims) {
  bool applies = zfp_stream_compression_mode(stream) == zfp_mode_fixed_rate;
  return applies ? ldexp(stream->maxbits, -2 * (int)dims) : 0;
}

uint zfp_stream_precision(const zfp_stream *stream) {
  return zfp_stream_compression_mode(stream) == zfp_mode_fixed_precision ? stream->maxprec : 0;
}

double zfp_stream_accuracy(const zfp_stream *stream) {
  bool applies = zfp_stream_compression_mode(stream) == zfp_mode_fixed_accuracy;
  return applies ? ldexp(1, stream->minexp) : 0;
}

uint64 zfp_stream_mode(const zfp_stream *stream) {
  zest_params params = zest_zfp_params(stream);
  bool valid = zest_zfp_valid(params.minbits, params.maxbits, params.maxprec);
  return valid ? zest_mode_code(&params) : zest_long_mode_code(&params);
}

void zfp_stream_params(const zfp_stream *stream, uint *minbits, uint *maxbits, uint *maxprec,
                       int *minexp) {
  if (minbits) {
    *minbits = stream->minbits;
  }
  if (maxbits) {
    *maxbits = stream->maxbits;
  }
  if (maxprec) {
    *maxprec = stream->maxprec;
  }
  if (minexp) {
    *minexp = stream->minexp;
  }
}

zfp_config zfp_config_none(void) { return (zfp_config){.mode = zfp_mode_null}; }

zfp_config zfp_config_rate(double rate, zfp_bool align) {
  return (zfp_config){zfp_mode_fixed_rate, {.rate = align ? -rate : rate}};
}

zfp_config zfp_config_precision(uint precision) {
  return (zfp_config){zfp_mode_fixed_precision, {.precision = precision}};
}

zfp_config zfp_config_accuracy(double tolerance) {
  return (zfp_config){zfp_mode_fixed_accuracy, {.tolerance = tolerance}};
}

zfp_config zfp_config_reversible(void) { return (zfp_config){.mode = zfp_mode_reversible}; }

zfp_config zfp_config_expert(uint minbits, uint maxbits, uint maxprec, int minexp) {
  return (zfp_config){zfp_mode_expert, {.expert = {minbits, maxbits, maxprec, minexp}}};
}
