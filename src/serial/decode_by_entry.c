#include "serial/decode_by_entry.h"

/* Reads the next block of each entry. False if one passes the end of its entry. */
static bool read_round(const zest_block_stream *stream, zest_claims *claims, zest_bundle *bundle,
                       unsigned entries) {
  stream->across->decode(stream->coding, &stream->input, claims, bundle, entries);
  uint32_t overrun = 0;
  for (size_t entry = 0; entry < entries; entry++) {
    overrun |= bundle->bits[entry] > claims->room[entry];
    claims->start[entry] += bundle->bits[entry];
    claims->room[entry] -= bundle->bits[entry];
  }
  return !overrun;
}

static bool are_used_up(const zest_claims *claims, unsigned entries) {
  uint32_t room = 0;
  for (size_t entry = 0; entry < entries; entry++) {
    room |= claims->room[entry];
  }
  return !room;
}

/* An empty block costs the lanes as much as any other, and the plane coder next to nothing. */
static bool are_sparse(const zest_claims *claims, unsigned entries, unsigned shift) {
  enum { FEW_BITS_A_BLOCK = 8 };
  unsigned sparse = 0;
  for (size_t entry = 0; entry < entries; entry++) {
    sparse += claims->room[entry] >> shift < FEW_BITS_A_BLOCK;
  }
  return 4 * sparse > entries;
}

zest_status zest_decode_entries(const zest_lanes *lanes, zest_block_stream *stream,
                                zest_block_cursor *cursor, zest_bundle *bundle, uint64_t blocks,
                                uint64_t *done) {
  zest_claims claims;
  unsigned entries = zest_block_stream_claim_entries(stream, blocks, &claims);
  *done = 0;
  unsigned shift = stream->index->entry_shift, round = 0;
  if (!entries || are_sparse(&claims, entries, shift)) {
    return ZEST_OK;
  }
  zest_block_cursor_mark start = zest_block_cursor_here(cursor);
  for (; round < 1U << shift && read_round(stream, &claims, bundle, entries); round++) {
    zest_block_cursor_return(cursor, &start, round);
    zest_block_cursor_clear(cursor);
    zest_block_cursor_add_spaced(cursor, entries, shift);
    zest_block_cursor_prepare(cursor);
    lanes->synthesize(stream->coding, bundle, entries, &cursor->lines);
    zest_block_cursor_scatter(cursor);
  }
  if (round == 1U << shift && are_used_up(&claims, entries)) {
    *done = (uint64_t)entries << shift;
  }
  zest_block_cursor_return(cursor, &start, *done);
  return *done ? zest_block_stream_pass_entries(stream, &claims, entries) : ZEST_OK;
}
