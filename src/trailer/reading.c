#include "trailer/reading.h"

#include "core/dispatch.h"
#include "core/header.h"
#include "trailer/missing_values.h"

#include <inttypes.h>
#include <string.h>

static zest_status check_same_field(zest_stream *stream, const zest_plan *stored,
                                    const zest_plan *given) {
  if (stored->type == given->type && stored->coding.dims == given->coding.dims &&
      memcmp(stored->view.size, given->view.size, sizeof given->view.size) == 0) {
    return ZEST_OK;
  }
  return ZEST_FAIL(stream, ZEST_ERROR_MISMATCH, "The header describes %s, but the field is %s.",
                   zest_describe_field(stored).text, zest_describe_field(given).text);
}

static zest_status follow_header(zest_reading *reading, const zest_field *field) {
  zest_file *file = &reading->file;
  zest_stream *stream = file->stream;
  zest_packed_header packed = {0};
  zest_header header;
  zest_plan stored;
  if (field) {
    ZEST_TRY(zest_plan_shape(stream, field, &reading->plan));
  }
  ZEST_TRY(zest_file_copy(file, 0, packed.words, ZEST_HEADER_MAX_BYTES));
  ZEST_TRY(zest_parse_header(stream, &packed, file->size, &header));
  ZEST_TRY(zest_plan_shape(stream, &header.field, field ? &stored : &reading->plan));
  if (field) {
    ZEST_TRY(check_same_field(stream, &stored, &reading->plan));
  }
  reading->header_bits = header.bits;
  if (header.promises_trailer) {
    uint32_t maxbits = header.params.maxbits;
    reading->promise = maxbits > ZEST_DEFAULT_MAXBITS && maxbits != ZEST_PROMISING_MAXBITS
                           ? ZEST_PROMISE_DOUBTFUL
                           : ZEST_PROMISE_FIRM;
  }
  reading->plan.is_fitted =
      header.params.minbits == 1 && header.params.maxbits == ZEST_FITTED_MAXBITS;
  return zest_plan_mode(stream, &header.params, &reading->plan);
}

zest_status zest_judge_blocks(const zest_reading *reading, zest_status status) {
  zest_stream *stream = reading->file.stream;
  if (status != ZEST_ERROR_TRUNCATED) {
    return status;
  }
  if (reading->trailer.size) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                     "The stream is damaged: its blocks run into its trailer.");
  }
  const char *causes = !reading->header_bits ? ", or the type, shape or mode is wrong"
                       : reading->promise    ? " or damaged"
                                             : " or damaged, or " ZEST_PARTIAL_HEADER;
  bool has_tolerance = reading->plan.coding.minexp > ZEST_MIN_EXPONENT && !reading->promise;
  return ZEST_FAIL(stream, status,
                   "The stream is cut short%s%s. Its %" PRIu64
                   " bytes do not hold %s in this mode.",
                   causes, has_tolerance ? ", or zfp was built with ZFP_WITH_TIGHT_ERROR" : "",
                   reading->file.size, zest_describe_field(&reading->plan).text);
}

static zest_status check_end(const zest_reading *reading, uint64_t end_bit, uint64_t stated) {
  if (end_bit != stated) {
    return ZEST_FAIL(reading->file.stream, ZEST_ERROR_CORRUPT,
                     "The stream is damaged: its blocks end at bit %" PRIu64
                     ", but its trailer says %" PRIu64 ".",
                     end_bit, stated);
  }
  return ZEST_OK;
}

/* With a header, the field and the mode are not the caller's to get wrong. */
static zest_status fail_for_other_field(const zest_reading *reading) {
  zest_stream *stream = reading->file.stream;
  return reading->header_bits
             ? ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                         "The stream is damaged: its trailer does not belong to its header.")
             : zest_fail_for_tie(stream);
}

/* Takes in the outcome of parsing the trailer of a stream that ends at `end_bit`. */
static zest_status adopt_trailer(zest_reading *reading, zest_status parsed,
                                 const zest_parsed_trailer *trailer, uint64_t end_bit) {
  zest_stream *stream = reading->file.stream;
  if (parsed == ZEST_ERROR_MISMATCH) {
    return fail_for_other_field(reading);
  }
  ZEST_TRY(parsed);
  if (trailer->info.index_bytes && trailer->first_block_bit != reading->header_bits) {
    return zest_fail_for_trailer(stream, "its index does not start at the first block");
  }
  ZEST_TRY(check_end(reading, end_bit, trailer->info.stream_bits));
  reading->trailer = *trailer;
  reading->end_bit = end_bit;
  reading->consumed = trailer->offset + trailer->size;
  return ZEST_OK;
}

zest_status zest_read_last_footer(zest_file *file, uint64_t footer[ZEST_FOOTER_WORDS],
                                  uint64_t *size) {
  *size = 0;
  if (file->size != ZEST_SIZE_UNKNOWN && file->size > sizeof(zest_trailer_frame)) {
    ZEST_TRY(zest_file_copy(file, file->size - ZEST_FOOTER_BYTES, footer, ZEST_FOOTER_BYTES));
    *size = zest_trailer_size(footer);
  }
  return ZEST_OK;
}

