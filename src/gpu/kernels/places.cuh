// The values of an array by their places, counted x fastest.
#pragma once

#include "gpu/kernels/common/bits.cuh"
#include "gpu/launch/values.h"

// Leaves in `place` what the later axes are to take.
DEVICE u64 take_coordinate(const gpu_places &places, u32 axis, u64 &place) {
  return axis + 1 == places.axes ? place : take_remainder(place, places.size[axis]);
}

// For an array that is the whole field. `rest` is what the axes before `First` leave of a place.
template <u32 First>
DEVICE char *address_from_axis(const gpu_places &places, u64 rest) {
  char *address = places.data;
  UNROLLED for (u32 axis = First; axis < 4; axis++) {
    if (axis < places.axes) {
      address += (int64_t)take_coordinate(places, axis, rest) * places.stride[axis];
    }
  }
  return address;
}

DEVICE char *address_of(const gpu_places &places, u64 place) {
  return address_from_axis<0>(places, place);
}

template <class Word>
DEVICE bool is_contiguous(const gpu_places &places) {
  return places.axes == 1 && places.stride[0] == sizeof(Word);
}
