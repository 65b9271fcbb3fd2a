/* Random fields and modes, within what zfp itself handles soundly. */
#ifndef ZEST_TESTS_ZFP_CASES_H
#define ZEST_TESTS_ZFP_CASES_H

#include "library.h"
#include "random.h"

/* A field, and the memory around it. */
typedef struct sample {
  zfp_field field;
  unsigned dims;
  uint8_t *memory;
  size_t bytes;
} sample;

/* Strided fields have their axes permuted, spread and reversed. */
sample sample_of_size(uint64_t *seed, unsigned dims, const size_t size[4], bool strided);
sample random_sample(uint64_t *seed, size_t scale);

/* The same layout in new memory with a fixed pattern. Free `memory` after either. */
sample blank_like(const sample *model);

void set_random_mode(uint64_t *seed, zfp_stream *stream, const sample *input);

zfp_stream *open_on(void *buffer, size_t size);
void close_both(zfp_stream *stream);

/* A full header and the field, from the start of the buffer. Both return the size, or 0. */
size_t write_message(zfp_stream *stream, const zfp_field *field);
size_t read_message(zfp_stream *stream, zfp_field field);

#endif
