/* Places a caller's slab in its field, and cuts a box into parts that fit a window. */
#ifndef ZEST_IO_SLABS_H
#define ZEST_IO_SLABS_H

#include "core/box.h"
#include "trailer/walk.h"

/* Selects the slab of this shape that starts with block `first` of the field, with its data. */
zest_status zest_select_slab(zest_stream *stream, const zest_plan *field, uint64_t first,
                             const zest_field *shape, const void *data, zest_selection *slab);

typedef zest_status zest_part_task(void *shared, const zest_selection *part);

/* Runs the task on parts of a slab, in the stream's order. */
zest_status zest_for_each_part(const zest_selection *slab, zest_part_task *task, void *shared);

#endif
