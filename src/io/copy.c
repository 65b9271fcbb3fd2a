/* Writes a reader's stream again with more in its trailer. The blocks are moved, not decoded. */
#include "core/array_header.h"
#include "io/ending.h"
#include "io/reader.h"
#include "io/reheading.h"

static zest_status fill_trailer(zest_reader *reader, zest_trailer *trailer) {
  zest_reading *reading = &reader->reading;
  zest_stream *stream = reading->file.stream;
  const zest_trailer_info *stored = &reading->trailer.info;
  if (!zest_wants_index(stream, &reading->plan)) {
    ZEST_TRY(zest_reader_verify(reader));
  }
  if (zest_wants_index(stream, &reading->plan) || stored->index_bytes) {
    trailer->unit_bits = zest_new_unit_bits(stream, &reading->plan);
    if (!trailer->unit_bits) {
      return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
    }
    ZEST_TRY(zest_verify_reading(reading));
    ZEST_TRY(zest_walk_reading(reading, trailer->unit_bits));
    ZEST_TRY(zest_reader_verify(reader));
  }
  zest_choose_checksum(trailer, stream->checksum ? stream->checksum : stored->has_checksum);
  ZEST_TRY(zest_load_sound_runs(reader));
  return zest_borrow_runs(stream, trailer, &reading->missing);
}

static zest_status copy(zest_reader *reader, const zest_io *to, zest_trailer *trailer,
                        zest_summary *summary) {
  zest_reading *reading = &reader->reading;
  zest_stream *stream = reading->file.stream;
  zest_packed_header header = {0};
  ZEST_TRY(zest_check_io(stream, to, true));
  ZEST_TRY(zest_require_seeking(reader, "Copying a stream"));
  ZEST_TRY(fill_trailer(reader, trailer));
  bool with_trailer = reading->trailer.size || trailer->unit_bits || trailer->info.has_checksum;
  if (reading->header_bits && reader->array.is_stacked) {
    header = zest_pack_array_header(&reader->array, &reading->plan.params, with_trailer);
  } else if (reading->header_bits) {
    ZEST_TRY(zest_pack_header(stream, &reading->plan, with_trailer, &header));
  }
  zest_reheading job = {&reading->file, reading->header_bits, reading->end_bit, &header, to};
  ZEST_TRY(zest_rehead_copy(&job, trailer->info.has_checksum ? &trailer->hash : NULL));
  summary->warnings = reading->warnings;
  ZEST_TRY(zest_write_ending(stream, to, zest_reheaded_bits(&job), trailer, with_trailer, summary));
  summary->trailer.missing_values = reading->trailer.info.missing_values;
  return ZEST_OK;
}

zest_status zest_reader_copy(zest_reader *reader, const zest_io *to, zest_summary *summary) {
  if (!reader) {
    return ZEST_ERROR_ARGUMENT;
  }
  zest_summary found = {0};
  zest_trailer trailer;
  zest_start_empty_trailer(&reader->reading.plan, &trailer);
  zest_status status = copy(reader, to, &trailer, &found);
  zest_end_trailer(&trailer);
  if (summary) {
    *summary = found;
  }
  return status;
}
