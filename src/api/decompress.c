/* Decompression of a whole field. */
#include "api/decompress.h"

#include "api/whole_stream.h"
#include "core/dispatch.h"

/* Fetching a header or a trailer from the device takes as long as decoding a small field. So a
 * stream is first taken to be what the caller's own settings would write, if that has a fixed rate
 * or an index, and the GPU checks the guess as it decodes.
 * ZEST_ERROR_MISMATCH means that the guess was of no use. */
static zest_status decode_by_guess(zest_stream *stream, const zest_field *field, void *data,
                                   const void *buffer, size_t size, zest_result *result) {
  zest_plan plan;
  zest_whole_stream_job job;
  if (!buffer || zest_plan_field(stream, field, &plan) != ZEST_OK ||
      zest_plan_data(stream, data, &plan) != ZEST_OK) {
    return ZEST_ERROR_MISMATCH;
  }
  bool indexed = zest_wants_index(stream, &plan);
  bool keeps_missing = stream->keep_missing && !zest_is_reversible(&plan.coding);
  uint64_t longest_header = stream->header ? ZEST_HEADER_MAX_BYTES * 8 : 0;
  bool has_more = size > zest_padded_bytes(longest_header + zest_fewest_bits(&plan));
  bool with_trailer = indexed || stream->checksum || (keeps_missing && has_more);
  plan.coding.keep_missing = keeps_missing && with_trailer;
  if ((!indexed && !zest_is_fixed_rate(&plan.coding)) ||
      (stream->expect_trailer && !with_trailer) ||
      zest_plan_whole_stream(stream, &plan, with_trailer, &job) != ZEST_OK) {
    return ZEST_ERROR_MISMATCH;
  }
  uint64_t bits = job.header_bits + zest_fewest_bits(&plan);
  if (size < zest_whole_bytes(bits) || (!with_trailer && size > zest_padded_bytes(bits)) ||
      !zest_on_device(stream, data) || !zest_on_device(stream, buffer)) {
    return ZEST_ERROR_MISMATCH;
  }
  zest_status status = zest_run_whole_stream(stream, ZEST_DECOMPRESS, job, buffer, size, result);
  /* The stream may be sound with another trailer or none, and if not, the host names the cause. */
  bool doubted = status == ZEST_ERROR_TRUNCATED || status == ZEST_ERROR_CORRUPT;
  return with_trailer && doubted ? ZEST_ERROR_MISMATCH : status;
}

zest_status zest_decode_reading(zest_reading *reading, const zest_plan *plan) {
  zest_stream *stream = reading->file.stream;
  const zest_index *index;
  uint64_t end_bit = 0;
  /* Damage is best named by the checksum, so that comes first if the trailer is already found. */
  ZEST_TRY(zest_verify_reading(reading));
  ZEST_TRY(zest_load_index(reading, &index));
  zest_source source =
      zest_source_at(reading->file.buffer, zest_blocks_limit(reading), reading->header_bits);
  ZEST_TRY(zest_judge_blocks(reading, zest_decode_blocks(stream, plan, &source, index, &end_bit)));
  ZEST_TRY(zest_reach_end(reading, end_bit));
  return zest_verify_reading(reading);
}

static zest_status decode(zest_reading *reading, const zest_field *field, void *data) {
  ZEST_TRY(zest_begin_reading(reading, field));
  ZEST_TRY(zest_plan_data(reading->file.stream, data, &reading->plan));
  ZEST_TRY(zest_decode_reading(reading, &reading->plan));
  zest_box box = zest_whole_box(&reading->plan);
  return zest_restore_from_reading(reading, &reading->plan, &box);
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
  ZEST_REQUIRE(stream, field);
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  zest_reading reading = {.file = zest_file_in_buffer(stream, buffer, size)};
  zest_status status = decode(&reading, field, data);
  if (status == ZEST_OK) {
    *result = (zest_result){
        .size = reading.consumed, .bits = reading.end_bit, .warnings = reading.warnings};
  }
  zest_end_reading(&reading);
  return status;
}

zest_status zest_decompress(zest_stream *stream, const zest_field *field, void *data,
                            const void *buffer, size_t size, zest_result *result) {
  zest_result found = {0};
  return zest_report(decompress(stream, field, data, buffer, size, &found), &found, result);
}
