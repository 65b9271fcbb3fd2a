// The values of an array by their places, counted x fastest.
#pragma once

#include "gpu/kernels/common/bits.cuh"
#include "gpu/launch/values.h"

// Leaves in `place` what the later axes are to take.
DEVICE u64 take_coordinate(const gpu_places &places, u32 axis, u64 &place) {
  return axis + 1 == places.axes ? place : take_remainder(place, places.size[axis]);
}

// For an array that is the whole field.
DEVICE char *address_of(const gpu_places &places, u64 place) {
  char *address = places.data;
  UNROLLED for (u32 axis = 0; axis < 4; axis++) {
    if (axis < places.axes) {
      address += (int64_t)take_coordinate(places, axis, place) * places.stride[axis];
    }
  }
  return address;
}

template <class Word>
DEVICE bool is_contiguous(const gpu_places &places) {
  return places.axes == 1 && places.stride[0] == sizeof(Word);
}
