/* Where an array's values lie in the one zfp field that carries them, its stack.
 *
 * The axes that are not separate are the stack's. Each choice of places along the separate axes is
 * a *part*. A *stratum* is four slices of a part along the slowest coded axis, completed as a block
 * is. The stack holds the strata along that axis in the array's own order, so that no block mixes
 * parts, and a slab of the array is a slab of the stack. */
#ifndef ZEST_CODEC_STACKING_H
#define ZEST_CODEC_STACKING_H

#include "codec/values.h"
#include "zest.h"

/* An axis of the whole array, and the range along it of a box in memory. */
typedef struct zest_axis {
  uint64_t size;
  uint64_t first;
  uint64_t count;
  int64_t stride; /* bytes */
} zest_axis;

/* A complex value's two parts lie along one more axis, the fastest. */
enum { ZEST_MAX_SEPARATE_AXES = ZEST_MAX_AXES + 1 };

typedef struct zest_stacking {
  uint8_t *data; /* the box's first value */
  uint32_t dims;
  uint32_t separate_axes;
  uint32_t inner_axes; /* those of them that are faster than the slowest coded one */
  zest_axis coded[4];
  zest_axis separate[ZEST_MAX_SEPARATE_AXES];
  uint64_t inner;  /* parts along the inner axes */
  uint64_t strata; /* of a part */
  uint64_t parts;
} zest_stacking;

typedef struct zest_stratum {
  uint64_t part;
  uint64_t number; /* in that part */
} zest_stratum;

ZEST_INLINE zest_stratum zest_identify_stratum(const zest_stacking *array, uint64_t in_stack) {
  uint64_t round = in_stack / array->inner;
  zest_stratum found = {round / array->strata * array->inner + in_stack % array->inner,
                        round % array->strata};
  return found;
}

ZEST_INLINE uint64_t zest_place_stratum(const zest_stacking *array, zest_stratum stratum) {
  return (stratum.part / array->inner * array->strata + stratum.number) * array->inner +
         stratum.part % array->inner;
}

/* Adds a part's offset in the box. False if it lies outside. */
ZEST_INLINE bool zest_locate_part(const zest_stacking *array, uint64_t part, int64_t *offset) {
  bool inside = true;
  for (unsigned axis = 0; axis < ZEST_MAX_SEPARATE_AXES; axis++) {
    if (axis < array->separate_axes) {
      const zest_axis *along = &array->separate[axis];
      uint64_t place = part % along->size - along->first;
      part /= along->size;
      inside = inside && place < along->count;
      *offset += inside ? (int64_t)place * along->stride : 0;
    }
  }
  return inside;
}

/* The slice that a part's slice repeats if it lies beyond the end of the axis. */
ZEST_INLINE uint64_t zest_completing_slice(uint64_t slice, uint64_t size) {
  uint64_t first = slice / 4 * 4;
  return first + zest_completion_source(slice % 4, (unsigned)zest_min(size - first, 4));
}

#endif
