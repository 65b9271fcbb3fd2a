#include "trailer/write.h"

#include "core/dispatch.h"
#include "core/header.h"
#include "trailer/join_runs.h"

#include <inttypes.h>

bool zest_needs_trailer(const zest_stream *stream, const zest_plan *field, bool any_missing) {
  if (zest_wants_index(stream, field) || stream->checksum) {
    return true;
  }
  /* Where no header can say whether a trailer follows, the reader must be able to expect one. */
  return field->coding.keep_missing &&
         (any_missing || (stream->empty_trailer && !(stream->header && zest_can_promise(field))));
}

static zest_trailer_frame frame_of(const zest_trailer *trailer) {
  const zest_trailer_info *info = &trailer->info;
  return zest_make_trailer_frame(info->stream_bits, trailer->tie, info->index_bytes,
                                 info->missing_bytes, info->has_checksum);
}

static zest_status lay_out_runs(zest_trailer *trailer) {
  size_t count = zest_run_list_count(trailer);
  if (count > 1) {
    zest_runs_free(&trailer->joined);
    trailer->joined = zest_runs_start(&trailer->field);
    ZEST_TRY(zest_join_runs(trailer->run_lists.items, count, &trailer->joined, NULL));
  }
  if (count) {
    const zest_missing_runs *all = count > 1 ? &trailer->joined.missing : zest_run_list(trailer, 0);
    trailer->info.missing_bytes = zest_runs_bytes(all);
    trailer->info.missing_values = all->values;
  }
  return ZEST_OK;
}

zest_status zest_lay_out_trailer(zest_stream *stream, zest_trailer *trailer, uint64_t stream_bits,
                                 uint64_t *size) {
  trailer->info.stream_bits = stream_bits;
  if (trailer->unit_bits) {
    ZEST_TRY(zest_lay_out_index(stream, &trailer->field, trailer->unit_bits, stream_bits,
                                &trailer->layout));
    trailer->info.index_bytes = trailer->layout.bytes;
  }
  ZEST_TRY(zest_explain(stream, lay_out_runs(trailer)));
  *size = frame_of(trailer).footer[ZEST_FOOTER_TRAILER_BYTES];
  return ZEST_OK;
}

static zest_status store_runs(const zest_trailer *trailer, zest_staged_output *output) {
  size_t count = zest_run_list_count(trailer);
  if (count == 1) {
    zest_write_runs(zest_run_list(trailer, 0), output);
    return ZEST_OK;
  }
  zest_runs_builder again = zest_runs_start(&trailer->field);
  zest_write_runs_directory(&trailer->joined.missing, output);
  zest_status status = zest_join_runs(trailer->run_lists.items, count, &again, output);
  zest_staged_zeros(output, -again.missing.text_bytes % 8);
  zest_runs_free(&again);
  return status;
}

zest_status zest_store_trailer(zest_stream *stream, const zest_trailer *trailer, size_t padding,
                               zest_destination to) {
  zest_trailer_frame frame = frame_of(trailer);
  uint64_t size = padding + frame.footer[ZEST_FOOTER_TRAILER_BYTES];
  zest_hash hash = trailer->hash;
  zest_staged_output output;
  ZEST_TRY(zest_staged_open(stream, to, size, &output));
  output.hash = trailer->info.has_checksum ? &hash : NULL;
  zest_staged_zeros(&output, padding);
  zest_staged_write(&output, frame.head, sizeof frame.head);
  if (trailer->info.index_bytes) {
    zest_write_index(&trailer->layout, &output);
  }
  zest_status status = trailer->info.missing_bytes ? store_runs(trailer, &output) : ZEST_OK;
  if (output.status == ZEST_OK) {
    output.status = zest_explain(stream, status);
  }
  if (trailer->info.has_checksum) {
    output.hash = NULL;
    zest_hash_add(&hash, frame.footer, sizeof frame.footer);
    zest_staged_word(&output, zest_hash_value(&hash));
  }
  zest_staged_write(&output, frame.footer, sizeof frame.footer);
  ZEST_TRY(zest_staged_close(&output));
  ZEST_ASSERT(output.to.offset == to.offset + size);
  return ZEST_OK;
}

/* Without every block the index would be wrong, and missing values would be lost in silence. */
static zest_status check_complete(zest_stream *stream, const zest_trailer *trailer) {
  const zest_block_run *runs = trailer->added.items;
  uint64_t blocks = 0;
  for (size_t number = 0; number < zest_block_run_count(trailer); number++) {
    blocks += runs[number].end - runs[number].first;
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
  ZEST_TRY(zest_check_all_hashed(stream, trailer));
  return zest_store_trailer(stream, trailer, 0, (zest_destination){.bytes = buffer});
}

zest_status zest_trailer_write(zest_stream *stream, zest_trailer *trailer, uint64_t stream_bits,
                               void *buffer, size_t capacity, zest_result *result) {
  zest_result found = {0};
  return zest_report(write_trailer(stream, trailer, stream_bits, buffer, capacity, &found), &found,
                     result);
}
