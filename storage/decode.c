/* From a stored chunk to its values. */
#include "decode.h"

#include "failure.h"
#include "unfinished.h"

static zest_status decode_part(zest_chunk_coder *coder, const zest_array *chunk,
                               const zest_part *part, uint8_t *data) {
  zest_array box = zest_array_of_box(chunk, &part->box);
  zest_result result;
  CHUNK_TRY(
      zest_relay(coder, zest_decompress_array(coder->stream, &box, NULL,
                                              data + zest_box_offset(chunk, &part->box, 0),
                                              part->stream.start, part->stream.size, &result)));
  if (result.size != part->stream.size || result.warnings) {
    return CHUNK_FAIL(coder, ZEST_ERROR_CORRUPT,
                      "The chunk is damaged: a stream does not end where its blocks do.");
  }
  return ZEST_OK;
}

zest_status zest_decode_frame(zest_chunk_coder *coder, const zest_frame *frame, void *data) {
  const zest_array *chunk = &frame->chunk;
  zest_bytes rest = frame->parts;
  zest_part part;
  if (!zest_next_part(chunk, &rest, &part) ||
      zest_box_values(chunk, &part.box) < zest_count_values(chunk)) {
    zest_repeat_value(chunk, frame->background, data);
  }
  for (rest = frame->parts; zest_next_part(chunk, &rest, &part);) {
    CHUNK_TRY(decode_part(coder, chunk, &part, data));
  }
  return ZEST_OK;
}

zest_status zest_describe_chunk(zest_chunk_coder *coder, const void *bytes, size_t size,
                                zest_array *chunk) {
  zest_frame frame;
  CHUNK_TRY(zest_parse_frame(coder, (zest_bytes){bytes, size}, &frame));
  *chunk = frame.chunk;
  return ZEST_OK;
}

zest_status zest_decode_chunk(zest_chunk_coder *coder, const zest_array *chunk, void *data,
                              const void *bytes, size_t size) {
  zest_frame frame;
  CHUNK_TRY(zest_parse_frame(coder, (zest_bytes){bytes, size}, &frame));
  if (!zest_same_shape(&frame.chunk, chunk)) {
    return CHUNK_FAIL(coder, ZEST_ERROR_MISMATCH,
                      "The chunk was written for another type or shape than its array's chunks.");
  }
  CHUNK_TRY(zest_decode_frame(coder, &frame, data));
  CHUNK_TRY(coder->remembers ? zest_remember_frame(coder, &frame, data) : ZEST_OK);
  if (chunk->layout & ZEST_LAYOUT_BIG_ENDIAN) {
    zest_swap_bytes(chunk->type, data, data, zest_count_bytes(chunk));
  }
  return ZEST_OK;
}
