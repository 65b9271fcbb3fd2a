/* Spares an array in device memory its workspace, where the kernels can reach its values. */
#ifndef ZEST_CORE_IN_PLACE_H
#define ZEST_CORE_IN_PLACE_H

#include "core/array.h"

/* Gives `stack`, a plan of the whole stack, a view of `array` at `data`, which points to `how`.
 * False, with the plan unchanged, if the values must pass through a workspace. */
bool zest_view_in_place(const zest_stream *stream, const zest_array_plan *plan,
                        const zest_array *array, const void *data, zest_in_place *how,
                        zest_plan *stack);

#endif
