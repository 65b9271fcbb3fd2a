/* Decodes a reader's slabs and regions. */
#include "core/dispatch.h"
#include "io/reader.h"
#include "trailer/index.h"
#include "trailer/missing_values.h"

enum {
  SLACK_BYTES = 1 << 16, /* reading this much in vain is cheaper than another call */
  DRAINED_AT_ONCE = 1 << 20,
  PATIENCE_BYTES = 64 << 20 /* with a pipe that goes on after its stream, and may never end */
};

/* Lets a pipe forget what lies before `offset`, but for the bytes that could be a footer. */
static void release_before(zest_reader *reader, uint64_t offset) {
  zest_file *file = &reader->reading.file;
  if (file->is_pipe && offset > file->released + ZEST_FOOTER_BYTES) {
    uint64_t size = offset - ZEST_FOOTER_BYTES - file->released;
    const uint8_t *bytes = file->window + (file->released - file->window_begin);
    zest_hash_add(&reader->chained, bytes, size);
    zest_hash_add(&reader->parallel, bytes, size);
    file->released += size;
  }
}

static zest_status decode_from(zest_reading *reading, const zest_index *index,
                               const zest_selection *box, const zest_source *source) {
  return zest_judge_blocks(reading,
                           zest_decode_box(reading->file.stream, &box->plan, box->box.origin,
                                           box->box.field_size, source, index));
}

/* A thin box can span the whole stream, so it is halved until little lies between its blocks. */
static zest_status decode_box(zest_reading *reading, const zest_index *index, zest_selection box) {
  zest_stream *stream = reading->file.stream;
  uint64_t begin;
  uint64_t end;
  if (!reading->file.io) { /* all is at hand, and the index may be in device memory */
    zest_source whole =
        zest_source_at(reading->file.buffer, zest_blocks_limit(reading), reading->header_bits);
    return decode_from(reading, index, &box, &whole);
  }
  ZEST_TRY(zest_locate_box(stream, &box, index, reading->header_bits, &begin, &end));
  uint64_t size = end - begin;
  uint64_t own = zest_blocks_touched_by(&box.box) * zest_block_max_bits(&box.plan.coding) / 8;
  zest_selection rest;
  if (size > zest_min(own, ZEST_WINDOW_BYTES) + SLACK_BYTES && zest_halve(&box, &rest)) {
    ZEST_TRY(decode_box(reading, index, box));
    return decode_box(reading, index, rest);
  }
  zest_source source = {.offset = begin, .size = size, .first_block_bit = reading->header_bits};
  ZEST_TRY(zest_file_view(&reading->file, begin, &source.size, &source.bytes));
  ZEST_ASSERT(source.size == size);
  return decode_from(reading, index, &box, &source);
}

static zest_status decode_next_part(void *shared, const zest_selection *part) {
  zest_reader *reader = shared;
  release_before(reader, reader->next.bit / 8);
  return zest_pass_blocks(&reader->reading, &part->plan, (zest_unit_lengths){0}, &reader->next);
}

/* Only now does a pipe's footer come in sight. */
static zest_status drain_pipe(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  zest_file *file = &reading->file;
  while (file->size == ZEST_SIZE_UNKNOWN &&
         file->window_end < 2 * reading->consumed + PATIENCE_BYTES) {
    uint64_t size = DRAINED_AT_ONCE;
    release_before(reader, file->window_end);
    ZEST_TRY(zest_file_measure(file, file->window_end, &size));
  }
  return zest_check_last_footer(reading);
}

static zest_status finish(zest_reader *reader) {
  zest_reading *reading = &reader->reading;
  bool known = reading->end_bit;
  ZEST_TRY(zest_reach_end(reading, reader->next.bit));
  if (known) {
    return ZEST_OK;
  }
  if (reading->file.is_pipe && reading->trailer.info.has_checksum) {
    bool chained = reading->trailer.info.has_checksum == ZEST_CHECKSUM_CHAINED;
    ZEST_TRY(zest_check_checksum(&reading->file, &reading->trailer,
                                 chained ? &reader->chained : &reader->parallel,
                                 reading->file.released));
    reading->verified = true;
  }
  ZEST_TRY(zest_verify_reading(reading));
  ZEST_TRY(zest_note_ending(reader));
  return zest_load_sound_runs(reader);
}

