#include "trailer/add_piece.h"

#include "core/dispatch.h"

#include <string.h>

/* The number of runs of blocks that end at or before `block`. */
static size_t runs_before(const zest_trailer *trailer, uint64_t block) {
  const zest_block_run *runs = trailer->added.items;
  size_t count = zest_block_run_count(trailer);
  while (count && runs[count - 1].end > block) {
    count--;
  }
  return count;
}

zest_status zest_check_new_blocks(zest_stream *stream, const zest_trailer *trailer,
                                  zest_block_run blocks) {
  const zest_block_run *runs = trailer->added.items;
  size_t next = runs_before(trailer, blocks.first);
  if (next < zest_block_run_count(trailer) && runs[next].first < blocks.end) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The trailer already has some of these blocks: give it each piece once, with "
                     "its origin.");
  }
  return ZEST_OK;
}

/* The list has room for one more. */
static void add_run(zest_trailer *trailer, zest_block_run blocks) {
  zest_block_run *runs = trailer->added.items;
  size_t count = zest_block_run_count(trailer);
  size_t place = runs_before(trailer, blocks.first);
  size_t rest = place;
  if (place && runs[place - 1].end == blocks.first) {
    blocks.first = runs[--place].first;
  }
  if (rest < count && runs[rest].first == blocks.end) {
    blocks.end = runs[rest++].end;
  }
  memmove(runs + place + 1, runs + rest, (count - rest) * sizeof *runs);
  runs[place] = blocks;
  trailer->added.bytes = (place + 1 + count - rest) * sizeof *runs;
}

zest_status zest_begin_addition(zest_stream *stream, zest_trailer *trailer, zest_block_run blocks,
                                zest_addition *piece) {
  ZEST_TRY(zest_check_takes_pieces(stream, trailer));
  ZEST_TRY(zest_check_new_blocks(stream, trailer, blocks));
  if (!zest_list_room(&trailer->added, sizeof blocks) ||
      !zest_list_room(&trailer->run_lists, sizeof piece->runs)) {
    return ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
  }
  *piece = (zest_addition){
      .trailer = trailer, .blocks = blocks, .runs = zest_runs_start(&trailer->field)};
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
    add_run(trailer, piece->blocks);
  }
  if (status == ZEST_OK && piece->runs.missing.runs) {
    zest_list_append(&trailer->run_lists, &piece->runs, sizeof piece->runs);
  } else {
    zest_runs_free(&piece->runs);
  }
  return status;
}
