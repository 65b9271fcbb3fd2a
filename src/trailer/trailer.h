/* A trailer as an object: one that takes pieces and is then written, or one that has been read. */
#ifndef ZEST_TRAILER_TRAILER_H
#define ZEST_TRAILER_TRAILER_H

#include "trailer/index.h"
#include "trailer/missing_values.h"
#include "trailer/parse.h"

struct zest_trailer {
  zest_hash hash;
  uint64_t hashed_bytes;
  zest_plan field;
  uint64_t tie;
  zest_trailer_info info; /* has_checksum from the start; the rest once laid out or read */
  /* Of finished zest_runs_builder: one for each piece that has missing values, or the one that was
   * read, which owns no memory. */
  zest_list run_lists;

  /* While it takes pieces. */
  bool keeps_missing;
  uint32_t *unit_bits; /* NULL unless there is to be an index */
  zest_list added;     /* of zest_block_run: rising, and apart from each other */

  /* Once laid out. */
  zest_index_layout layout;
  zest_runs_builder joined; /* of several lists, with no text */

  /* Once read. */
  uint8_t *copy;
  zest_parsed_trailer parsed;
};

static inline size_t zest_run_list_count(const zest_trailer *trailer) {
  return trailer->run_lists.bytes / sizeof(zest_runs_builder);
}

static inline const zest_missing_runs *zest_run_list(const zest_trailer *trailer, size_t number) {
  return &((const zest_runs_builder *)trailer->run_lists.items)[number].missing;
}

static inline size_t zest_block_run_count(const zest_trailer *trailer) {
  return trailer->added.bytes / sizeof(zest_block_run);
}

/* The units that hold any of these blocks. */
static inline zest_block_run zest_units_of(const zest_trailer *trailer, zest_block_run blocks) {
  unsigned shift = zest_unit_shift(trailer->field.coding.dims);
  return (zest_block_run){blocks.first >> shift, zest_shift_up(blocks.end, shift)};
}

/* NULL unless the trailer was read, and has one. */
static inline const zest_index *zest_trailer_index(const zest_trailer *trailer) {
  return trailer->parsed.index.bytes ? &trailer->parsed.index : NULL;
}

/* Starts a trailer with no index and no checksum. */
void zest_start_empty_trailer(const zest_plan *field, zest_trailer *trailer);

/* Comes before any byte is hashed. */
void zest_choose_checksum(zest_trailer *trailer, zest_checksum kind);

/* Starts a trailer that holds what the stream's options and the plan ask for. `whole` says that it
 * is about to get every block. */
zest_status zest_start_trailer(zest_stream *stream, const zest_plan *field, bool whole,
                               zest_trailer *trailer);
void zest_end_trailer(zest_trailer *trailer);

/* Adds a list of missing values whose memory stays the caller's. */
zest_status zest_borrow_runs(zest_stream *stream, zest_trailer *trailer,
                             const zest_missing_runs *missing);

/* Refuses a trailer that has been read. */
zest_status zest_check_takes_pieces(zest_stream *stream, const zest_trailer *trailer);

/* Refuses a trailer of another type, shape or mode than the plan's. */
zest_status zest_check_tie(zest_stream *stream, const zest_trailer *trailer, const zest_plan *plan);

/* Refuses a trailer with a checksum that has not been given the whole of its padded stream. */
zest_status zest_check_all_hashed(zest_stream *stream, const zest_trailer *trailer);

/* Puts the trailer's missing values back into `part`, whose view is `box` of the field. */
zest_status zest_restore_from(zest_stream *stream, const zest_trailer *trailer,
                              const zest_plan *part, const zest_box *box);

#endif
