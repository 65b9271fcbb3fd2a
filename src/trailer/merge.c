/* Carries what a trailer has taken from one process to another, as 64-bit words:
 *
 *   the preamble
 *   per run of blocks: first, end, and with an index the bits of its units, 32 bits each
 *   per list of missing values: its size, and the list as a trailer stores it */
#include "core/dispatch.h"
#include "trailer/add_piece.h"

#include <string.h>

typedef struct preamble {
  uint64_t magic;
  uint64_t tie;
  uint64_t contents;
  uint64_t block_runs;
  uint64_t run_lists;
} preamble;

#define EXCHANGE_MAGIC (0x787473657aULL | (uint64_t)ZEST_MODULE_VERSION << 40) /* "zestx" */

static preamble preamble_of(const zest_trailer *trailer) {
  return (preamble){EXCHANGE_MAGIC, trailer->tie, !!trailer->unit_bits + 2 * trailer->keeps_missing,
                    zest_block_run_count(trailer), zest_run_list_count(trailer)};
}

static uint64_t unit_bytes(const zest_trailer *trailer, zest_block_run blocks) {
  zest_block_run units = zest_units_of(trailer, blocks);
  return trailer->unit_bits ? (units.end - units.first) * sizeof *trailer->unit_bits : 0;
}

static uint64_t exported_bytes(const zest_trailer *trailer) {
  const zest_block_run *block_runs = trailer->added.items;
  uint64_t size = sizeof(preamble);
  for (size_t number = 0; number < zest_block_run_count(trailer); number++) {
    size += sizeof *block_runs + unit_bytes(trailer, block_runs[number]);
  }
  for (size_t number = 0; number < zest_run_list_count(trailer); number++) {
    size += sizeof(uint64_t) + zest_runs_bytes(zest_run_list(trailer, number));
  }
  return size;
}

static void write_block_runs(const zest_trailer *trailer, zest_staged_output *output) {
  const zest_block_run *block_runs = trailer->added.items;
  uint64_t units_sent = 0;
  for (size_t number = 0; number < zest_block_run_count(trailer); number++) {
    zest_staged_write(output, &block_runs[number], sizeof *block_runs);
    if (trailer->unit_bits) {
      /* A unit that two runs share has one sum, which goes with the first. */
      zest_block_run units = zest_units_of(trailer, block_runs[number]);
      uint64_t first = zest_max(units.first, units_sent);
      zest_staged_zeros(output, (first - units.first) * sizeof *trailer->unit_bits);
      zest_staged_write(output, trailer->unit_bits + first,
                        (units.end - first) * sizeof *trailer->unit_bits);
      units_sent = units.end;
    }
  }
}

static zest_status export_to(zest_stream *stream, const zest_trailer *trailer, void *buffer,
                             size_t capacity, zest_result *result) {
  ZEST_REQUIRE(stream, trailer);
  ZEST_TRY(zest_check_buffer(stream, buffer, capacity));
  result->size = exported_bytes(trailer);
  ZEST_TRY(zest_check_capacity(stream, result->size, capacity));
  zest_staged_output output;
  ZEST_TRY(zest_staged_open(stream, (zest_destination){.bytes = buffer}, result->size, &output));
  preamble first = preamble_of(trailer);
  zest_staged_write(&output, &first, sizeof first);
  write_block_runs(trailer, &output);
  for (size_t number = 0; number < zest_run_list_count(trailer); number++) {
    zest_staged_word(&output, zest_runs_bytes(zest_run_list(trailer, number)));
    zest_write_runs(zest_run_list(trailer, number), &output);
  }
  return zest_staged_close(&output);
}

zest_status zest_trailer_export(zest_stream *stream, const zest_trailer *trailer, void *buffer,
                                size_t capacity, zest_result *result) {
  zest_result found = {0};
  return zest_report(export_to(stream, trailer, buffer, capacity, &found), &found, result);
}

typedef struct intake {
  zest_stream *stream;
  const uint8_t *bytes;
  uint64_t size;
} intake;

static zest_status fail_foreign(zest_stream *stream) {
  return ZEST_FAIL(stream, ZEST_ERROR_CORRUPT,
                   "The bytes to merge are not a whole export from this version of zest.");
}

static zest_status skip(intake *from, uint64_t size, const uint8_t **skipped) {
  if (size > from->size) {
    return fail_foreign(from->stream);
  }
  *skipped = from->bytes;
  from->bytes += size;
  from->size -= size;
  return ZEST_OK;
}

static zest_status take(intake *from, void *to, uint64_t size) {
  const uint8_t *bytes;
  ZEST_TRY(skip(from, size, &bytes));
  memcpy(to, bytes, size);
  return ZEST_OK;
}

