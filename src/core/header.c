#include "core/header.h"

#include "core/dispatch.h"

#include <inttypes.h>
#include <string.h>

static void put(zest_packed_header *header, uint64_t value, unsigned bits) {
  unsigned word = header->bits / 64;
  unsigned shift = header->bits % 64;
  header->words[word] |= value << shift;
  if (shift + bits > 64) {
    header->words[word + 1] |= value >> (64 - shift);
  }
  header->bits += bits;
}

static uint64_t take(zest_packed_header *header, unsigned bits) {
  unsigned word = header->bits / 64;
  unsigned shift = header->bits % 64;
  uint64_t value = header->words[word] >> shift;
  if (shift + bits > 64) {
    value |= header->words[word + 1] << (64 - shift);
  }
  header->bits += bits;
  return value & (((uint64_t)1 << bits) - 1);
}

static bool long_form_promises(const zest_params *params) {
  zest_params stored = zest_params_of_code(zest_long_mode_code(params));
  /* zfp itself writes minbits 0 with maxbits 1 in the long form, which reads as one bit a block. */
  return zest_mode_code(&stored) < ZEST_CODE_LONG && stored.maxbits > 1;
}

static bool maxbits_promises(const zest_params *params) {
  return params->minbits <= 1 && params->maxbits == ZEST_PROMISING_MAXBITS;
}

bool zest_can_promise(const zest_plan *plan) {
  return plan->is_fitted || long_form_promises(&plan->params) || maxbits_promises(&plan->params);
}

static uint64_t mode_code(const zest_plan *plan, bool with_trailer) {
  zest_params params = plan->params;
  if (plan->is_fitted && !long_form_promises(&params)) {
    params.maxbits = with_trailer ? ZEST_PROMISING_MAXBITS : ZEST_FITTED_MAXBITS;
  } else if (!with_trailer && maxbits_promises(&params) && !long_form_promises(&params)) {
    params.maxbits = ZEST_DEFAULT_MAXBITS;
  }
  return with_trailer ? zest_long_mode_code(&params) : zest_mode_code(&params);
}

static zest_status check_limits(zest_stream *stream, const zest_plan *plan) {
  unsigned dims = plan->coding.dims;
  unsigned axis = zest_axis_beyond_header(dims, plan->view.size);
  if (axis < dims) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                     "A header holds at most %" PRIu64 " values along each axis of a %uD field, "
                     "but %c has %" PRIu64 "; the field can be compressed without a header.",
                     (uint64_t)1 << zest_axis_code_bits(dims), dims, "xyzw"[axis],
                     plan -> view.size[axis]);
  }
  if (plan->params.minbits > ZEST_HEADER_MAX_BUDGET) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                     "A header holds at most %d bits a block, but the mode needs %u; the field can "
                     "be compressed without a header.",
                     ZEST_HEADER_MAX_BUDGET, plan->params.minbits);
  }
  return ZEST_OK;
}

zest_status zest_pack_header(zest_stream *stream, const zest_plan *plan, bool with_trailer,
                             zest_packed_header *header) {
  ZEST_TRY(check_limits(stream, plan));
  uint64_t mode = mode_code(plan, with_trailer);
  *header = (zest_packed_header){0};
  put(header, ZEST_MAGIC, ZEST_MAGIC_BITS);
  put(header, zest_field_code(plan->type, plan->coding.dims, plan->view.size),
      ZEST_FIELD_CODE_BITS);
  put(header, mode, mode < ZEST_CODE_LONG ? ZEST_SHORT_MODE_BITS : ZEST_LONG_MODE_BITS);
  return ZEST_OK;
}

zest_status zest_stream_header(zest_stream *stream, const zest_plan *plan, bool with_trailer,
                               zest_packed_header *header) {
  *header = (zest_packed_header){0};
  return stream->header ? zest_pack_header(stream, plan, with_trailer, header) : ZEST_OK;
}

