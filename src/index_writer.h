/* Packs the lengths of a stream's units into the index section of codec/index.h. */
#ifndef ZEST_INDEX_WRITER_H
#define ZEST_INDEX_WRITER_H

#include "writer.h"

static inline uint64_t zest_unit_count(const zest_plan *plan) {
  return zest_shift_up(plan->blocks, zest_unit_shift(plan->coding.dims));
}

typedef struct zest_index_layout {
  const uint32_t *unit_bits;
  uint64_t units;
  uint64_t first_bit;
  uint64_t groups;
  uint64_t bytes;
  unsigned span_shift;
} zest_index_layout;

/* The most bytes that an index of this field can take. */
uint64_t zest_index_bound(const zest_plan *plan);

/* Lays out the index of a stream whose units end at bit `stream_bits`. */
zest_status zest_lay_out_index(zest_stream *stream, const zest_plan *plan,
                               const uint32_t *unit_bits, uint64_t stream_bits,
                               zest_index_layout *layout);

void zest_write_index(const zest_index_layout *layout, zest_writer *writer);

/* Describes a section whose first word is `span_shift`. False if it cannot be this field's. */
bool zest_open_index(const zest_plan *plan, const void *bytes, uint64_t size, uint64_t span_shift,
                     uint64_t stream_bits, zest_index *index);

#endif
