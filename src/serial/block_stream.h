/* A position among a stream's blocks. It keeps within the source, and checks an index as it goes.
 */
#ifndef ZEST_SERIAL_BLOCK_STREAM_H
#define ZEST_SERIAL_BLOCK_STREAM_H

#include "backend/backend.h"
#include "serial/engine.h"

typedef struct zest_block_stream {
  const zest_coding *coding;
  const zest_coder *coder;
  const zest_lane_coder *across; /* NULL unless it serves this coding */
  const zest_source *source;
  const zest_index *index;
  zest_input input;
  uint64_t block;         /* the next one */
  uint64_t blocks;        /* in the stream */
  uint64_t exact_block;   /* from this one on, reading ahead could pass the stream's last byte */
  uint64_t tight_block;   /* the same for the decoder that reads furthest */
  const uint16_t *walked; /* lengths from `block` on that a walk has found, or NULL */
  uint64_t entry_start;   /* of the index's entry that holds `block` */
  zest_index_page page;
} zest_block_stream;

/* It has no position until it is placed or seeks. `index` may be NULL. */
void zest_block_stream_open(zest_block_stream *stream, const zest_engine *engine,
                            const zest_coding *coding, const zest_source *source,
                            const zest_index *index, uint64_t blocks);

/* Declares that `block` starts at `bit` of the stream. */
zest_status zest_block_stream_place(zest_block_stream *stream, uint64_t block, uint64_t bit);

/* Without a fixed rate or an index, this can only go to block 0 or stay where it is. */
zest_status zest_block_stream_seek(zest_block_stream *stream, uint64_t block);

static inline uint64_t zest_block_stream_bit(const zest_block_stream *stream) {
  return stream->input.bit + 8 * stream->source->offset;
}

/* Reads the next blocks into places [first, end) of a bundle. */
zest_status zest_block_stream_decode(zest_block_stream *stream, zest_bundle *bundle, unsigned first,
                                     unsigned end);

/* Claims the whole entries of the index, among the next `blocks`, that lanes can read at once, and
 * returns their number. It is 0 unless it is at the start of an entry. */
unsigned zest_block_stream_claim_entries(const zest_block_stream *stream, uint64_t blocks,
                                         zest_claims *claims);

/* Passes those entries, once each claim's start has been moved on to where the entry ended. */
zest_status zest_block_stream_pass_entries(zest_block_stream *stream, const zest_claims *claims,
                                           unsigned entries);

/* Passes the next blocks, at most ZEST_BUNDLE_BLOCKS, and gives their lengths. */
zest_status zest_block_stream_measure(zest_block_stream *stream, uint32_t *bits, unsigned count);

zest_status zest_block_stream_skip(zest_block_stream *stream, uint64_t count);

/* Passes what is left of the index's current entry, which is how that is checked. */
zest_status zest_block_stream_finish(zest_block_stream *stream);

#endif
