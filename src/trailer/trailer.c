#include "trailer/trailer.h"

#include "codec/trailer_layout.h"
#include "core/dispatch.h"

#include <inttypes.h>

static void start_empty(const zest_plan *field, zest_trailer *trailer) {
  *trailer = (zest_trailer){.field = *field, .tie = zest_tie(field)};
  zest_hash_start(&trailer->hash);
}

zest_status zest_start_trailer(zest_stream *stream, const zest_plan *field, bool whole,
                               zest_trailer *trailer) {
  start_empty(field, trailer);
  trailer->info.has_checksum = stream->checksum;
  trailer->keeps_missing = field->coding.keep_missing;
  if (zest_wants_index(stream, field)) {
    /* A process that gets a few pieces of a huge field never touches most of calloc's pages. */
    trailer->unit_bits = whole ? zest_new_unit_bits(stream, field)
                               : calloc(zest_unit_count(field), sizeof *trailer->unit_bits);
    if (!trailer->unit_bits) {
      return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
    }
  }
  return ZEST_OK;
}

void zest_end_trailer(zest_trailer *trailer) {
  zest_runs_builder *records = trailer->records.items;
  for (size_t number = 0; number < zest_record_count(trailer); number++) {
    zest_runs_free(&records[number]);
  }
  free(trailer->records.items);
  free(trailer->gathered.items);
  free(trailer->unit_bits);
  free(trailer->copy);
}

void zest_trailer_close(zest_trailer *trailer) {
  if (trailer) {
    zest_end_trailer(trailer);
    free(trailer);
  }
}

/* Moves a trailer that was made with `status` to the heap, or ends it. */
static zest_status hand_over(zest_stream *stream, zest_status status, zest_trailer *made,
                             zest_trailer **trailer) {
  if (status == ZEST_OK) {
    *trailer = aligned_alloc(_Alignof(zest_trailer), sizeof **trailer);
    if (*trailer) {
      **trailer = *made;
      return ZEST_OK;
    }
    status = ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  zest_end_trailer(made);
  return status;
}

zest_status zest_trailer_open(zest_stream *stream, const zest_field *field,
                              zest_trailer **trailer) {
  ZEST_REQUIRE(stream, trailer);
  *trailer = NULL;
  zest_plan plan;
  zest_trailer made;
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  return hand_over(stream, zest_start_trailer(stream, &plan, false, &made), &made, trailer);
}

static zest_status load(zest_stream *stream, const void *buffer, size_t size,
                        zest_trailer *trailer) {
  zest_parsed_trailer *stored = &trailer->stored;
  ZEST_TRY(zest_parse_trailer(stream, &trailer->field, buffer, size, stored));
  trailer->copy = malloc(stored->size);
  if (!trailer->copy) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  ZEST_TRY(zest_move(stream, trailer->copy, buffer, stored->size));
  stored->bytes = trailer->copy;
  stored->index.bytes = trailer->copy + ZEST_HEAD_WORDS * sizeof(uint64_t);
  ZEST_TRY(zest_stored_record(stream, &trailer->field, stored, zest_missing_section(stored),
                              &trailer->stored_record));
  trailer->info = (zest_trailer_info){.stream_bits = stored->stream_bits,
                                      .index_bytes = stored->index_bytes,
                                      .missing_bytes = stored->missing_bytes,
                                      .missing_values = trailer->stored_record.values,
                                      .has_checksum = stored->has_checksum};
  return ZEST_OK;
}

zest_status zest_trailer_read(zest_stream *stream, const zest_field *field, const void *buffer,
                              size_t size, zest_trailer **trailer) {
  ZEST_REQUIRE(stream, trailer);
  *trailer = NULL;
  zest_plan plan;
  zest_trailer made;
  ZEST_TRY(zest_plan_field(stream, field, &plan));
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  start_empty(&plan, &made);
  return hand_over(stream, load(stream, buffer, size, &made), &made, trailer);
}

zest_status zest_check_takes_pieces(zest_stream *stream, const zest_trailer *trailer) {
  ZEST_REQUIRE(stream, trailer);
  if (trailer->copy) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "This call needs a trailer from zest_trailer_open, not one that was read.");
  }
  return ZEST_OK;
}

zest_status zest_check_tie(zest_stream *stream, const zest_trailer *trailer,
                           const zest_plan *plan) {
  if (zest_tie(plan) != trailer->tie) {
    return ZEST_FAIL(stream, ZEST_ERROR_MISMATCH,
                     "The trailer was opened or read for another type, shape or mode.");
  }
  return ZEST_OK;
}

zest_status zest_trailer_hash(zest_stream *stream, zest_trailer *trailer, const void *bytes,
                              size_t size) {
  ZEST_REQUIRE(stream, trailer);
  ZEST_TRY(zest_check_buffer(stream, bytes, size));
  if (trailer->info.has_checksum) {
    ZEST_TRY(zest_hash_buffer(stream, &trailer->hash, bytes, size));
    trailer->hashed_bytes += size;
  }
  return ZEST_OK;
}

static zest_status check_all_hashed(zest_stream *stream, const zest_trailer *trailer) {
  uint64_t size = zest_padded_bytes(trailer->info.stream_bits);
  if (trailer->info.has_checksum && trailer->hashed_bytes != size) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The checksum covers %" PRIu64
                     " bytes, but zest_trailer_hash was given %" PRIu64 ".",
                     size, trailer->hashed_bytes);
  }
  return ZEST_OK;
}

