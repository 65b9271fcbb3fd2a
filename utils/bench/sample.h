/* The array that is timed: a raw file, converted, repeated and reshaped. */
#ifndef BENCH_SAMPLE_H
#define BENCH_SAMPLE_H

#include "bench/catalog.h"
#include "bench/memory.h"

/* Texts, since their bits depend on the type. */
typedef struct substitution {
  const char *from;
  const char *to;
} substitution;

/* Members that are 0 leave the file as it is. They apply in this order. */
typedef struct recipe {
  zest_type type;
  substitution swap;
  uint64_t bytes;   /* crop to whole blocks and repeat to about this size, */
  zest_field shape; /* or to exactly this shape */
  unsigned dims;    /* read the same memory with this many axes */
} recipe;

typedef struct sample {
  char *name;
  zest_field field;
  buffer values;
  uint64_t version; /* changes whenever the values do */
  zest_field made;  /* the field before its axes were merged or split */
  char *path;
  substitution swap;
} sample;

/* Starts from {0} or from an earlier sample, whose values are kept if they serve. */
void sample_make(sample *made, const raw_file *file, const recipe *steps);
void sample_release(sample *made);

/* Its name, shape, type and size. */
short_text sample_text(const sample *made);

#endif
