/* Describes an array to the kernels that take its values by their places in a field. */
#ifndef ZEST_GPU_PLACES_H
#define ZEST_GPU_PLACES_H

#include "gpu/launch/values.h"

/* The view is the box at `origin` of a field of `field_size`. */
gpu_places gpu_make_places(const zest_view *view, unsigned width, const uint64_t origin[4],
                           const uint64_t field_size[4]) PER_VENDOR(gpu_make_places);

static inline gpu_places gpu_whole_places(const zest_view *view, unsigned width) {
  return gpu_make_places(view, width, (const uint64_t[4]){0}, view->size);
}

#endif