static zest_status take_block_run(intake *from, const zest_trailer *trailer, zest_block_run *blocks,
                                  const uint8_t **units) {
  ZEST_TRY(take(from, blocks, sizeof *blocks));
  if (blocks->first >= blocks->end || blocks->end > trailer->field.blocks) {
    return fail_foreign(from->stream);
  }
  return skip(from, unit_bytes(trailer, *blocks), units);
}

static zest_status check_block_runs(intake *from, const zest_trailer *trailer, uint64_t count) {
  const zest_coding *coding = &trailer->field.coding;
  uint32_t most = zest_block_max_bits(coding) << zest_unit_shift(coding->dims);
  for (uint64_t number = 0, end = 0; number < count; number++) {
    zest_block_run blocks;
    const uint8_t *units;
    ZEST_TRY(take_block_run(from, trailer, &blocks, &units));
    ZEST_TRY(zest_check_new_blocks(from->stream, trailer, blocks));
    bool valid = blocks.first >= end;
    for (uint64_t at = 0; at < unit_bytes(trailer, blocks); at += sizeof most) {
      uint32_t bits;
      memcpy(&bits, units + at, sizeof bits);
      valid &= bits <= most;
    }
    if (!valid) {
      return fail_foreign(from->stream);
    }
    end = blocks.end;
  }
  return ZEST_OK;
}

static zest_status add_block_runs(intake *from, zest_trailer *trailer, uint64_t count) {
  for (uint64_t number = 0; number < count; number++) {
    zest_block_run blocks;
    const uint8_t *units;
    zest_addition piece;
    ZEST_TRY(take_block_run(from, trailer, &blocks, &units));
    ZEST_TRY(zest_begin_addition(from->stream, trailer, blocks, &piece));
    if (piece.lengths.bits) {
      memcpy(piece.lengths.bits, units, unit_bytes(trailer, blocks));
    }
    zest_end_addition(&piece, ZEST_OK);
  }
  return ZEST_OK;
}

static zest_status add_run_list(intake *from, zest_trailer *trailer) {
  uint64_t size;
  const uint8_t *bytes;
  zest_missing_runs missing;
  ZEST_TRY(take(from, &size, sizeof size));
  ZEST_TRY(skip(from, size, &bytes));
  if (!zest_open_runs(&trailer->field, bytes, size, &missing)) {
    return fail_foreign(from->stream);
  }
  zest_runs_builder copy = zest_runs_start(&trailer->field);
  zest_status status = zest_runs_copy(&copy, &missing);
  if (status == ZEST_OK && !zest_list_append(&trailer->run_lists, &copy, sizeof copy)) {
    status = ZEST_ERROR_MEMORY;
  }
  if (status != ZEST_OK) {
    zest_runs_free(&copy);
  }
  return zest_explain(from->stream, status);
}

/* All that can fail comes before the blocks are added, and the caller drops the new lists. */
static zest_status merge(intake *from, zest_trailer *trailer, const preamble *first) {
  intake block_runs = *from;
  ZEST_TRY(check_block_runs(from, trailer, first->block_runs));
  for (uint64_t number = 0; number < first->run_lists; number++) {
    ZEST_TRY(add_run_list(from, trailer));
  }
  if (!zest_list_room(&trailer->added, (first->block_runs + 1) * sizeof(zest_block_run)) ||
      !zest_list_room(&trailer->run_lists, sizeof(zest_runs_builder))) {
    return ZEST_FAIL_PLAINLY(from->stream, ZEST_ERROR_MEMORY);
  }
  return add_block_runs(&block_runs, trailer, first->block_runs);
}

zest_status zest_trailer_merge(zest_stream *stream, zest_trailer *trailer, const void *buffer,
                               size_t size) {
  ZEST_TRY(zest_check_takes_pieces(stream, trailer));
  ZEST_REQUIRE(stream, buffer);
  if (zest_on_device(stream, buffer)) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED, "The bytes to merge must be in host memory.");
  }
  ZEST_TRY(zest_check_buffer(stream, buffer, size));
  ZEST_TRY(zest_await_caller(stream));
  intake from = {stream, buffer, size};
  preamble own = preamble_of(trailer);
  preamble first;
  ZEST_TRY(take(&from, &first, sizeof first));
  if (first.magic != own.magic) {
    return fail_foreign(stream);
  }
  if (first.tie != own.tie || (first.block_runs && first.contents != own.contents)) {
    return ZEST_FAIL(stream, ZEST_ERROR_MISMATCH,
                     "The trailer to merge was opened with another field, mode or options.");
  }
  zest_status status = merge(&from, trailer, &first);
  zest_runs_builder *run_lists = trailer->run_lists.items;
  while (status != ZEST_OK && zest_run_list_count(trailer) > own.run_lists) {
    trailer->run_lists.bytes -= sizeof *run_lists;
    zest_runs_free(&run_lists[zest_run_list_count(trailer)]);
  }
  return status;
}
