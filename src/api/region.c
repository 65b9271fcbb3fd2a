/* Regions: one box decoded out of a stream. */
#include "core/dispatch.h"
#include "trailer/trailer.h"
#include "trailer/walk.h"

#include <inttypes.h>

static zest_status decode(zest_stream *stream, const zest_selection *chosen,
                          const zest_source *source, const zest_index *index) {
  return zest_decode_box(stream, &chosen->plan, chosen->box.origin, chosen->box.field_size, source,
                         index);
}

/* ---- With a window ---- */

typedef struct located {
  zest_selection chosen;
  const zest_index *index;
  uint64_t begin;
  uint64_t end;
} located;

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
  ZEST_TRY(zest_select_region(stream, &plan, region, &found->chosen));
  if (window->trailer) {
    ZEST_TRY(zest_check_tie(stream, window->trailer, &plan));
  }
  found->index = window->trailer ? zest_trailer_index(window->trailer) : NULL;
  if (!found->index && !zest_is_fixed_rate(&plan.coding)) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "At variable rate a window needs a trailer from zest_trailer_read that has an "
                     "index.");
  }
  if (found->index && window->trailer->parsed.first_block_bit != window->first_block_bit) {
    return zest_fail_for_trailer(stream, "its index does not start at the first block");
  }
  return zest_locate_box(stream, &found->chosen, found->index, window->first_block_bit,
                         &found->begin, &found->end);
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
  ZEST_TRY(zest_plan_data(stream, data, &found.chosen.plan));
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
             ? zest_restore_from(stream, window->trailer, &found.chosen.plan, &found.chosen.box)
             : ZEST_OK;
}

/* ---- From a whole stream ---- */

static zest_status decode_in_stream(zest_reading *reading, const zest_field *field,
                                    const zest_region *region, void *data) {
  zest_stream *stream = reading->file.stream;
  zest_selection chosen;
  const zest_index *index;
  ZEST_TRY(zest_begin_reading(reading, field));
  ZEST_TRY(zest_select_region(stream, &reading->plan, region, &chosen));
  ZEST_TRY(zest_plan_data(stream, data, &chosen.plan));
  ZEST_TRY(zest_provide_index(reading, &index));
  zest_source source =
      zest_source_at(reading->file.buffer, zest_blocks_limit(reading), reading->header_bits);
  ZEST_TRY(zest_judge_blocks(reading, decode(stream, &chosen, &source, index)));
  return zest_restore_from_reading(reading, &chosen.plan, &chosen.box);
}

zest_status zest_decompress_region(zest_stream *stream, const zest_field *field,
                                   const zest_region *region, void *data, const void *buffer,
                                   size_t size) {
  ZEST_REQUIRE(stream, region);
  if (region->window) {
    return decode_in_window(stream, field, region, data, buffer, size);
  }
  ZEST_REQUIRE(stream, field);
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  zest_reading reading = {.file = zest_file_in_buffer(stream, buffer, size)};
  zest_status status = decode_in_stream(&reading, field, region, data);
  zest_end_reading(&reading);
  return status;
}
