/* Regions: one box decoded out of a stream. */
#include "core/dispatch.h"
#include "trailer/trailer.h"

#include <inttypes.h>

typedef struct selection {
  zest_plan part; /* the array that receives the box, in the field's mode */
  zest_box box;
} selection;

static zest_status select_box(zest_stream *stream, const zest_plan *field,
                              const zest_region *region, selection *chosen) {
  ZEST_TRY(zest_check_reserved(stream, region->reserved, sizeof region->reserved, "zest_region"));
  ZEST_TRY(zest_plan_shape(stream, &region->box, &chosen->part));
  ZEST_TRY(zest_place_box(stream, field, &chosen->part, region->origin, &chosen->box));
  chosen->part.coding = field->coding;
  return ZEST_OK;
}

static zest_status decode(zest_stream *stream, const selection *chosen, const zest_source *source,
                          const zest_index *index) {
  return zest_decode_box(stream, &chosen->part, chosen->box.origin, chosen->box.field_size, source,
                         index);
}

/* ---- With a window ---- */

typedef struct located {
  selection chosen;
  const zest_index *index;
  uint64_t begin;
  uint64_t end;
} located;

static zest_status locate_by_index(zest_stream *stream, const zest_window *window, located *found) {
  const zest_index *index = window->trailer ? zest_parsed_index(&window->trailer->stored) : NULL;
  if (!index) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "At variable rate a window needs a trailer from zest_trailer_read that has an "
                     "index.");
  }
  zest_block_run blocks = zest_box_blocks(&found->chosen.box);
  uint64_t start;
  uint64_t end;
  if (window->trailer->stored.first_block_bit != window->first_block_bit ||
      !zest_index_entry_start(index, blocks.first >> index->entry_shift, &start) ||
      !zest_index_entry_start(index, zest_shift_up(blocks.end, index->entry_shift), &end) ||
      start < window->first_block_bit || start >= end || end > index->end) {
    return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT, "The trailer's index does not fit the stream.");
  }
  found->index = index;
  found->begin = start / 8;
  found->end = zest_whole_bytes(end);
  return ZEST_OK;
}

static zest_status locate(zest_stream *stream, const zest_field *field, const zest_region *region,
                          located *found) {
  ZEST_REQUIRE(stream, region);
  const zest_window *window = region->window;
  ZEST_REQUIRE(stream, window);
  ZEST_TRY(zest_check_reserved(stream, window->reserved, sizeof window->reserved, "zest_window"));
  if (window->first_block_bit >= ZEST_BIT_LIMIT) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT, "The first block must start below bit 2^62.");
  }
  zest_plan plan;
  ZEST_TRY(zest_plan_field(stream, field, &plan));
  ZEST_TRY(select_box(stream, &plan, region, &found->chosen));
  if (window->trailer) {
    ZEST_TRY(zest_check_tie(stream, window->trailer, &plan));
  }
  if (!zest_is_fixed_rate(&plan.coding)) {
    return locate_by_index(stream, window, found);
  }
  zest_block_run blocks = zest_box_blocks(&found->chosen.box);
  found->index = NULL;
  found->begin = (window->first_block_bit + blocks.first * plan.coding.maxbits) / 8;
  found->end = zest_whole_bytes(window->first_block_bit + blocks.end * plan.coding.maxbits);
  return ZEST_OK;
}

zest_status zest_locate_region(zest_stream *stream, const zest_field *field,
                               const zest_region *region, uint64_t *begin, uint64_t *end) {
  ZEST_REQUIRE(stream, begin);
  ZEST_REQUIRE(stream, end);
  located found;
  ZEST_TRY(locate(stream, field, region, &found));
  *begin = found.begin;
  *end = found.end;
  return ZEST_OK;
}

static zest_status decode_in_window(zest_stream *stream, const zest_field *field,
                                    const zest_region *region, void *data, const void *buffer,
                                    size_t size) {
  const zest_window *window = region->window;
  located found;
  ZEST_TRY(locate(stream, field, region, &found));
  ZEST_TRY(zest_plan_data(stream, data, &found.chosen.part));
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  if (window->offset > found.begin || found.end - window->offset > size) {
    return ZEST_FAIL(stream, ZEST_ERROR_TRUNCATED,
                     "The region needs bytes %" PRIu64 " to %" PRIu64
                     " of the stream, but the buffer has %zu from %" PRIu64 ".",
                     found.begin, found.end, size, window->offset);
  }
  zest_source source = zest_source_at(buffer, size, window->first_block_bit);
  source.offset = window->offset;
  ZEST_TRY(decode(stream, &found.chosen, &source, found.index));
  return window->trailer
             ? zest_restore_from(stream, window->trailer, &found.chosen.part, &found.chosen.box)
             : ZEST_OK;
}

/* ---- From a whole stream ---- */

static zest_status decode_by_layout(zest_stream *stream, const zest_reading *reading,
                                    const selection *chosen, const zest_index_layout *layout,
                                    uint8_t *section) {
  zest_staged_output output;
  zest_index index;
  ZEST_TRY(zest_staged_open(stream, section, layout->bytes, &output));
  zest_write_index(layout, &output);
  ZEST_TRY(zest_staged_close(&output));
  zest_open_index(&reading->plan, section, layout->bytes, layout->span_shift, reading->end_bit,
                  &index);
  zest_source source = zest_reading_source(reading);
  return decode(stream, chosen, &source, &index);
}

static zest_status walk_and_decode(zest_stream *stream, zest_reading *reading,
                                   const selection *chosen, uint32_t *unit_bits) {
  zest_source source = zest_reading_source(reading);
  uint64_t end_bit;
  zest_index_layout layout;
  ZEST_TRY(zest_walk_blocks(stream, &reading->plan, &source, (zest_unit_lengths){unit_bits, 0},
                            &end_bit));
  ZEST_TRY(zest_reach_end(stream, reading, end_bit));
  ZEST_TRY(zest_lay_out_index(stream, &reading->plan, unit_bits, end_bit, &layout));
  uint8_t *section = malloc(layout.bytes);
  zest_status status = section ? decode_by_layout(stream, reading, chosen, &layout, section)
                               : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  free(section);
  return status;
}

static zest_status decode_in_stream(zest_stream *stream, zest_reading *reading,
                                    const selection *chosen) {
  const zest_index *index = zest_parsed_index(&reading->trailer);
  if (index || zest_is_fixed_rate(&reading->plan.coding)) {
    zest_source source = zest_reading_source(reading);
    return decode(stream, chosen, &source, index);
  }
  uint32_t *unit_bits = zest_new_unit_bits(stream, &reading->plan);
  zest_status status = unit_bits ? walk_and_decode(stream, reading, chosen, unit_bits)
                                 : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  free(unit_bits);
  return status;
}

zest_status zest_decompress_region(zest_stream *stream, const zest_field *field,
                                   const zest_region *region, void *data, const void *buffer,
                                   size_t size) {
  ZEST_REQUIRE(stream, region);
  if (region->window) {
    return decode_in_window(stream, field, region, data, buffer, size);
  }
  zest_reading reading;
  selection chosen;
  ZEST_TRY(zest_begin_reading(stream, field, buffer, size, &reading));
  ZEST_TRY(select_box(stream, &reading.plan, region, &chosen));
  ZEST_TRY(zest_plan_data(stream, data, &chosen.part));
  ZEST_TRY(decode_in_stream(stream, &reading, &chosen));
  return zest_restore_stored(stream, &reading.plan, &reading.trailer, &chosen.part, &chosen.box);
}
