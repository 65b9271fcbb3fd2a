/* Some blocks from all over a field, side by side as a field of their own. Which ones depends on
 * the field's shape alone. */
#ifndef ZEST_TARGET_SAMPLE_H
#define ZEST_TARGET_SAMPLE_H

#include "target/source.h"

typedef struct zest_sample {
  zest_plan plan;   /* has only its shape and its data */
  uint64_t stretch; /* each run of this many of the field's blocks gives one */
  zest_scratch values;
} zest_sample;

/* Whether a sample would save time, and still be large enough to tell much. */
bool zest_is_worth_sampling(const zest_plan *field);

/* The caller frees `values.bytes`, after a failure too. */
zest_status zest_take_sample(zest_field_source *source, zest_sample *sample);

#endif