/* A footer that does not give this file's lengths may be that of a later stream: `*size` is 0. */
static zest_status read_own_footer(zest_file *file, uint64_t footer[ZEST_FOOTER_WORDS],
                                   uint64_t *size) {
  *size = 0;
  if (file->size % 8 == 0) {
    ZEST_TRY(zest_read_last_footer(file, footer, size));
  }
  if (*size && (*size > file->size ||
                zest_padded_bytes(footer[ZEST_FOOTER_STREAM_BITS]) != file->size - *size)) {
    *size = 0;
  }
  return ZEST_OK;
}

static zest_status look_by_footer(zest_reading *reading) {
  zest_file *file = &reading->file;
  uint64_t footer[ZEST_FOOTER_WORDS] = {0};
  uint64_t size;
  ZEST_TRY(read_own_footer(file, footer, &size));
  if (!size) {
    return ZEST_OK;
  }
  zest_parsed_trailer trailer;
  zest_status parsed =
      zest_parse_trailer(file, &reading->plan, file->size - size, NULL, footer, &trailer);
  if (parsed == ZEST_ERROR_TRUNCATED) {
    return zest_fail_for_trailer(file->stream, "its footer does not match its head");
  }
  return adopt_trailer(reading, parsed, &trailer, footer[ZEST_FOOTER_STREAM_BITS]);
}

zest_status zest_check_last_footer(zest_reading *reading) {
  uint64_t footer[ZEST_FOOTER_WORDS] = {0};
  uint64_t size = 0;
  if (!reading->trailer.size) {
    ZEST_TRY(read_own_footer(&reading->file, footer, &size));
  }
  if (!size) {
    return ZEST_OK;
  }
  if (footer[ZEST_FOOTER_TIE] != zest_tie(&reading->plan)) {
    return fail_for_other_field(reading);
  }
  ZEST_TRY(check_end(reading, reading->end_bit, footer[ZEST_FOOTER_STREAM_BITS]));
  return zest_fail_for_trailer(reading->file.stream, "it does not start with its magic");
}

static zest_status judge_absence(zest_reading *reading, bool file_ends) {
  if (reading->promise == ZEST_PROMISE_DOUBTFUL && file_ends) {
    reading->warnings |= ZEST_WARNING_TRAILER_ABSENT;
  } else if (reading->promise) {
    return ZEST_FAIL(reading->file.stream, file_ends ? ZEST_ERROR_TRUNCATED : ZEST_ERROR_CORRUPT,
                     "The stream should end with a trailer, but %s: it is cut short or damaged.",
                     file_ends ? "has none" : "something else follows it");
  }
  return ZEST_OK;
}

/* `bytes` start with the stream's last word, and have zeros beyond the file's end. Some builds of
 * zfp pad only to a byte, so bytes that are not zero belong to what follows. Unless that is another
 * stream, they show that the blocks were not read as they were written. */
static void judge_padding(zest_reading *reading, uint64_t end_bit, const uint8_t *bytes) {
  uint64_t last_word = zest_load_word(bytes, 0);
  uint64_t padded = zest_padded_bytes(end_bit);
  uint64_t used = zest_whole_bytes(end_bit);
  uint64_t padding = end_bit % 64 ? last_word >> end_bit % 64 : 0;
  uint32_t next;
  memcpy(&next, bytes + sizeof last_word - (padded - used), sizeof next);
  reading->consumed = padding >> -end_bit % 8 ? used : zest_min(padded, reading->file.size);
  if (padding && next != ZEST_MAGIC && reading->header_bits &&
      !zest_is_fixed_rate(&reading->plan.coding)) {
    reading->warnings |= ZEST_WARNING_LEFT_OVER;
  }
}

static zest_status look_at_end(zest_reading *reading, uint64_t end_bit) {
  struct {
    uint64_t last_word;
    zest_trailer_front front;
  } end = {0};
  zest_file *file = &reading->file;
  uint64_t padded = zest_padded_bytes(end_bit);
  uint64_t rest = sizeof end.front;
  ZEST_TRY(zest_file_measure(file, padded, &rest));
  ZEST_TRY(zest_file_copy(file, padded - sizeof end.last_word, &end, sizeof end));
  if (rest >= (reading->promise ? 1 : ZEST_CONVINCING_BYTES) &&
      zest_starts_like_trailer(&end.front, rest)) {
    zest_parsed_trailer trailer;
    zest_status parsed =
        zest_parse_trailer(file, &reading->plan, padded, &end.front, NULL, &trailer);
    reading->trailer_came_late = parsed == ZEST_OK;
    return adopt_trailer(reading, parsed, &trailer, end_bit);
  }
  ZEST_TRY(judge_absence(reading, !rest));
  judge_padding(reading, end_bit, (const uint8_t *)&end);
  reading->end_bit = end_bit;
  return ZEST_OK;
}

