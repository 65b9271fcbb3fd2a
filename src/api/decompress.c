/* Decompression of a whole field. */
#include "api/whole_stream.h"
#include "core/dispatch.h"
#include "trailer/parse.h"

/* Fetching a header or a trailer from the device takes as long as decoding a small field. So a
 * stream is first taken to be what the caller's own settings would write, if that is a fixed rate
 * that gives its size or has an index, and the GPU checks the guess as it decodes.
 * ZEST_ERROR_MISMATCH means that the guess was of no use. */
static zest_status decode_by_guess(zest_stream *stream, const zest_field *field, void *data,
                                   const void *buffer, size_t size, zest_result *result) {
  zest_plan plan;
  zest_packed_header header;
  if (!buffer || zest_plan_field(stream, field, &plan) != ZEST_OK ||
      zest_plan_data(stream, data, &plan) != ZEST_OK) {
    return ZEST_ERROR_MISMATCH;
  }
  bool indexed = zest_wants_index(stream, &plan) && !stream->checksum && !stream->keep_missing;
  if ((!indexed && (stream->expect_trailer || !zest_is_fixed_rate(&plan.coding))) ||
      zest_stream_header(stream, &plan, indexed, &header) != ZEST_OK) {
    return ZEST_ERROR_MISMATCH;
  }
  uint64_t bits = header.bits + zest_fewest_bits(&plan);
  if (size < zest_whole_bytes(bits) || (!indexed && size > zest_padded_bytes(bits)) ||
      !zest_on_device(stream, data) || !zest_on_device(stream, buffer)) {
    return ZEST_ERROR_MISMATCH;
  }
  zest_status status =
      zest_run_whole_stream(stream, ZEST_DECOMPRESS, &plan, &header, buffer, size, result);
  /* The stream may be sound with another trailer or none, and if not, the host names the cause. */
  bool doubted = status == ZEST_ERROR_TRUNCATED || status == ZEST_ERROR_CORRUPT;
  return indexed && doubted ? ZEST_ERROR_MISMATCH : status;
}

static zest_status verify(zest_stream *stream, const zest_reading *reading) {
  if (!reading->trailer.has_checksum) {
    return ZEST_OK;
  }
  zest_hash hash;
  zest_hash_start(&hash);
  ZEST_TRY(zest_hash_buffer(stream, &hash, reading->buffer, zest_padded_bytes(reading->end_bit)));
  return zest_check_checksum(stream, &reading->trailer, &hash);
}

static zest_status decode(zest_stream *stream, zest_reading *reading) {
  zest_source source = zest_reading_source(reading);
  uint64_t end_bit;
  zest_status status = zest_decode_blocks(stream, &reading->plan, &source,
                                          zest_parsed_index(&reading->trailer), &end_bit);
  if (status == ZEST_ERROR_TRUNCATED && reading->trailer.bytes) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "The stream is damaged: its blocks run into its trailer.");
  }
  ZEST_TRY(status);
  return zest_reach_end(stream, reading, end_bit);
}

static zest_status decompress(zest_stream *stream, const zest_field *field, void *data,
                              const void *buffer, size_t size, zest_result *result) {
  ZEST_REQUIRE(stream, data);
  if (stream->backend->gpu) {
    zest_status status = decode_by_guess(stream, field, data, buffer, size, result);
    if (status != ZEST_ERROR_MISMATCH && status != ZEST_ERROR_UNSUPPORTED) {
      return status;
    }
    *result = (zest_result){0};
  }
  zest_reading reading;
  ZEST_TRY(zest_begin_reading(stream, field, buffer, size, &reading));
  ZEST_TRY(zest_plan_data(stream, data, &reading.plan));
  /* Damage is best named by the checksum, so that comes first if the trailer is already found. */
  bool verified = reading.trailer.bytes;
  ZEST_TRY(verify(stream, &reading));
  ZEST_TRY(decode(stream, &reading));
  if (!verified) {
    ZEST_TRY(verify(stream, &reading));
  }
  zest_box box = zest_whole_box(&reading.plan);
  ZEST_TRY(zest_restore_stored(stream, &reading.plan, &reading.trailer, &reading.plan, &box));
  result->size = reading.consumed;
  result->bits = reading.end_bit;
  return ZEST_OK;
}

zest_status zest_decompress(zest_stream *stream, const zest_field *field, void *data,
                            const void *buffer, size_t size, zest_result *result) {
  zest_result found = {0};
  return zest_report(decompress(stream, field, data, buffer, size, &found), &found, result);
}
