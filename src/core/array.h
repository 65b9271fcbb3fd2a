/* An array, checked, and the zfp field that carries its values: see codec/stacking.h. */
#ifndef ZEST_CORE_ARRAY_H
#define ZEST_CORE_ARRAY_H

#include "core/box.h"

typedef struct zest_array_plan {
  bool is_stacked;  /* else it is plain, and only `array` is set */
  zest_array array; /* with `separate` completed */
  zest_widening widening;
  zest_field stack; /* of the carrier's type; a single value for an empty array */
} zest_array_plan;

/* array.c */

/* Checks the type, the sizes and the strides of an array, or of a box of one. */
zest_status zest_check_array(zest_stream *stream, const zest_array *array);

uint64_t zest_array_values(const zest_array *array);

/* Sets all but the widening and the stack's type. */
zest_status zest_plan_array(zest_stream *stream, const zest_array *array, bool drops_unit_axes,
                            zest_array_plan *plan);

/* For at most four axes. */
zest_field zest_field_of_array(const zest_array *array);
zest_array zest_array_of_field(const zest_field *field);

/* Such as "3x288x192 float16". */
zest_field_text zest_describe_array(const zest_array *array);

/* For a checked box of the plan's type and dimensions that starts at `origin`, or at 0 if NULL. */
zest_stacking zest_stack_box(const zest_array_plan *plan, const zest_array *box,
                             const uint64_t *origin, const void *data);

/* How many of the stack's places below this one hold values of the array, and not copies of them.
 */
uint64_t zest_own_places_below(const zest_stacking *whole, uint64_t place);

/* array_mode.c */

/* Sets the plan's widening and the stack's type. False if no writer chooses that carrier. */
bool zest_use_carrier(zest_array_plan *plan, uint32_t carrier, bool lossy);

/* The carrier in which a real type's values keep their size, and so can have a tolerance. */
uint32_t zest_floating_carrier(uint32_t type);

/* Makes the stream's fill value that of a plan that has its carrier. */
zest_status zest_widen_fill(zest_stream *stream, zest_array_plan *plan);

/* Chooses the carrier for the stream's mode, and notes a masked array's fill value. */
zest_status zest_choose_carrier(zest_stream *stream, zest_array_plan *plan);

/* Does that, and plans the stack for encoding, in a mode whose bounds survive narrowing. */
zest_status zest_plan_stack(zest_stream *stream, zest_array_plan *plan, zest_plan *stack);

#endif