static zest_status decode_slab(zest_reader *reader, const zest_selection *slab) {
  zest_reading *reading = &reader->reading;
  const zest_index *index = NULL;
  /* zest_decompress cannot use an index that comes late, so damage to it must not count here. */
  if (!reading->trailer_came_late) {
    ZEST_TRY(zest_load_index(reading, &index));
  }
  if (index) {
    reader->next.block += slab->plan.blocks;
    return decode_box(reading, index, *slab);
  }
  ZEST_TRY(zest_for_each_part(slab, decode_next_part, reader));
  return reader->next.block == reading->plan.blocks ? finish(reader) : ZEST_OK;
}

/* A trailer that is found only with the last block is in time for a slab that is the whole field.
 */
static zest_status check_in_time(zest_reader *reader) {
  const zest_reading *reading = &reader->reading;
  reader->gave_values_early |= !reading->end_bit;
  if (reading->trailer.info.missing_bytes && reader->gave_values_early) {
    return ZEST_FAIL(reading->file.stream, ZEST_ERROR_UNSUPPORTED,
                     "The stream has missing values in its trailer, which came too late for the "
                     "earlier slabs: %s.",
                     reading->file.is_pipe ? "read it from a file, not a pipe"
                                           : "nothing announced it, so say that one is expected");
  }
  return ZEST_OK;
}

zest_status zest_read_slab(zest_reader *reader, const zest_field *shape, void *data) {
  zest_reading *reading = &reader->reading;
  zest_stream *stream = reading->file.stream;
  zest_selection slab;
  ZEST_TRY(zest_select_slab(stream, &reading->plan, reader->next.block, shape, data, &slab));
  if (slab.plan.blocks < reading->plan.blocks) {
    ZEST_TRY(zest_search_for_trailer(reader));
  }
  ZEST_TRY(zest_verify_reading(reading));
  ZEST_TRY(zest_load_sound_runs(reader));
  ZEST_TRY(decode_slab(reader, &slab));
  ZEST_TRY(check_in_time(reader));
  ZEST_TRY(zest_restore_missing(stream, &slab.plan, &slab.box, &reading->missing));
  return reading->file.is_pipe && reading->end_bit ? drain_pipe(reader) : ZEST_OK;
}

static zest_status require_field(const zest_reader *reader) {
  return reader->array.is_stacked ? ZEST_FAIL(reader->reading.file.stream, ZEST_ERROR_ARGUMENT,
                                              "This array's boxes need zest_reader_next_array.")
                                  : ZEST_OK;
}

zest_status zest_reader_next(zest_reader *reader, const zest_field *slab, void *data) {
  if (!reader) {
    return ZEST_ERROR_ARGUMENT;
  }
  ZEST_TRY(require_field(reader));
  if (reader->failure == ZEST_OK) {
    reader->failure = zest_read_slab(reader, slab, data);
  }
  return reader->failure;
}

/* A walk reads the whole stream in any case, so its checksum costs little more. */
static zest_status find_index(zest_reader *reader, const zest_index **index) {
  zest_reading *reading = &reader->reading;
  ZEST_TRY(zest_load_index(reading, index));
  if (!*index && !zest_is_fixed_rate(&reading->plan.coding)) {
    ZEST_TRY(zest_verify_reading(reading));
    ZEST_TRY(zest_provide_index(reading, index));
    ZEST_TRY(zest_verify_reading(reading));
    ZEST_TRY(zest_note_ending(reader));
  }
  return ZEST_OK;
}

zest_status zest_read_region(zest_reader *reader, const zest_region *region, void *data) {
  zest_reading *reading = &reader->reading;
  zest_stream *stream = reading->file.stream;
  zest_selection box;
  const zest_index *index;
  ZEST_REQUIRE(stream, region);
  if (region->window) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "A reader's region takes no window.");
  }
  ZEST_TRY(zest_require_seeking(reader, "A region"));
  ZEST_TRY(zest_select_region(stream, &reading->plan, region, &box));
  ZEST_TRY(zest_plan_data(stream, data, &box.plan));
  ZEST_TRY(find_index(reader, &index));
  ZEST_TRY(decode_box(reading, index, box));
  return zest_restore_from_reading(reading, &box.plan, &box.box);
}

zest_status zest_reader_region(zest_reader *reader, const zest_region *region, void *data) {
  if (!reader) {
    return ZEST_ERROR_ARGUMENT;
  }
  ZEST_TRY(require_field(reader));
  return zest_read_region(reader, region, data);
}
