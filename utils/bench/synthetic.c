#include "bench/synthetic.h"

#include <math.h>
#include <stdlib.h>

enum { SIDE = 128, OCTAVES = 5, WAVES = 6 * OCTAVES };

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

void synthesize(float *values) {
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
