/* Opens a reader, and learns all that it can of a stream without decoding it. */
#include "io/reader.h"

#include "core/dispatch.h"
#include "core/header.h"
#include "io/array_boxes.h"
#include "trailer/missing_values.h"

#include <string.h>

enum { SEARCHED_AT_ONCE = 4 << 20 };

zest_status zest_require_seeking(const zest_reader *reader, const char *purpose) {
  if (reader->reading.file.is_pipe) {
    return ZEST_FAIL(reader->reading.file.stream, ZEST_ERROR_UNSUPPORTED,
                     "%s needs a file of known size, not a pipe.", purpose);
  }
  return ZEST_OK;
}

/* Damage is best named by the checksum, which zest_decompress tries before it opens the list. */
static zest_status count_missing(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  zest_trailer_info *info = &reading->trailer.info;
  uint8_t head[ZEST_RUNS_HEAD_BYTES] = {0};
  zest_missing_runs missing;
  if (!info->missing_bytes) {
    return ZEST_OK;
  }
  ZEST_TRY(zest_file_copy(&reading->file, zest_runs_offset(&reading->trailer), head, sizeof head));
  if (!zest_count_runs(&reading->plan, head, info->missing_bytes, &missing)) {
    ZEST_TRY(zest_verify_reading(reading));
    return zest_fail_for_runs(reading->file.stream);
  }
  info->missing_values = missing.values;
  if (zest_repeats_values(&reader->array)) {
    ZEST_TRY(zest_load_runs(reading));
    info->missing_values = zest_count_own_missing(&reader->array, &reading->missing);
  }
  return ZEST_OK;
}

zest_status zest_note_ending(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  uint32_t magic = 0;
  uint64_t size = sizeof magic;
  ZEST_TRY(count_missing(reader));
  ZEST_TRY(zest_file_measure(&reading->file, reading->consumed, &size));
  ZEST_TRY(zest_file_copy(&reading->file, reading->consumed, &magic, size));
  /* A trailer proves that the blocks end where they should. */
  if (size && magic != ZEST_MAGIC && !reading->trailer.size) {
    reading->warnings |= ZEST_WARNING_LEFT_OVER;
  }
  return ZEST_OK;
}

static zest_status walk_to_end(zest_reader *reader) {
  if (!reader->reading.end_bit) {
    ZEST_TRY(zest_walk_reading(&reader->reading, NULL));
  }
  return zest_note_ending(reader);
}

/* zest writes the long header whenever it adds a trailer, and an array's header says if it does. */
static bool may_hide_trailer(const zest_reading *reading) {
  uint32_t bits = reading->header_bits;
  bool can_promise = bits == ZEST_SHORT_HEADER_BITS || bits > 8 * ZEST_HEADER_MAX_BYTES;
  return !reading->end_bit && (!can_promise || reading->promise);
}

/* A walk would find such a trailer, but takes nearly as long as decoding. Its magic is found much
 * sooner, and then the walk says whether it is this stream's. */
zest_status zest_search_for_trailer(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  if (reader->searched || reading->file.is_pipe || !may_hide_trailer(reading) ||
      zest_is_reversible(&reading->plan.coding)) {
    return ZEST_OK;
  }
  uint64_t first = zest_padded_bytes(reading->header_bits + zest_fewest_bits(&reading->plan));
  bool found = !reading->file.io && zest_on_device(reading->file.stream, reading->file.buffer);
  for (uint64_t offset = first; offset < reading->file.size && !found; offset += SEARCHED_AT_ONCE) {
    uint64_t size = SEARCHED_AT_ONCE;
    const uint8_t *bytes;
    ZEST_TRY(zest_file_view(&reading->file, offset, &size, &bytes));
    for (uint64_t word = 0; word < size / 8; word++) {
      found |= zest_load_word(bytes, word) == ZEST_TRAILER_MAGIC;
    }
  }
  ZEST_TRY(found ? walk_to_end(reader) : ZEST_OK);
  reader->searched = true;
  return ZEST_OK;
}

