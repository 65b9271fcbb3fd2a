#include "bench/synthetic.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 128, OCTAVES = 5, WAVES = 6 * OCTAVES };

const char *const texture_names[] = {"synthetic", "smooth",   "rough",   "sparse",
                                     "masked",    "constant", "periodic"};

typedef struct wave {
  unsigned step[3]; /* of the phase along each axis, in 1/SIDE of a turn */
  unsigned phase;
  float amplitude;
} wave;

zest_field synthetic_field(void) { return zest_field_3d(ZEST_FLOAT, SIDE, SIDE, SIDE); }

static wave random_wave(unsigned octave, unsigned short seed[3]) {
  long reach = 1L << octave;
  wave made = {.phase = (unsigned)nrand48(seed), .amplitude = powf((float)reach, -5.0F / 3)};
  for (unsigned axis = 0; axis < 3; axis++) {
    made.step[axis] = (unsigned)(nrand48(seed) % (2 * reach + 1) - reach);
  }
  return made;
}

static void add_up_waves(float *values) {
  unsigned short seed[3] = {1, 2, 3};
  wave waves[WAVES];
  float sines[SIDE];
  for (unsigned at = 0; at < WAVES; at++) {
    waves[at] = random_wave(at % OCTAVES, seed);
  }
  for (unsigned at = 0; at < SIDE; at++) {
    sines[at] = (float)sin(2 * M_PI * at / SIDE);
  }
#pragma omp parallel for schedule(static)
  for (unsigned at = 0; at < SIDE * SIDE * SIDE; at++) {
    unsigned x = at % SIDE;
    unsigned y = at / SIDE % SIDE;
    unsigned z = at / SIDE / SIDE;
    float sum = 0;
    for (const wave *one = waves; one < waves + WAVES; one++) {
      unsigned phase = one->phase + x * one->step[0] + y * one->step[1] + z * one->step[2];
      sum += one->amplitude * sines[phase % SIDE];
    }
    values[at] = sum;
  }
}

/* From 0 to 1. */
static float noise(uint64_t place) {
  for (unsigned round = 0; round < 3; round++) {
    place = (place + 1) * 0x9e3779b97f4a7c15U;
    place ^= place >> 32;
  }
  return (float)(place >> 40) * 0x1p-24F;
}

static float textured(texture data, float height, unsigned at, float fill) {
  /* No trough is as deep as the sea. */
  const float sea = 9, coast = 1, crest = 2.5F;
  switch (data) {
  case TEXTURE_SMOOTH:
    return sea + height;
  case TEXTURE_ROUGH:
    return sea * noise(at);
  case TEXTURE_SPARSE:
    return height > crest ? height - crest : 0;
  case TEXTURE_MASKED:
    return height > coast ? fill : sea + height;
  case TEXTURE_CONSTANT:
    return sea;
  case TEXTURE_PERIODIC:
    return sea * noise(at & (7 + 3 * SIDE + 3 * SIDE * SIDE));
  default:
    return height;
  }
}

void synthesize(texture data, float *values) {
  float fill = strtof(SYNTHETIC_FILL, NULL);
  add_up_waves(values);
#pragma omp parallel for schedule(static)
  for (unsigned at = 0; at < SIDE * SIDE * SIDE; at++) {
    values[at] = textured(data, values[at], at, fill);
  }
}
