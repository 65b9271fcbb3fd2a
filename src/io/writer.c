/* Writes a whole stream to a file, a slab at a time. */
#include "io/writer.h"

#include "codec/losses.h"
#include "core/dispatch.h"
#include "io/array_boxes.h"
#include "io/ending.h"
#include "io/reheading.h"
#include "io/slabs.h"
#include "trailer/add_piece.h"

#include <inttypes.h>
#include <string.h>

static zest_status begin(zest_writer *writer, const zest_plan *field) {
  zest_stream *stream = writer->stream;
  ZEST_TRY(zest_start_trailer(stream, field, false, &writer->trailer));
  for (int with_trailer = 0; with_trailer < 2; with_trailer++) {
    zest_packed_header *header = &writer->headers[with_trailer];
    if (stream->header && writer->array.is_stacked) {
      *header = zest_pack_array_header(&writer->array, &field->params, with_trailer);
    } else {
      ZEST_TRY(zest_stream_header(stream, field, with_trailer, header));
    }
  }
  writer->with_trailer = zest_needs_trailer(stream, field, false);
  writer->summary.warnings = field->warnings;
  return ZEST_OK;
}

static void end(zest_writer *writer) {
  zest_end_trailer(&writer->trailer);
  free(writer->buffer);
  free(writer);
}

zest_status zest_open_writer(zest_stream *stream, const zest_io *io, const zest_array_plan *array,
                             const zest_plan *field, zest_writer **writer) {
  zest_writer *made = aligned_alloc(_Alignof(zest_writer), sizeof *made);
  if (!made) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  *made = (zest_writer){.stream = stream, .io = *io, .array = *array};
  zest_status status = begin(made, field);
  if (status != ZEST_OK) {
    end(made);
    return status;
  }
  *writer = made;
  return ZEST_OK;
}

zest_status zest_writer_open(zest_stream *stream, const zest_io *io, const zest_field *field,
                             zest_writer **writer) {
  ZEST_REQUIRE(stream, writer);
  *writer = NULL;
  zest_plan plan;
  ZEST_TRY(zest_check_io(stream, io, true));
  ZEST_TRY(zest_plan_encoding(stream, field, &plan));
  return zest_open_writer(stream, io, &(zest_array_plan){.array = zest_array_of_field(field)},
                          &plan, writer);
}

/* Takes `bits` more bits, which follow the held ones in `bytes`. */
static zest_status send(zest_writer *writer, const uint8_t *bytes, uint64_t bits) {
  uint64_t offset = writer->bits / 8;
  writer->bits += bits;
  size_t complete = writer->bits / 8 - offset;
  writer->last_byte = writer->bits % 8 ? bytes[complete] : 0;
  ZEST_TRY(zest_hash_buffer(writer->stream, &writer->trailer.hash, bytes, complete));
  return zest_write_file(writer->stream, &writer->io, offset, bytes, complete);
}

static zest_status write_last_byte(zest_writer *writer) {
  return zest_write_file(writer->stream, &writer->io, writer->bits / 8, &writer->last_byte,
                         writer->bits % 8 != 0);
}

/* Rather than have the caller go through the field twice, what is written is moved. */
static zest_status promise_trailer(zest_writer *writer) {
  ZEST_ASSERT(!writer->trailer.info.has_checksum);
  if (writer->headers[true].bits == writer->headers[false].bits) {
    /* What differs ends before any byte that the first block shares. */
    return zest_write_file(writer->stream, &writer->io, 0, writer->headers[true].words,
                           writer->headers[true].bits / 8);
  }
  ZEST_TRY(write_last_byte(writer));
  writer->io.size = zest_whole_bytes(writer->bits);
  zest_file written = zest_file_of_io(writer->stream, &writer->io);
  zest_reheading job = {&written, writer->headers[false].bits, writer->bits, &writer->headers[true],
                        &writer->io};
  ZEST_TRY(zest_rehead_in_place(&job));
  writer->bits = zest_reheaded_bits(&job);
  writer->last_byte = 0;
  written.size = zest_whole_bytes(writer->bits);
  return zest_file_copy(&written, writer->bits / 8, &writer->last_byte, 1);
}

static bool can_read_back(const zest_io *io) {
  uint8_t none;
  size_t size = 0;
  return io->read && io->read(io->user, io->start, &none, &size) == ZEST_OK;
}

/* Missing values need a trailer, and the header must say so. */
static zest_status settle_header(zest_writer *writer, const zest_selection *slab) {
  const zest_plan *field = &writer->trailer.field;
  bool would_go_back =
      !writer->with_trailer && memcmp(writer->headers[true].words, writer->headers[false].words,
                                      sizeof writer->headers->words) != 0;
  bool has_missing = slab->plan.coding.keep_missing;
  writer->with_trailer |= has_missing;
  if (writer->blocks) {
    return would_go_back && has_missing ? promise_trailer(writer) : ZEST_OK;
  }
  if (would_go_back && !has_missing && field->coding.keep_missing &&
      slab->plan.blocks < field->blocks) {
    writer->with_trailer = !can_read_back(&writer->io);
  }
  const zest_packed_header *header = &writer->headers[writer->with_trailer];
  return send(writer, (const uint8_t *)header->words, header->bits);
}

