#include "core/type.h"

static const struct {
  const char *name;
  size_t bytes;
} types[] = {[ZEST_INT32] = {"int32", 4},
             [ZEST_INT64] = {"int64", 8},
             [ZEST_FLOAT] = {"float", 4},
             [ZEST_DOUBLE] = {"double", 8},
             [ZEST_INT8] = {"int8", 1},
             [ZEST_UINT8] = {"uint8", 1},
             [ZEST_INT16] = {"int16", 2},
             [ZEST_UINT16] = {"uint16", 2},
             [ZEST_UINT32] = {"uint32", 4},
             [ZEST_UINT64] = {"uint64", 8},
             [ZEST_FLOAT16] = {"float16", 2},
             [ZEST_BFLOAT16] = {"bfloat16", 2},
             [ZEST_COMPLEX_FLOAT] = {"complex float", 8},
             [ZEST_COMPLEX_DOUBLE] = {"complex double", 16}};

size_t zest_type_size(zest_type type) {
  return (unsigned)type < sizeof types / sizeof *types ? types[type].bytes : 0;
}

const char *zest_type_name(uint32_t type) { return types[type].name; }

zest_status zest_check_type(zest_stream *stream, uint32_t type) {
  if (!zest_type_size(type)) {
    return ZEST_FAIL(
        stream, ZEST_ERROR_ARGUMENT,
        "Type %u is no zest_type: those are integers of 8 to 64 bits, real numbers of 16 "
        "to 64, and complex floats and doubles.",
        type);
  }
  return ZEST_OK;
}

zest_status zest_check_fill(zest_stream *stream, uint32_t type) {
  if (stream->fill_type && stream->fill_type != type) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The fill value was declared as %s, but the field holds %s.",
                     zest_type_name(stream->fill_type), zest_type_name(type));
  }
  return ZEST_OK;
}