zest_status zest_trailer_verify(zest_stream *stream, zest_trailer *trailer) {
  ZEST_REQUIRE(stream, trailer);
  if (!trailer->copy) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "Only a trailer from zest_trailer_read can be verified.");
  }
  ZEST_TRY(check_all_hashed(stream, trailer));
  return trailer->info.has_checksum ? zest_check_checksum(stream, &trailer->stored, &trailer->hash)
                                    : ZEST_OK;
}

zest_status zest_trailer_describe(const zest_trailer *trailer, zest_trailer_info *info) {
  if (!trailer || !info) {
    return ZEST_ERROR_ARGUMENT;
  }
  *info = trailer->info;
  return ZEST_OK;
}

static zest_trailer_frame frame_of(const zest_trailer *trailer) {
  const zest_trailer_info *info = &trailer->info;
  return zest_make_trailer_frame(info->stream_bits, trailer->tie, info->index_bytes,
                                 info->missing_bytes, info->has_checksum);
}

zest_status zest_lay_out_trailer(zest_stream *stream, zest_trailer *trailer, uint64_t stream_bits,
                                 uint64_t *size) {
  trailer->info.stream_bits = stream_bits;
  if (trailer->unit_bits) {
    ZEST_TRY(zest_lay_out_index(stream, &trailer->field, trailer->unit_bits, stream_bits,
                                &trailer->layout));
    trailer->info.index_bytes = trailer->layout.bytes;
  }
  ZEST_TRY(zest_join_records(stream, trailer));
  if (zest_record_count(trailer)) {
    trailer->info.missing_bytes = zest_runs_bytes(zest_record_at(trailer, 0));
    trailer->info.missing_values = zest_record_at(trailer, 0)->values;
  }
  *size = frame_of(trailer).footer[ZEST_FOOTER_TRAILER_BYTES];
  return ZEST_OK;
}

zest_status zest_store_trailer(zest_stream *stream, const zest_trailer *trailer, size_t padding,
                               void *buffer) {
  zest_trailer_frame frame = frame_of(trailer);
  zest_hash hash = trailer->hash;
  zest_staged_output output;
  ZEST_TRY(
      zest_staged_open(stream, buffer, padding + frame.footer[ZEST_FOOTER_TRAILER_BYTES], &output));
  output.hash = trailer->info.has_checksum ? &hash : NULL;
  zest_staged_zeros(&output, padding);
  zest_staged_write(&output, frame.head, sizeof frame.head);
  if (trailer->info.index_bytes) {
    zest_write_index(&trailer->layout, &output);
  }
  if (trailer->info.missing_bytes) {
    zest_write_runs(zest_record_at(trailer, 0), &output);
  }
  if (trailer->info.has_checksum) {
    output.hash = NULL;
    zest_hash_add(&hash, frame.footer, sizeof frame.footer);
    zest_staged_word(&output, zest_hash_value(&hash));
  }
  zest_staged_write(&output, frame.footer, sizeof frame.footer);
  return zest_staged_close(&output);
}

/* Without every block the index would be wrong, and missing values would be lost in silence. */
static zest_status check_complete(zest_stream *stream, const zest_trailer *trailer) {
  const zest_block_run *ranges = trailer->gathered.items;
  uint64_t blocks = 0;
  for (size_t number = 0; number < zest_block_run_count(trailer); number++) {
    blocks += ranges[number].end - ranges[number].first;
  }
  if ((trailer->unit_bits || trailer->keeps_missing) && blocks != trailer->field.blocks) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The trailer has only %" PRIu64 " of the field's %" PRIu64
                     " blocks: give it every piece, or merge the others' trailers.",
                     blocks, trailer->field.blocks);
  }
  return ZEST_OK;
}

static zest_status write_trailer(zest_stream *stream, zest_trailer *trailer, uint64_t stream_bits,
                                 void *buffer, size_t capacity, zest_result *result) {
  ZEST_TRY(zest_check_takes_pieces(stream, trailer));
  ZEST_TRY(zest_check_buffer(stream, buffer, capacity));
  ZEST_TRY(check_complete(stream, trailer));
  if (stream_bits < zest_fewest_bits(&trailer->field) || stream_bits >= ZEST_BIT_LIMIT) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "A stream of this field cannot have %" PRIu64 " bits.", stream_bits);
  }
  ZEST_TRY(zest_lay_out_trailer(stream, trailer, stream_bits, &result->size));
  ZEST_TRY(zest_check_capacity(stream, result->size, capacity));
  ZEST_TRY(check_all_hashed(stream, trailer));
  return zest_store_trailer(stream, trailer, 0, buffer);
}

zest_status zest_trailer_write(zest_stream *stream, zest_trailer *trailer, uint64_t stream_bits,
                               void *buffer, size_t capacity, zest_result *result) {
  zest_result found = {0};
  return zest_report(write_trailer(stream, trailer, stream_bits, buffer, capacity, &found), &found,
                     result);
}

zest_status zest_restore_from(zest_stream *stream, const zest_trailer *trailer,
                              const zest_plan *part, const zest_box *box) {
  for (size_t number = 0; number < zest_all_records(trailer); number++) {
    ZEST_TRY(zest_restore_missing(stream, part, box, zest_record_at(trailer, number)));
  }
  return ZEST_OK;
}
