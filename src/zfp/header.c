/* Headers, any part of which may be present, at any bit. */
#include "codec/header_codes.h"
#include "field.h"
#include "transfer.h"
#include "words.h"
#include "worker.h"

uint64 zfp_field_metadata(const zfp_field *field) {
  zest_field shape = zest_field_from_zfp(field);
  if (!zfp_type_size(field->type) || !shape.dims ||
      zest_axis_beyond_header(shape.dims, shape.size) < shape.dims) {
    return ZFP_META_NULL;
  }
  return zest_field_code(shape.type, shape.dims, shape.size);
}

zfp_bool zfp_field_set_metadata(zfp_field *field, uint64 code) {
  if (code >> ZFP_META_BITS) {
    return zfp_false;
  }
  zest_field shape = zest_field_of_code(code);
  for (unsigned axis = shape.dims; axis < 4; axis++) {
    shape.size[axis] = 0;
  }
  field->type = (zfp_type)shape.type;
  zfp_field_set_size_4d(field, shape.size[0], shape.size[1], shape.size[2], shape.size[3]);
  zfp_field_set_stride_1d(field, 0);
  return zfp_true;
}

static bool refuse(const char *sentence) {
  zest_zfp_report(sentence);
  return false;
}

static bool header_can_hold(const zfp_stream *stream, const zfp_field *field, uint parts) {
  if (parts & ZFP_HEADER_META && zfp_field_metadata(field) == ZFP_META_NULL) {
    return refuse("A header needs a type, and 1 to 2^(48 / dimensions) values along each axis.");
  }
  if (parts & ZFP_HEADER_MODE && stream->minbits > ZEST_HEADER_MAX_BUDGET) {
    return refuse("A header cannot describe blocks of more than 32768 bits.");
  }
  return true;
}

static bool write_mode(zfp_stream *stream) {
  uint64 code = zfp_stream_mode(stream);
  return zest_zfp_put_bits(stream, code,
                           code > ZFP_MODE_SHORT_MAX ? ZFP_MODE_LONG_BITS : ZFP_MODE_SHORT_BITS);
}

size_t zfp_write_header(zfp_stream *stream, const zfp_field *field, uint parts) {
  bitstream before = *stream->stream;
  if (header_can_hold(stream, field, parts) &&
      (!(parts & ZFP_HEADER_MAGIC) || zest_zfp_put_bits(stream, ZEST_MAGIC, ZFP_MAGIC_BITS)) &&
      (!(parts & ZFP_HEADER_META) ||
       zest_zfp_put_bits(stream, zfp_field_metadata(field), ZFP_META_BITS)) &&
      (!(parts & ZFP_HEADER_MODE) || write_mode(stream))) {
    return write_position(stream->stream) - write_position(&before);
  }
  *stream->stream = before;
  return 0;
}

static bool read_magic(zfp_stream *stream) {
  uint64 magic;
  return zest_zfp_get_bits(stream, &magic, ZFP_MAGIC_BITS) &&
         (magic == ZEST_MAGIC || refuse("This is not a zfp header, or not one of codec 5."));
}

static bool read_field(zfp_stream *stream, zfp_field *field) {
  uint64 code;
  return zest_zfp_get_bits(stream, &code, ZFP_META_BITS) && zfp_field_set_metadata(field, code);
}

static bool read_mode(zfp_stream *stream) {
  uint64 code;
  uint64 rest = 0;
  return zest_zfp_get_bits(stream, &code, ZFP_MODE_SHORT_BITS) &&
         (code <= ZFP_MODE_SHORT_MAX ||
          zest_zfp_get_bits(stream, &rest, ZFP_MODE_LONG_BITS - ZFP_MODE_SHORT_BITS)) &&
         (zfp_stream_set_mode(stream, code | rest << ZFP_MODE_SHORT_BITS) != zfp_mode_null ||
          refuse("The header's mode is not valid."));
}

size_t zfp_read_header(zfp_stream *stream, zfp_field *field, uint parts) {
  bitstream before = *stream->stream;
  if ((!(parts & ZFP_HEADER_MAGIC) || read_magic(stream)) &&
      (!(parts & ZFP_HEADER_META) || read_field(stream, field)) &&
      (!(parts & ZFP_HEADER_MODE) || read_mode(stream))) {
    return read_position(stream->stream) - read_position(&before);
  }
  *stream->stream = before;
  return 0;
}
