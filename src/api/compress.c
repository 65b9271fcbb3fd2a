/* Compression of a whole field: header, blocks, padding and trailer. */
#include "api/compress.h"

#include "api/whole_stream.h"
#include "codec/losses.h"
#include "core/dispatch.h"
#include "trailer/add_piece.h"
#include "trailer/write.h"

size_t zest_stream_bound(const zest_stream *stream, const zest_plan *plan, uint32_t header_bits) {
  uint64_t size = zest_padded_bytes(header_bits + zest_most_bits(plan));
  if (!zest_needs_trailer(stream, plan, true)) {
    return size;
  }
  zest_trailer_frame frame = zest_make_trailer_frame(
      0, 0, zest_wants_index(stream, plan) ? zest_index_bound(plan) : 0,
      plan->coding.keep_missing ? zest_runs_bound(plan) : 0, stream->checksum);
  return size + frame.footer[ZEST_FOOTER_TRAILER_BYTES];
}

size_t zest_compress_bound(zest_stream *stream, const zest_field *field) {
  zest_plan plan;
  zest_packed_header header;
  if (zest_plan_whole_encoding(stream, field, &plan) != ZEST_OK ||
      zest_stream_header(stream, &plan, zest_needs_trailer(stream, &plan, true), &header) !=
          ZEST_OK) {
    return 0;
  }
  return zest_stream_bound(stream, &plan, header.bits);
}

typedef struct compression {
  zest_stream *stream;
  zest_plan plan;
  zest_packed_header header;
  uint8_t *buffer;
  size_t capacity;
  zest_result *result;
  bool is_item;
} compression;

/* Writes as much as fits, and leaves the bits and the warnings in the result. */
static zest_status write_header_and_blocks(const compression *job, zest_unit_lengths lengths) {
  uint64_t header_bytes = zest_whole_bytes(job->header.bits);
  if (header_bytes <= job->capacity) {
    ZEST_TRY(zest_move(job->stream, job->buffer, job->header.words, header_bytes));
  }
  zest_outcome outcome;
  ZEST_TRY(zest_encode_blocks(job->stream, &job->plan, job->buffer, job->capacity, job->header.bits,
                              lengths, &outcome));
  job->result->bits = outcome.end_bit;
  job->result->warnings = job->plan.warnings | zest_public_warnings(outcome.warnings);
  return ZEST_OK;
}

zest_status zest_end_in_buffer(zest_stream *stream, zest_trailer *trailer, uint8_t *buffer,
                               size_t capacity, zest_result *result) {
  static const uint8_t zeros[8];
  uint64_t used = zest_whole_bytes(result->bits);
  uint64_t padding = zest_padded_bytes(result->bits) - used;
  uint64_t trailer_bytes = 0;
  ZEST_TRY(trailer ? zest_lay_out_trailer(stream, trailer, result->bits, &trailer_bytes) : ZEST_OK);
  result->size = used + padding + trailer_bytes;
  ZEST_TRY(zest_check_capacity(stream, result->size, capacity));
  if (!trailer) {
    return zest_move(stream, buffer + used, zeros, padding);
  }
  zest_destination end = {.bytes = buffer, .offset = used};
  if (stream->checksum && zest_gpu_should_hash(stream, buffer, result->size)) {
    zest_checksum_job checksum = {stream->checksum, buffer, result->size, .stores = true};
    ZEST_TRY(zest_store_trailer(stream, trailer, padding, end));
    return zest_checksum_on_device(stream, &checksum);
  }
  ZEST_TRY(zest_trailer_hash(stream, trailer, buffer, used));
  return zest_store_trailer(stream, trailer, padding, end);
}

static zest_status write_plain(const compression *job) {
  ZEST_TRY(write_header_and_blocks(job, (zest_unit_lengths){0}));
  return zest_end_in_buffer(job->stream, NULL, job->buffer, job->capacity, job->result);
}

