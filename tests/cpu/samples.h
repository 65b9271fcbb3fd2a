/* Seeded random codings and fields, with the stream that the plain form makes of each. */
#ifndef ZEST_TESTS_CPU_SAMPLES_H
#define ZEST_TESTS_CPU_SAMPLES_H

#include "backend/backend.h"

/* Memory that ends at a page which cannot be touched, and holds UNTOUCHED at first. */
typedef struct guarded {
  uint8_t *bytes;
  size_t size;
} guarded;

enum { UNTOUCHED = 0xa5 };

guarded guarded_allocate(size_t size);
guarded guarded_copy(const void *bytes, size_t size);
void guarded_free(guarded memory);

typedef struct array {
  zest_view view;
  guarded memory;
} array;

/* Contiguous, or with gaps, reversed axes or axes in another order. */
array random_array(uint64_t *random, const zest_coding *coding, const uint64_t size[4]);

/* The same layout in fresh memory. */
array array_like(const array *model);

typedef enum texture {
  TEXTURE_SMOOTH,
  TEXTURE_NOISE,
  TEXTURE_SPARSE,
  TEXTURE_CONSTANT,
  TEXTURE_PERIODIC,
  TEXTURE_PATTERNS,
  TEXTURE_EXTREME,
  TEXTURE_UNEVEN, /* each coefficient of each line of four has a magnitude of its own */
  TEXTURES
} texture;

typedef struct sample {
  uint64_t random;
  zest_coding coding;
  array field;
  uint64_t blocks;
  guarded stream;   /* up to the last block's byte */
  uint64_t *starts; /* of each block, then the end */
  uint32_t warnings;
} sample;

/* `values` is the rough size of the field; 1 gives one whole contiguous block. */
sample random_sample(uint64_t seed, uint64_t values);
sample textured_sample(uint64_t seed, uint64_t values, texture kind);
sample fitted_sample(uint64_t seed, uint64_t values); /* as some of the others are */
void free_sample(sample *made);

zest_source sample_source(const sample *made);

/* Decodes the whole stream over the field that it was made from. */
zest_decode_job sample_decode_job(const sample *made);

/* An index with entries of a random span. The caller frees its bytes. */
zest_index sample_index(sample *made);

/* The lengths of units, with the first block `phase` blocks into its own. The caller frees them. */
uint32_t *sample_unit_lengths(const sample *made, unsigned phase, size_t *count);

#endif
