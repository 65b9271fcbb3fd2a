/* A box inside a field: where its values and its blocks lie in the field's order. */
#ifndef ZEST_CORE_BOX_H
#define ZEST_CORE_BOX_H

#include "core/plan.h"

typedef struct zest_box {
  uint64_t origin[4];
  uint64_t size[4];
  uint64_t field_size[4];
} zest_box;

zest_box zest_whole_box(const zest_plan *field);

/* Places `part` at `origin`, and refuses it unless it is of the field's kind and inside it. */
zest_status zest_place_box(zest_stream *stream, const zest_plan *field, const zest_plan *part,
                           const uint64_t origin[4], zest_box *box);

/* A box, and the array that holds its values. The plan has the mode of the whole field. */
typedef struct zest_selection {
  zest_plan plan;
  zest_box box;
} zest_selection;

/* Selects the box of `field` that has this shape and origin. The plan has no data yet. */
zest_status zest_select_box(zest_stream *stream, const zest_plan *field, const zest_field *shape,
                            const uint64_t origin[4], zest_selection *chosen);

static inline zest_status zest_select_region(zest_stream *stream, const zest_plan *field,
                                             const zest_region *region, zest_selection *chosen) {
  ZEST_TRY(zest_check_reserved(stream, region->reserved, sizeof region->reserved, "zest_region"));
  return zest_select_box(stream, field, &region->box, region->origin, chosen);
}

/* Cuts a box between blocks, across the slowest axis along which it has several, and leaves the
 * first half in its place. False if it lies within one block. */
bool zest_halve(zest_selection *box, zest_selection *second_half);

/* The blocks [first, end) of the stream, from the box's first to its last. */
typedef struct zest_block_run {
  uint64_t first;
  uint64_t end;
} zest_block_run;

zest_block_run zest_box_blocks(const zest_box *box);

static inline uint64_t zest_blocks_touched_along(const zest_box *box, unsigned axis) {
  return zest_blocks_along(box->origin[axis] % 4 + box->size[axis]);
}

static inline uint64_t zest_blocks_touched_by(const zest_box *box) {
  return zest_blocks_touched_along(box, 0) * zest_blocks_touched_along(box, 1) *
         zest_blocks_touched_along(box, 2) * zest_blocks_touched_along(box, 3);
}

/* Refuses a box that is not made of whole blocks that follow each other in the stream. */
zest_status zest_check_consecutive(zest_stream *stream, const zest_box *box);

/* A box's values fall into spans of one length, each consecutive in the field. */
uint64_t zest_span_length(const zest_box *box);

/* The field's place for a place in the box, both counted x fastest. */
uint64_t zest_place_in_field(const zest_box *box, uint64_t place);

#endif
