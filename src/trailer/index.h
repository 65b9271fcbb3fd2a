/* Packs the lengths of a stream's units into the index section of codec/index.h, and uses one to
 * find blocks. */
#ifndef ZEST_TRAILER_INDEX_H
#define ZEST_TRAILER_INDEX_H

#include "core/box.h"
#include "trailer/staged_output.h"

static inline uint64_t zest_unit_count(const zest_plan *plan) {
  return zest_shift_up(plan->blocks, zest_unit_shift(plan->coding.dims));
}

/* Threads measure and pack the pages in up to this many parts. */
enum { ZEST_INDEX_PARTS = 64 };

typedef struct zest_index_place {
  uint64_t bit;  /* of the stream, from its first block */
  uint64_t word; /* of the section */
} zest_index_place;

typedef struct zest_index_layout {
  const zest_plan *plan;
  const uint32_t *unit_bits;
  uint64_t units;
  uint64_t first_bit;
  uint64_t pages;
  uint64_t bytes;
  unsigned span_shift;
  unsigned parts;
  zest_index_place starts[ZEST_INDEX_PARTS + 1]; /* of each part's blocks and payload; the ends */
} zest_index_layout;

/* Zeros for the lengths of all units, to be freed by the caller; NULL if memory runs out. */
uint32_t *zest_new_unit_bits(const zest_stream *stream, const zest_plan *plan);

/* The most bytes that an index of this field can take. */
uint64_t zest_index_bound(const zest_plan *plan);

/* Lays out the index of a stream whose units end at bit `stream_bits`. The layout refers to the
 * plan and the lengths. */
zest_status zest_lay_out_index(zest_stream *stream, const zest_plan *plan,
                               const uint32_t *unit_bits, uint64_t stream_bits,
                               zest_index_layout *layout);

void zest_write_index(const zest_index_layout *layout, zest_staged_output *output);

/* Describes a section whose first word is `span_shift`. False if it cannot be this field's. */
bool zest_open_index(const zest_plan *plan, const void *bytes, uint64_t size, uint64_t span_shift,
                     uint64_t stream_bits, zest_index *index);

/* Makes an index in host memory from the units' lengths. The caller frees `*section`. */
zest_status zest_make_index(zest_stream *stream, const zest_plan *plan, const uint32_t *unit_bits,
                            uint64_t stream_bits, void **section, zest_index *index);

/* The bytes [*begin, *end) of a stream that decoding a box needs. The index is in host memory, or
 * NULL at fixed rate. */
zest_status zest_locate_box(zest_stream *stream, const zest_selection *chosen,
                            const zest_index *index, uint64_t first_block_bit, uint64_t *begin,
                            uint64_t *end);

#endif
