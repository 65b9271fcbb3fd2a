#include "hard_bounds.h"

#include <float.h>
#include <math.h>

typedef enum style { NOISE, EXTREMES, NEAR_TOP, SPIKES, SLOPE, SHOWERS, LEVELS, STYLES } style;

/* A value in [-1, 1]. `detail` is the size of the tolerance, at which blocks change their level. */
static double styled_value(uint64_t *random, style kind, uint64_t place, double detail) {
  double noise = random_real(random);
  switch (kind) {
  case EXTREMES:
    return copysign(1 - detail * fabs(random_real(random)), noise);
  case NEAR_TOP:
    return 1 - 8 * detail * fabs(noise);
  case SPIKES:
    return one_in(random, 40) ? noise : 2 * detail * noise;
  case SLOPE:
    return sin((double)place / 9) * 0.9 + detail * noise;
  case SHOWERS:
    return place / 5 % 3 ? 0 : pow(noise, 15);
  case LEVELS:
    return ldexp(copysign(1 - detail * fabs(noise), noise), -(int)(place / 4 % 13));
  default:
    return noise;
  }
}

static int choose_scale(uint64_t *random, int top, int width) {
  switch (random_below(random, 4)) {
  case 0:
    return top - (int)random_below(random, 8);
  case 1:
    return (int)random_between(random, -top - width * 3 / 4, -top + 2 * width);
  default:
    return (int)random_between(random, -top, top);
  }
}

bool use_hard_bound(sample *given) {
  uint64_t *random = &given->random;
  array *values = &given->values;
  if (!is_floating(values->field.type)) {
    return false;
  }
  int width = 8 * (int)values->value_bytes;
  int scale = choose_scale(random, width == 32 ? 128 : 1024, width);
  int depth = (int)random_between(random, -2, one_in(random, 2) ? 10 : width + 2);
  const double mantissas[] = {1, 2 - 0x1p-30, 1.5 + random_real(random) / 2};
  double tolerance = ldexp(mantissas[random_below(random, 3)], scale - depth);
  given->settings =
      (settings){.mode = ZEST_MODE_ACCURACY,
                 .number = one_in(random, 50) ? 0 : fmin(tolerance, DBL_MAX),
                 .fit = !on_gpu() && one_in(random, 10) ? ZEST_FIT_THOROUGH : ZEST_FIT_FAST,
                 .non_negative = one_in(random, 5),
                 .pointwise = one_in(random, 4) ? exp2(-14 + 13.99 * random_real(random)) : 0};
  style kind = (style)random_below(random, STYLES);
  double most = width == 32 ? FLT_MAX : DBL_MAX, detail = fmin(ldexp(1, -depth), 1);
  for (uint64_t place = 0; place < values->count; place++) {
    double number = fmax(-1, fmin(styled_value(random, kind, place, detail), 1));
    number = copysign(fmin(ldexp(fabs(number), scale), most), number);
    set_number(values, place, given->settings.non_negative ? fabs(number) : number);
  }
  use_sample(given);
  note("; style %d at 2^%d", kind, scale);
  return true;
}

void use_plain_tolerance(sample *given) {
  given->settings = (settings){.mode = ZEST_MODE_ACCURACY, .number = given->settings.number};
  use_sample(given);
}