static zest_status write_header(zest_stream *stream, const zest_field *field, bool with_trailer,
                                void *buffer, size_t capacity, zest_result *result) {
  zest_plan plan;
  zest_packed_header header;
  ZEST_TRY(zest_plan_field(stream, field, &plan));
  ZEST_TRY(zest_check_buffer(stream, buffer, capacity));
  ZEST_TRY(zest_pack_header(stream, &plan, with_trailer, &header));
  result->bits = header.bits;
  result->size = zest_whole_bytes(header.bits);
  ZEST_TRY(zest_check_capacity(stream, result->size, capacity));
  return zest_move(stream, buffer, header.words, result->size);
}

zest_status zest_write_header(zest_stream *stream, const zest_field *field, int promise_trailer,
                              void *buffer, size_t capacity, zest_result *result) {
  zest_result found = {0};
  return zest_report(write_header(stream, field, promise_trailer, buffer, capacity, &found), &found,
                     result);
}

bool zest_starts_array(const zest_packed_header *packed, uint64_t size) {
  static const char magic[] = ZEST_ARRAY_MAGIC;
  return size > 1 && memcmp(packed->words, magic, zest_min(size, sizeof magic)) == 0;
}

static zest_status take_magic(zest_stream *stream, zest_packed_header *packed, size_t size) {
  if (zest_starts_array(packed, size)) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "The stream holds an array that a zest_field cannot describe: read it with "
                     "zest_decompress_array or zest_reader_open_array.");
  }
  if (memcmp(packed->words, "zfp", zest_min(size, 3)) != 0) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "The stream does not start with a zfp header; if it was written without one, "
                     "give its type, shape and mode and switch the header off.");
  }
  if (memcmp(packed->words, "zfpc", 4) == 0) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "This is a zfpc container, which holds several zfp streams; unpack it with "
                     "the zfpc package.");
  }
  ZEST_TRY(zest_check_length(stream, ZEST_SHORT_HEADER_BITS, size));
  unsigned version = (unsigned)(take(packed, ZEST_MAGIC_BITS) >> 24);
  if (version != ZEST_CODEC_VERSION) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "The header is of zfp codec version %u; zest reads version %d.", version,
                     ZEST_CODEC_VERSION);
  }
  return ZEST_OK;
}

static zest_params take_mode(zest_packed_header *packed) {
  uint64_t code = take(packed, ZEST_SHORT_MODE_BITS);
  if (code == ZEST_CODE_LONG) {
    code |= take(packed, ZEST_LONG_MODE_BITS - ZEST_SHORT_MODE_BITS) << ZEST_SHORT_MODE_BITS;
  }
  return zest_params_of_code(code);
}

zest_status zest_parse_header(zest_stream *stream, zest_packed_header *packed, uint64_t size,
                              zest_header *header) {
  ZEST_TRY(take_magic(stream, packed, size));
  zest_field field = zest_field_of_code(take(packed, ZEST_FIELD_CODE_BITS));
  zest_params params = take_mode(packed);
  ZEST_TRY(zest_check_length(stream, packed->bits, size));
  zest_plan plan;
  if (params.minbits > params.maxbits || params.maxprec > ZEST_MAX_PRECISION ||
      zest_plan_shape(NULL, &field, &plan) != ZEST_OK ||
      zest_plan_mode(NULL, &params, &plan) != ZEST_OK) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "The header's mode is not valid for %s (minbits %u, maxbits %u, maxprec %u): "
                     "the stream is damaged, or " ZEST_PARTIAL_HEADER ".",
                     zest_type_name(field.type), params.minbits, params.maxbits, params.maxprec);
  }
  *header =
      (zest_header){.field = field,
                    .params = params,
                    .bits = packed->bits,
                    .promises_trailer = packed->bits > ZEST_SHORT_HEADER_BITS &&
                                        (long_form_promises(&params) || maxbits_promises(&params)),
                    .min_size = zest_whole_bytes(packed->bits + zest_fewest_bits(&plan))};
  return ZEST_OK;
}

zest_status zest_read_header(zest_stream *stream, const void *buffer, size_t size,
                             zest_header *header) {
  ZEST_REQUIRE(stream, header);
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  zest_packed_header packed = {0};
  ZEST_TRY(zest_move(stream, packed.words, buffer, zest_min(size, ZEST_HEADER_MAX_BYTES)));
  return zest_parse_header(stream, &packed, size, header);
}