zest_status zest_begin_reading(zest_reading *reading, const zest_field *field) {
  zest_stream *stream = reading->file.stream;
  ZEST_TRY(stream->header ? follow_header(reading, field)
                          : zest_plan_field(stream, field, &reading->plan));
  return zest_look_for_trailer(reading);
}

zest_status zest_look_for_trailer(zest_reading *reading) {
  zest_file *file = &reading->file;
  zest_stream *stream = file->stream;
  if (stream->expect_trailer) {
    reading->promise = ZEST_PROMISE_FIRM;
  }
  uint64_t fewest = reading->header_bits + zest_fewest_bits(&reading->plan);
  if (zest_whole_bytes(fewest) > file->size) {
    return zest_judge_blocks(reading, ZEST_ERROR_TRUNCATED);
  }
  if (file->is_pipe) {
    return ZEST_OK;
  }
  if (!zest_is_fixed_rate(&reading->plan.coding)) {
    return look_by_footer(reading);
  }
  ZEST_TRY(look_at_end(reading, fewest));
  return zest_check_last_footer(reading);
}

zest_status zest_reach_end(zest_reading *reading, uint64_t end_bit) {
  return reading->end_bit ? check_end(reading, end_bit, reading->end_bit)
                          : look_at_end(reading, end_bit);
}

zest_status zest_verify_reading(zest_reading *reading) {
  zest_checksum kind = reading->trailer.info.has_checksum;
  zest_file *file = &reading->file;
  if (!kind || reading->verified) {
    return ZEST_OK;
  }
  if (!file->io && zest_gpu_should_hash(file->stream, file->buffer, reading->consumed)) {
    zest_checksum_job job = {kind, (uint8_t *)file->buffer, reading->consumed, .stores = false};
    ZEST_TRY(zest_checksum_on_device(file->stream, &job));
  } else {
    zest_hash hash;
    zest_hash_start(&hash, kind);
    ZEST_TRY(zest_check_checksum(file, &reading->trailer, &hash, 0));
  }
  reading->verified = true;
  return ZEST_OK;
}

/* A pipe's window already holds the trailer, and is used in place like a buffer. */
static zest_status load_section(zest_file *file, uint64_t offset, uint64_t size, bool for_host,
                                void **copy, const uint8_t **bytes) {
  if (file->io ? file->is_pipe : !for_host || !zest_on_device(file->stream, file->buffer)) {
    return zest_file_view(file, offset, &size, bytes);
  }
  free(*copy);
  *copy = malloc(size);
  if (!*copy) {
    return ZEST_FAIL_PLAINLY(file->stream, ZEST_ERROR_MEMORY);
  }
  ZEST_TRY(zest_file_copy(file, offset, *copy, size));
  *bytes = *copy;
  return ZEST_OK;
}

zest_status zest_load_index(zest_reading *reading, const zest_index **index) {
  zest_parsed_trailer *trailer = &reading->trailer;
  if (trailer->info.index_bytes && !trailer->index.bytes) {
    ZEST_TRY(load_section(&reading->file, zest_index_offset(trailer), trailer->info.index_bytes,
                          false, &reading->index_copy, &trailer->index.bytes));
  }
  *index = trailer->index.bytes ? &trailer->index : NULL;
  return ZEST_OK;
}

zest_status zest_load_runs(zest_reading *reading) {
  uint64_t size = reading->trailer.info.missing_bytes;
  const uint8_t *bytes;
  zest_missing_runs missing;
  if (!size || reading->missing.runs) {
    return ZEST_OK;
  }
  ZEST_TRY(load_section(&reading->file, zest_runs_offset(&reading->trailer), size, true,
                        &reading->runs_copy, &bytes));
  if (!zest_open_runs(&reading->plan, bytes, size, &missing)) {
    return zest_fail_for_runs(reading->file.stream);
  }
  reading->missing = missing;
  return ZEST_OK;
}

zest_status zest_restore_from_reading(zest_reading *reading, const zest_plan *part,
                                      const zest_box *box) {
  zest_file *file = &reading->file;
  zest_stream *stream = file->stream;
  uint64_t size = reading->trailer.info.missing_bytes;
  if (!size || file->io || !zest_on_device(stream, file->buffer) ||
      !zest_on_device(stream, part->view.data)) {
    ZEST_TRY(zest_load_runs(reading));
    return zest_restore_missing(stream, part, box, &reading->missing);
  }
  uint64_t offset = zest_runs_offset(&reading->trailer);
  uint8_t head[ZEST_RUNS_HEAD_BYTES] = {0};
  zest_missing_runs missing;
  ZEST_TRY(zest_file_copy(file, offset, head, sizeof head));
  if (!zest_count_runs(&reading->plan, head, size, &missing)) {
    return zest_fail_for_runs(stream);
  }
  zest_place_runs(&missing, file->buffer + offset);
  return zest_restore_missing(stream, part, box, &missing);
}

void zest_end_reading(zest_reading *reading) {
  free(reading->runs_copy);
  free(reading->index_copy);
  zest_close_file(&reading->file);
}
