/* A field for machines that have no data: waves whose amplitudes fall off as in turbulence. */
#ifndef BENCH_SYNTHETIC_H
#define BENCH_SYNTHETIC_H

#include <zest.h>

/* What is made of the waves. All but the first have no negative value. */
typedef enum texture {
  TEXTURE_WAVES,
  TEXTURE_SMOOTH,
  TEXTURE_ROUGH,  /* white noise */
  TEXTURE_SPARSE, /* the crests, among zeros */
  TEXTURE_MASKED, /* smooth, with the fill value for land */
  TEXTURE_CONSTANT,
  TEXTURE_PERIODIC, /* noise that repeats every two blocks */
  TEXTURES
} texture;

extern const char *const texture_names[TEXTURES];

/* The same number in a float and in a double. */
#define SYNTHETIC_FILL "0x1p66"

zest_field synthetic_field(void);

/* The field is periodic, so it repeats without seams. */
void synthesize(texture data, float *values);

#endif
