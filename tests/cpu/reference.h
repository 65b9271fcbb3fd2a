/* Whole fields coded with the plain form, one block at a time. */
#ifndef ZEST_TESTS_CPU_REFERENCE_H
#define ZEST_TESTS_CPU_REFERENCE_H

#include "backend/backend.h"

/* Also gives the bit at which each block starts, and then the end. */
zest_outcome reference_encode(const zest_encode_job *job, uint64_t *starts);

/* The warnings that are due for a block that the job's buffer holds at `*bit`, which moves on. */
uint32_t reference_losses(const zest_encode_job *job, uint64_t block, uint64_t *bit);

/* Reads every block of the field in turn from a source at offset 0, and stores those of the box. */
zest_status reference_decode(const zest_decode_job *job, uint64_t *end_bit);

zest_range reference_range(const zest_coding *coding, const zest_view *view);

/* The address of the view's value number `value`, counted x fastest. */
void *value_address(const zest_coding *coding, const zest_view *view, uint64_t value);

/* What a caller learns of the warnings that an encoder has raised. A refusal hides the others. */
uint32_t verdict_on(uint32_t raised);

#endif
