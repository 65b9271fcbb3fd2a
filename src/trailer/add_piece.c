/* Adds pieces, in any order, to a trailer. */
#include "trailer/trailer.h"

#include "core/dispatch.h"

#include <string.h>

/* The number of gathered ranges that end at or before `block`. */
static size_t ranges_before(const zest_trailer *trailer, uint64_t block) {
  const zest_block_run *ranges = trailer->gathered.items;
  size_t count = zest_block_run_count(trailer);
  while (count && ranges[count - 1].end > block) {
    count--;
  }
  return count;
}

zest_status zest_check_new_blocks(zest_stream *stream, const zest_trailer *trailer,
                                  zest_block_run blocks) {
  const zest_block_run *ranges = trailer->gathered.items;
  size_t next = ranges_before(trailer, blocks.first);
  if (next < zest_block_run_count(trailer) && ranges[next].first < blocks.end) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The trailer already has some of these blocks: give it each piece once, with "
                     "its origin.");
  }
  return ZEST_OK;
}

/* The list has room for one more. */
static void add_range(zest_trailer *trailer, zest_block_run blocks) {
  zest_block_run *ranges = trailer->gathered.items;
  size_t count = zest_block_run_count(trailer);
  size_t place = ranges_before(trailer, blocks.first);
  size_t rest = place;
  if (place && ranges[place - 1].end == blocks.first) {
    blocks.first = ranges[--place].first;
  }
  if (rest < count && ranges[rest].first == blocks.end) {
    blocks.end = ranges[rest++].end;
  }
  memmove(ranges + place + 1, ranges + rest, (count - rest) * sizeof *ranges);
  ranges[place] = blocks;
  trailer->gathered.bytes = (place + 1 + count - rest) * sizeof *ranges;
}

zest_status zest_begin_addition(zest_stream *stream, zest_trailer *trailer, zest_block_run blocks,
                                zest_addition *piece) {
  ZEST_TRY(zest_check_takes_pieces(stream, trailer));
  ZEST_TRY(zest_check_new_blocks(stream, trailer, blocks));
  if (!zest_list_room(&trailer->gathered, sizeof blocks) ||
      !zest_list_room(&trailer->records, sizeof piece->record)) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  *piece = (zest_addition){
      .trailer = trailer, .blocks = blocks, .record = zest_runs_start(&trailer->field)};
  if (trailer->unit_bits) {
    zest_block_run units = zest_units_of(trailer, blocks);
    uint32_t *first = trailer->unit_bits + units.first;
    uint32_t *last = trailer->unit_bits + units.end - 1;
    piece->lengths.bits = first;
    piece->lengths.phase =
        (uint32_t)(blocks.first - (units.first << zest_unit_shift(trailer->field.coding.dims)));
    piece->shared_bits[0] = *first;
    *first = 0;
    piece->shared_bits[1] = *last;
    *last = 0;
  }
  return ZEST_OK;
}

zest_status zest_end_addition(zest_addition *piece, zest_status status) {
  zest_trailer *trailer = piece->trailer;
  if (trailer->unit_bits) {
    zest_block_run units = zest_units_of(trailer, piece->blocks);
    if (status != ZEST_OK) {
      memset(piece->lengths.bits, 0, (units.end - units.first) * sizeof *trailer->unit_bits);
    }
    trailer->unit_bits[units.first] += piece->shared_bits[0];
    trailer->unit_bits[units.end - 1] += piece->shared_bits[1];
  }
  if (status == ZEST_OK) {
    add_range(trailer, piece->blocks);
  }
  if (status == ZEST_OK && piece->record.record.runs) {
    zest_list_append(&trailer->records, &piece->record, sizeof piece->record);
  } else {
    zest_runs_free(&piece->record);
  }
  return status;
}

/* Moves the runs of `other` into `one`, or changes neither. */
static zest_status join_pair(const zest_plan *field, zest_runs_builder *one,
                             zest_runs_builder *other) {
  zest_runs_builder both = zest_runs_start(field);
  zest_status status = zest_runs_merge(&both, &one->record, &other->record);
  if (status != ZEST_OK) {
    zest_runs_free(&both);
    return status;
  }
  zest_runs_free(one);
  zest_runs_free(other);
  *one = both;
  *other = zest_runs_start(field);
  return ZEST_OK;
}

zest_status zest_join_records(zest_stream *stream, zest_trailer *trailer) {
  zest_runs_builder *records = trailer->records.items;
  size_t count = zest_record_count(trailer);
  for (size_t step = 1; step < count; step *= 2) {
    for (size_t first = 0; first + step < count; first += 2 * step) {
      ZEST_TRY(zest_explain(stream,
                            join_pair(&trailer->field, records + first, records + first + step)));
    }
  }
  trailer->records.bytes = count ? sizeof *records : 0;
  return ZEST_OK;
}
