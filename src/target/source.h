/* Passes over a field that a caller gives a slab at a time, in any memory. Of an array that is not
 * plain, that field is its stack, widened as for a tolerance. */
#ifndef ZEST_TARGET_SOURCE_H
#define ZEST_TARGET_SOURCE_H

#include "core/array.h"
#include "io/slabs.h"

typedef struct zest_scratch {
  void *bytes;
  size_t size;
} zest_scratch;

/* Makes room in host memory, and keeps nothing of the contents. */
zest_status zest_reserve_scratch(zest_stream *stream, zest_scratch *scratch, size_t size);

typedef zest_status zest_array_source(void *user, uint64_t number, zest_array *slab,
                                      const void **data);

typedef struct zest_field_source {
  zest_stream *stream;
  zest_plan field; /* reversible */
  zest_array_plan array;
  zest_slab_source *give; /* one of these two */
  zest_array_source *give_array;
  void *user;
  zest_scratch values;
  zest_scratch coded;
} zest_field_source;

zest_status zest_open_source(zest_stream *stream, const zest_field *field, zest_slab_source *give,
                             void *user, zest_field_source *source);
zest_status zest_open_array_source(zest_stream *stream, const zest_array *array,
                                   zest_array_source *give, void *user, zest_field_source *source);
void zest_close_source(zest_field_source *source);

/* Its values then have another type than the caller's, and the fill value is a NaN. */
static inline bool zest_source_widens(const zest_field_source *source) {
  return source->array.widening.kind > ZEST_WIDEN_NOTHING_64;
}

zest_status zest_for_each_slab(zest_field_source *source, zest_part_task *task, void *shared);

/* The same for parts of a bounded size, whose values lie side by side in host memory. */
zest_status zest_for_each_host_part(zest_field_source *source, zest_part_task *task, void *shared);

#endif