static zest_status make_room(zest_writer *writer, size_t size) {
  if (size > writer->capacity) {
    free(writer->buffer);
    writer->buffer = malloc(size);
    writer->capacity = writer->buffer ? size : 0;
  }
  return writer->buffer ? ZEST_OK : ZEST_FAIL_PLAINLY(writer->stream, ZEST_ERROR_MEMORY);
}

typedef struct slab_job {
  zest_writer *writer;
  const uint8_t *data;
  uint8_t *decoded;
} slab_job;

static zest_status decode_again(const slab_job *job, const zest_selection *part, uint64_t end_bit,
                                const zest_missing_runs *missing) {
  zest_writer *writer = job->writer;
  zest_plan plan = part->plan;
  zest_source source = zest_source_at(writer->buffer, zest_whole_bytes(end_bit), writer->bits % 8);
  plan.view.data = job->decoded + ((const uint8_t *)plan.view.data - job->data);
  ZEST_TRY(zest_decode_blocks(writer->stream, &plan, &source, NULL, &end_bit));
  return zest_restore_missing(writer->stream, &plan, &part->box, missing);
}

static zest_status encode(const slab_job *job, const zest_selection *part, zest_addition *piece) {
  zest_writer *writer = job->writer;
  unsigned held = writer->bits % 8;
  zest_outcome outcome;
  ZEST_TRY(make_room(writer, zest_whole_bytes(7 + zest_most_bits(&part->plan))));
  writer->buffer[0] = writer->last_byte;
  ZEST_TRY(zest_encode_blocks(writer->stream, &part->plan, writer->buffer, writer->capacity, held,
                              piece->lengths, &outcome));
  writer->summary.warnings |= outcome.warnings;
  if (part->plan.coding.keep_missing) {
    ZEST_TRY(zest_find_missing(writer->stream, &part->plan, &part->box, &piece->runs));
  }
  if (job->decoded) {
    ZEST_TRY(decode_again(job, part, outcome.end_bit, &piece->runs.missing));
  }
  return send(writer, writer->buffer, outcome.end_bit - held);
}

static zest_status write_part(void *shared, const zest_selection *part) {
  const slab_job *job = shared;
  zest_writer *writer = job->writer;
  zest_addition piece;
  ZEST_TRY(
      zest_begin_addition(writer->stream, &writer->trailer, zest_box_blocks(&part->box), &piece));
  return zest_end_addition(&piece, encode(job, part, &piece));
}

static zest_status finish(zest_writer *writer) {
  free(writer->buffer);
  writer->buffer = NULL;
  writer->capacity = 0;
  zest_hash_add(&writer->trailer.hash, &writer->last_byte, writer->bits % 8 != 0);
  ZEST_TRY(write_last_byte(writer));
  ZEST_TRY(zest_write_ending(writer->stream, &writer->io, writer->bits, &writer->trailer,
                             writer->with_trailer, &writer->summary));
  if (zest_repeats_values(&writer->array)) {
    uint64_t *count = &writer->summary.trailer.missing_values;
    *count = 0;
    for (size_t list = 0; list < zest_run_list_count(&writer->trailer); list++) {
      *count += zest_count_own_missing(&writer->array, zest_run_list(&writer->trailer, list));
    }
  }
  return ZEST_OK;
}

zest_status zest_write_slab(zest_writer *writer, const zest_field *shape, const void *data,
                            void *decoded) {
  zest_stream *stream = writer->stream;
  const zest_plan *field = &writer->trailer.field;
  zest_selection slab;
  ZEST_TRY(zest_select_slab(stream, field, writer->blocks, shape, data, &slab));
  if (decoded) {
    zest_plan checked = slab.plan;
    ZEST_TRY(zest_plan_data(stream, decoded, &checked));
  }
  ZEST_TRY(zest_look_for_missing(stream, &slab.plan));
  ZEST_TRY(settle_header(writer, &slab));
  ZEST_TRY(zest_for_each_part(&slab, write_part, &(slab_job){writer, data, decoded}));
  writer->blocks += slab.plan.blocks;
  return writer->blocks == field->blocks ? finish(writer) : ZEST_OK;
}

zest_status zest_writer_next(zest_writer *writer, const zest_field *slab, const void *data,
                             void *decoded) {
  if (!writer) {
    return ZEST_ERROR_ARGUMENT;
  }
  if (writer->failure == ZEST_OK) {
    writer->failure = writer->array.is_stacked
                          ? ZEST_FAIL(writer->stream, ZEST_ERROR_ARGUMENT,
                                      "This array's slabs need zest_writer_next_array.")
                          : zest_write_slab(writer, slab, data, decoded);
  }
  return writer->failure;
}

zest_status zest_writer_close(zest_writer *writer, zest_summary *summary) {
  if (summary) {
    *summary = writer ? writer->summary : (zest_summary){0};
    summary->warnings = zest_public_warnings(summary->warnings);
  }
  if (!writer) {
    return ZEST_OK;
  }
  zest_status status = writer->failure;
  if (status == ZEST_OK && writer->blocks < writer->trailer.field.blocks) {
    status = ZEST_FAIL(writer->stream, ZEST_ERROR_ARGUMENT,
                       "The stream is incomplete: its slabs had %" PRIu64 " of the field's %" PRIu64
                       " blocks.",
                       writer->blocks, writer->trailer.field.blocks);
  }
  end(writer);
  return status;
}
