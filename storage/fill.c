#include "fill.h"

#include "failure.h"
#include "values.h"

#include <math.h>

/* To six digits, which a float keeps: 99.9, 999, 9999 and the like, or 1e10 and higher powers. */
static bool is_customary(double magnitude) {
  if (magnitude < 99 || magnitude >= 1e30) {
    return magnitude >= 1e30;
  }
  double scale = pow(10, 5 - floor(log10(magnitude)));
  double digits = round(magnitude * scale);
  double below_power = 1e6 - digits;
  bool is_nines =
      below_power == 1 || below_power == 10 || below_power == 100 || below_power == 1000;
  bool is_power = (below_power == 0 || digits == 1e5) && magnitude > 5e9;
  return is_nines || is_power || magnitude == 32767 || magnitude == 32768 || magnitude == 65535;
}

static zest_status guess_fill(zest_stream *stream, const zest_field *field, const void *data) {
  zest_type type = zest_part_type(field->type);
  if (zest_type_size(type) == 1 || type == ZEST_FLOAT16 || type == ZEST_BFLOAT16) {
    return ZEST_OK; /* these hold few such values */
  }
  zest_range range;
  CHUNK_TRY(zest_field_range(stream, field, data, &range));
  bool is_low = range.min < 0 && is_customary(-range.min);
  if (!is_low && !is_customary(range.max)) {
    return ZEST_OK;
  }
  double marker = is_low ? range.min : range.max;
  if (type == ZEST_FLOAT || type == ZEST_DOUBLE) {
    float narrow = (float)marker;
    return zest_stream_set_fill(stream, type, type == ZEST_FLOAT ? (void *)&narrow : &marker);
  }
  /* A narrower integer is the first bytes of this one. */
  return fabs(marker) < 0x1p53 ? zest_stream_set_fill(stream, type, &(int64_t){(int64_t)marker})
                               : ZEST_OK;
}

zest_status zest_declare_fill(zest_stream *stream, const uint64_t *fill, const zest_field *field,
                              const void *data) {
  zest_field one = zest_field_1d(zest_part_type(field->type), 1);
  zest_range range = {.missing = 1};
  CHUNK_TRY(fill ? zest_field_range(stream, &one, fill, &range) : ZEST_OK);
  return range.missing ? guess_fill(stream, field, data)
                       : zest_stream_set_fill(stream, one.type, fill);
}