static zest_status write_and_add(const compression *job, zest_trailer *trailer) {
  zest_box box = zest_whole_box(&job->plan);
  zest_addition all;
  ZEST_TRY(zest_begin_addition(job->stream, trailer, zest_box_blocks(&box), &all));
  zest_status status = write_header_and_blocks(job, all.lengths);
  if (status == ZEST_OK && job->plan.coding.keep_missing) {
    status = zest_find_missing(job->stream, &job->plan, &box, &all.runs);
  }
  return zest_end_addition(&all, status);
}

static zest_status write_with(const compression *job, zest_trailer *trailer) {
  ZEST_TRY(zest_start_trailer(job->stream, &job->plan, true, trailer));
  ZEST_TRY(write_and_add(job, trailer));
  return zest_end_in_buffer(job->stream, trailer, job->buffer, job->capacity, job->result);
}

static zest_status write_with_trailer(const compression *job) {
  zest_trailer trailer;
  zest_status status = write_with(job, &trailer);
  zest_end_trailer(&trailer);
  return status;
}

/* ZEST_ERROR_UNSUPPORTED means that the host must take part. */
static zest_status write_on_gpu(const compression *job, bool with_trailer) {
  zest_stream *stream = job->stream;
  const zest_plan *plan = &job->plan;
  if (!stream->backend->gpu ||
      job->capacity < zest_padded_bytes(job->header.bits + zest_fewest_bits(plan)) ||
      !zest_on_device(stream, plan->view.data) || !zest_on_device(stream, job->buffer)) {
    return ZEST_ERROR_UNSUPPORTED;
  }
  zest_whole_stream_job whole;
  ZEST_TRY(zest_plan_whole_stream(stream, plan, with_trailer, &whole));
  return zest_run_whole_stream(stream, ZEST_COMPRESS, whole, job->buffer, job->capacity,
                               job->result);
}

static zest_status scan(compression *job, bool *with_trailer) {
  ZEST_TRY(zest_look_for_missing(job->stream, &job->plan));
  *with_trailer |= job->plan.coding.keep_missing;
  return zest_stream_header(job->stream, &job->plan, *with_trailer, &job->header);
}

/* A GPU that writes the whole stream learns of missing values as it codes, and needs no scan. */
static zest_status compress(compression *job, const zest_field *field, const void *data) {
  zest_stream *stream = job->stream;
  zest_plan *plan = &job->plan;
  ZEST_TRY((job->is_item ? zest_plan_encoding : zest_plan_whole_encoding)(stream, field, plan));
  ZEST_TRY(zest_plan_data(stream, data, plan));
  ZEST_TRY(zest_check_buffer(stream, job->buffer, job->capacity));
  bool with_trailer = zest_needs_trailer(stream, plan, false);
  ZEST_TRY(zest_stream_header(stream, plan, with_trailer, &job->header));
  bool scans_first = plan->awaits_magnitude;
  ZEST_TRY(scans_first ? scan(job, &with_trailer) : ZEST_OK);
  zest_status status = write_on_gpu(job, with_trailer);
  if (status != ZEST_ERROR_UNSUPPORTED) {
    return status;
  }
  ZEST_TRY(!scans_first && plan->coding.keep_missing ? scan(job, &with_trailer) : ZEST_OK);
  return with_trailer ? write_with_trailer(job) : write_plain(job);
}

zest_status zest_compress(zest_stream *stream, const zest_field *field, const void *data,
                          void *buffer, size_t capacity, zest_result *result) {
  zest_result found = {0};
  compression job = {.stream = stream, .buffer = buffer, .capacity = capacity, .result = &found};
  return zest_report(compress(&job, field, data), &found, result);
}

zest_status zest_compress_item(zest_stream *stream, const zest_field *field,
                               const zest_batch_item *item, zest_result *result) {
  zest_result found = {0};
  compression job = {.stream = stream,
                     .buffer = item->buffer,
                     .capacity = item->size,
                     .result = &found,
                     .is_item = true};
  return zest_report(compress(&job, field, item->data), &found, result);
}