zest_status zest_load_sound_runs(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  ZEST_TRY(zest_load_runs(reading));
  if (reading->missing.runs && !reader->runs_checked) {
    if (!zest_runs_are_sound(&reading->missing)) {
      return zest_fail_for_runs(reading->file.stream);
    }
    reader->runs_checked = true;
  }
  return ZEST_OK;
}

/* Where a trailer is due, or a footer is in sight that does not fit, the walk comes at once. */
zest_status zest_start_reader(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  uint64_t footer[ZEST_FOOTER_WORDS] = {0};
  uint64_t other_trailer = 0;
  reader->next = zest_first_position(reading);
  if (reading->file.is_pipe) {
    return ZEST_OK;
  }
  if (!reading->end_bit) {
    ZEST_TRY(zest_read_last_footer(&reading->file, footer, &other_trailer));
  }
  return reading->end_bit || reading->promise || other_trailer ? walk_to_end(reader) : ZEST_OK;
}

zest_status zest_new_reader(zest_stream *stream, const zest_io *io, const void *buffer, size_t size,
                            zest_reader **reader) {
  zest_reader *made = *reader = aligned_alloc(_Alignof(zest_reader), sizeof *made);
  if (!made) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  *made = (zest_reader){.reading.file = zest_file_in_buffer(stream, buffer, size)};
  if (io) {
    made->io = *io;
    made->reading.file = zest_file_of_io(stream, &made->io);
  }
  zest_hash_start(&made->chained, ZEST_CHECKSUM_CHAINED);
  zest_hash_start(&made->parallel, ZEST_CHECKSUM_PARALLEL);
  return ZEST_OK;
}

zest_status zest_reader_open(zest_stream *stream, const zest_io *io, zest_field *field,
                             zest_reader **reader) {
  ZEST_REQUIRE(stream, reader);
  *reader = NULL;
  ZEST_REQUIRE(stream, field);
  ZEST_TRY(zest_check_io(stream, io, false));
  zest_reader *made;
  ZEST_TRY(zest_new_reader(stream, io, NULL, 0, &made));
  zest_status status = zest_begin_reading(&made->reading, stream->header ? NULL : field);
  status = status == ZEST_OK ? zest_start_reader(made) : status;
  if (status != ZEST_OK) {
    zest_reader_close(made, NULL);
    return status;
  }
  if (stream->header) {
    *field = zest_field_of_plan(&made->reading.plan);
    memset(field->stride, 0, sizeof field->stride);
  }
  made->array.array = zest_array_of_field(field);
  *reader = made;
  return ZEST_OK;
}

zest_status zest_reader_describe(const zest_reader *reader, zest_summary *summary) {
  if (!reader || !summary) {
    return ZEST_ERROR_ARGUMENT;
  }
  const zest_reading *reading = &reader->reading;
  const zest_file *file = &reading->file;
  uint64_t seen = file->is_pipe ? file->window_end : file->size;
  *summary = (zest_summary){.params = reading->plan.params,
                            .trailer = reading->trailer.info,
                            .size = reading->consumed,
                            .left_over = reading->end_bit ? seen - reading->consumed : 0,
                            .warnings = reading->warnings,
                            .fixed_rate = zest_is_fixed_rate(&reading->plan.coding),
                            .needs_seeking = file->is_pipe && may_hide_trailer(reading)};
  return ZEST_OK;
}

zest_status zest_reader_verify(zest_reader *reader) {
  if (!reader) {
    return ZEST_ERROR_ARGUMENT;
  }
  ZEST_TRY(zest_require_seeking(reader, "Verifying a stream before it is decoded"));
  ZEST_TRY(walk_to_end(reader));
  return zest_verify_reading(&reader->reading);
}

zest_status zest_reader_close(zest_reader *reader, zest_summary *summary) {
  if (summary) {
    *summary = (zest_summary){0};
  }
  if (!reader) {
    return ZEST_OK;
  }
  zest_status status = reader->failure;
  zest_reader_describe(reader, summary);
  zest_end_reading(&reader->reading);
  free(reader);
  return status;
}
