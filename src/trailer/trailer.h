/* A trailer as an object: one that gathers pieces to be written, or one that has been read. */
#ifndef ZEST_TRAILER_TRAILER_H
#define ZEST_TRAILER_TRAILER_H

#include "trailer/index.h"
#include "trailer/parse.h"

struct zest_trailer {
  zest_hash hash;
  uint64_t hashed_bytes;
  zest_plan field;
  uint64_t tie;
  zest_trailer_info info; /* has_checksum from the start; the rest once laid out or read */

  /* While gathering. */
  bool keeps_missing;
  uint32_t *unit_bits; /* NULL unless there is to be an index */
  zest_list gathered;  /* of zest_block_run: rising, and apart from each other */
  zest_list records;   /* of finished zest_runs_builder, one for each piece that has runs */
  zest_index_layout layout;

  /* Once read. */
  uint8_t *copy;
  zest_parsed_trailer stored;
  zest_missing_runs stored_record;
};

static inline size_t zest_record_count(const zest_trailer *trailer) {
  return trailer->records.bytes / sizeof(zest_runs_builder);
}

/* The missing values are in this many records: those gathered, or the one that was read. */
static inline size_t zest_all_records(const zest_trailer *trailer) {
  return trailer->stored_record.runs ? 1 : zest_record_count(trailer);
}

static inline const zest_missing_runs *zest_record_at(const zest_trailer *trailer, size_t number) {
  const zest_runs_builder *gathered = trailer->records.items;
  return trailer->stored_record.runs ? &trailer->stored_record : &gathered[number].record;
}

static inline size_t zest_block_run_count(const zest_trailer *trailer) {
  return trailer->gathered.bytes / sizeof(zest_block_run);
}

/* The units that hold any of these blocks. */
static inline zest_block_run zest_units_of(const zest_trailer *trailer, zest_block_run blocks) {
  unsigned shift = zest_unit_shift(trailer->field.coding.dims);
  return (zest_block_run){blocks.first >> shift, zest_shift_up(blocks.end, shift)};
}

/* trailer.c */

/* Starts a trailer that holds what the stream's options and the plan ask for. `whole` says that it
 * is about to get every block. */
zest_status zest_start_trailer(zest_stream *stream, const zest_plan *field, bool whole,
                               zest_trailer *trailer);
void zest_end_trailer(zest_trailer *trailer);

/* Refuses a trailer that has been read. */
zest_status zest_check_takes_pieces(zest_stream *stream, const zest_trailer *trailer);

/* Refuses a trailer of another type, shape or mode than the plan's. */
zest_status zest_check_tie(zest_stream *stream, const zest_trailer *trailer, const zest_plan *plan);

/* Settles the sections of a gathered trailer, and gives its size. */
zest_status zest_lay_out_trailer(zest_stream *stream, zest_trailer *trailer, uint64_t stream_bits,
                                 uint64_t *size);

/* Writes `padding` zeros and then the trailer as it was laid out. The hash has not had the zeros.
 */
zest_status zest_store_trailer(zest_stream *stream, const zest_trailer *trailer, size_t padding,
                               void *buffer);

/* Puts the trailer's missing values back into `part`, whose view is `box` of the field. */
zest_status zest_restore_from(zest_stream *stream, const zest_trailer *trailer,
                              const zest_plan *part, const zest_box *box);

/* gathering.c */

/* One piece's contribution, which takes effect whole or not at all. */
typedef struct zest_addition {
  zest_trailer *trailer;
  zest_block_run blocks;
  zest_unit_lengths lengths; /* for the back end to fill */
  uint32_t shared_bits[2];   /* what other pieces gave the first and the last unit */
  zest_runs_builder record;  /* for the caller to fill */
} zest_addition;

/* Refuses blocks that the trailer already has. */
zest_status zest_check_new_blocks(zest_stream *stream, const zest_trailer *trailer,
                                  zest_block_run blocks);

/* After a successful beginning, the end keeps the piece if `status` is ZEST_OK, and returns it. */
zest_status zest_begin_addition(zest_stream *stream, zest_trailer *trailer, zest_block_run blocks,
                                zest_addition *piece);
zest_status zest_end_addition(zest_addition *piece, zest_status status);

/* Leaves all of the missing values in the first record. */
zest_status zest_join_records(zest_stream *stream, zest_trailer *trailer);

#endif
