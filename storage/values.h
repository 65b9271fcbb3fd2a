/* The values of a contiguous chunk as bytes: boxes of them, and their byte order. */
#ifndef ZEST_STORAGE_VALUES_H
#define ZEST_STORAGE_VALUES_H

#include <stdbool.h>
#include <zest.h>

enum { ZEST_LARGEST_VALUE_BYTES = 16 };

/* It has the axes of its chunk, which has at least one. */
typedef struct zest_chunk_box {
  uint64_t origin[ZEST_MAX_AXES];
  uint64_t size[ZEST_MAX_AXES];
} zest_chunk_box;

/* The type of a complex value's parts; any other type stands for itself. */
zest_type zest_part_type(zest_type type);

uint64_t zest_count_values(const zest_array *array);
size_t zest_count_bytes(const zest_array *array);
bool zest_same_shape(const zest_array *one, const zest_array *other);

uint64_t zest_box_values(const zest_array *chunk, const zest_chunk_box *box);
bool zest_box_holds(const zest_array *chunk, const zest_chunk_box *box,
                    const zest_chunk_box *inner);

/* The byte of the chunk at which a box's value lies, both counted x fastest. */
size_t zest_box_offset(const zest_array *chunk, const zest_chunk_box *box, uint64_t number);

/* The box with the strides that it has in the chunk, and without its axes of length 1. */
zest_array zest_array_of_box(const zest_array *chunk, const zest_chunk_box *box);

/* The least box outside which `data` has the bytes of `other`; it may be empty. That is a whole
 * chunk, or else one value that stands for all. */
zest_chunk_box zest_bound_changes(const zest_array *chunk, const void *data, const void *other,
                                  bool is_one_value);

typedef enum zest_box_change {
  ZEST_BOX_UNCHANGED,
  ZEST_BOX_FILLED_IN, /* it differs only where it had the background */
  ZEST_BOX_OVERWRITTEN
} zest_box_change;

zest_box_change zest_compare_box(const zest_array *chunk, const zest_chunk_box *box,
                                 const uint8_t *now, const uint8_t *before, const void *background);

/* Lays a box's values side by side. */
void zest_gather_box(const zest_array *chunk, const zest_chunk_box *box, const void *data,
                     void *to);

void zest_repeat_value(const zest_array *chunk, const void *value, void *data);
void zest_swap_bytes(zest_type type, const void *from, void *to, size_t size);

#endif
