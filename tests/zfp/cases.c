#include "cases.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void fill(uint64_t *seed, const sample *array, size_t count) {
  double scale = ldexp(1, (int)random_between(seed, 3, 25));
  double noise = one_in(seed, 2) ? 1e-3 : 1;
  size_t zeros = one_in(seed, 4) ? random_below(seed, count + 1) : 0;
  void *memory = array->memory;
  for (size_t i = 0; i < count; i++) {
    double value = i < zeros ? 0 : scale * (sin((double)i / 9) + noise * random_real(seed));
    switch (array->field.type) {
    case zfp_type_int32:
      ((int32 *)memory)[i] = (int32)value;
      break;
    case zfp_type_int64:
      ((int64 *)memory)[i] = (int64)(value * 1e9);
      break;
    case zfp_type_float:
      ((float *)memory)[i] = (float)value;
      break;
    default:
      ((double *)memory)[i] = value;
    }
  }
}

sample sample_of_size(uint64_t *seed, unsigned dims, const size_t size[4], bool strided) {
  zfp_type type = (zfp_type)random_between(seed, zfp_type_int32, zfp_type_double);
  size_t n[4] = {0};
  ptrdiff_t s[4] = {0};
  size_t span = 1;
  size_t first = 0;
  unsigned fastest = (unsigned)random_below(seed, dims);
  for (unsigned i = 0; i < dims; i++) {
    unsigned axis = (fastest + i) % dims;
    n[axis] = size[axis];
    if (strided) {
      span += random_below(seed, 2);
      s[axis] = one_in(seed, 3) ? -(ptrdiff_t)span : (ptrdiff_t)span;
      first += s[axis] < 0 ? (n[axis] - 1) * span : 0;
    }
    span *= n[axis];
  }
  size_t width = ZFP(zfp_type_size)(type);
  uint8_t *memory = malloc(span * width);
  zfp_field field = {type, n[0], n[1], n[2], n[3], s[0], s[1], s[2], s[3], memory + first * width};
  sample array = {field, dims, memory, span * width};
  fill(seed, &array, span);
  return array;
}

sample random_sample(uint64_t *seed, size_t scale) {
  static const size_t longest[] = {200, 25, 11, 6};
  unsigned dims = (unsigned)random_between(seed, 1, 4);
  size_t size[4];
  for (unsigned axis = 0; axis < 4; axis++) {
    size[axis] = 1 + random_below(seed, longest[dims - 1] * (axis ? 1 : scale));
  }
  return sample_of_size(seed, dims, size, one_in(seed, 2));
}

sample blank_like(const sample *model) {
  sample blank = *model;
  blank.memory = memset(malloc(model->bytes), 0x5a, model->bytes);
  blank.field.data = blank.memory + ((uint8_t *)model->field.data - model->memory);
  return blank;
}

void set_random_mode(uint64_t *seed, zfp_stream *stream, const sample *input) {
  uint precision = (uint)random_between(seed, 1, 64);
  int exponent = (int)random_between(seed, -20, 20);
  uint minbits = (uint)random_below(seed, one_in(seed, 20) ? 20000 : 300);
  uint maxbits = one_in(seed, 10) ? INT32_MAX : minbits + (uint)random_between(seed, 12, 900);
  double rate = 20 + 19.7 * random_real(seed);
  switch (random_below(seed, 5)) {
  case 0:
    ZFP(zfp_stream_set_rate)(stream, rate, input->field.type, input->dims, zfp_false);
    break;
  case 1:
    ZFP(zfp_stream_set_precision)(stream, precision);
    break;
  case 2:
    ZFP(zfp_stream_set_accuracy)(stream, ldexp(1.3, exponent));
    break;
  case 3:
    ZFP(zfp_stream_set_reversible)(stream);
    break;
  default:
    ZFP(zfp_stream_set_params)(stream, minbits, maxbits, precision, exponent);
  }
}

zfp_stream *open_on(void *buffer, size_t size) {
  return ZFP(zfp_stream_open)(ZFP(stream_open)(buffer, size));
}

void close_both(zfp_stream *stream) {
  ZFP(stream_close)(ZFP(zfp_stream_bit_stream)(stream));
  ZFP(zfp_stream_close)(stream);
}

size_t write_message(zfp_stream *stream, const zfp_field *field) {
  ZFP(zfp_stream_rewind)(stream);
  size_t header = ZFP(zfp_write_header)(stream, field, ZFP_HEADER_FULL);
  return header ? ZFP(zfp_compress)(stream, field) : 0;
}

size_t read_message(zfp_stream *stream, zfp_field field) {
  zfp_field described = {0};
  ZFP(zfp_stream_rewind)(stream);
  size_t header = ZFP(zfp_read_header)(stream, &described, ZFP_HEADER_FULL);
  return header ? ZFP(zfp_decompress)(stream, &field) : 0;
}
