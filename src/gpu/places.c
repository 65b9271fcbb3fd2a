#include "gpu/places.h"

#include "gpu/geometry.h"

gpu_places gpu_make_places(const zest_view *view, unsigned width, const uint64_t origin[4],
                           const uint64_t field_size[4]) {
  gpu_places places = {view->data, .stride = {width / 8}, .extent = {1}, .values = 1};
  uint64_t size[4] = {1, 1, 1, 1};
  for (unsigned axis = 0; axis < 4; axis++) {
    if (field_size[axis] == 1) {
      continue;
    }
    int64_t stride = view->size[axis] > 1 ? view->stride[axis] * (width / 8) : 0;
    unsigned last = places.axes - 1;
    if (places.axes && places.extent[last] == size[last] &&
        (view->size[axis] == 1 || (uint64_t)stride == (uint64_t)places.stride[last] * size[last])) {
      places.origin[last] = origin[axis] * size[last];
      places.extent[last] *= view->size[axis];
      size[last] *= field_size[axis];
    } else {
      places.origin[places.axes] = origin[axis];
      places.extent[places.axes] = view->size[axis];
      places.stride[places.axes] = stride;
      size[places.axes++] = field_size[axis];
    }
    places.values *= view->size[axis];
  }
  places.axes += !places.axes;
  for (unsigned axis = 0; axis < 4; axis++) {
    places.size[axis] = gpu_make_divisor(size[axis]);
  }
  return places;
}
