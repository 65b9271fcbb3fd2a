#include "sample.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { DEFAULT_MAXBITS = 16658, MIN_EXPONENT = -1074 };

static zest_field choose_field(uint64_t *random, unsigned traits) {
  zest_field field = {.size = {1, 1, 1, 1}};
  field.type = (uint32_t)random_between(random, one_in(random, 2) ? ZEST_INT32 : ZEST_FLOAT, 4);
  field.dims = (uint32_t)random_between(random, 1, 4);
  double values = exp2((double)random_between(random, 2, 15));
  if (traits & (SMALL | LARGE)) {
    values = traits & SMALL ? 60 : (double)random_between(random, 300000, 700000);
  }
  bool whole_blocks = !(traits & SMALL) && one_in(random, 4);
  for (unsigned axis = 0; axis < field.dims; axis++) {
    double size = pow(values, 1.0 / (field.dims - axis));
    size *= axis + 1 < field.dims ? exp2(1.5 * random_real(random)) : 1;
    field.size[axis] = (uint64_t)size + 1 + random_below(random, 2);
    field.size[axis] += whole_blocks ? -field.size[axis] % 4 : 0;
    values /= (double)field.size[axis];
  }
  choose_strides(random, &field);
  return field;
}

typedef enum pattern { SMOOTH, ROUGH, CONSTANT, PERIODIC, SPARSE, WIDE, WHOLE, BITS } pattern;

/* A value in [-1, 1]. */
static double shape_value(uint64_t *random, pattern kind, uint64_t place, const uint64_t at[4]) {
  double wave = (double)((3 * at[0] + 5 * at[1] + 7 * at[2] + 2 * at[3]) % 400) / 200 - 1;
  double smooth = 2.5 * wave * (1 - wave * wave);
  switch (kind) {
  case SMOOTH:
    return smooth + 1e-4 * random_real(random);
  case CONSTANT:
    return 0.7;
  case PERIODIC:
    return (double)(at[0] % 8) / 9 - 0.3;
  case SPARSE:
    return place / 97 % 4 == 0 && wave > 0 ? smooth : 0;
  case WIDE:
    return ldexp(random_real(random), -(int)(random_below(random, 8) + at[0] / 4 * 7 % 40));
  case WHOLE:
    return round(100 * smooth) / 128;
  default:
    return random_real(random);
  }
}

/* The exponent of the field's largest values. */
static int choose_scale(uint64_t *random, const array *values, unsigned traits) {
  bool narrow = values->value_bytes == 4;
  if (!is_floating(values->field.type)) {
    return (int)random_between(random, 3, narrow ? 30 : 62);
  }
  int top = narrow ? 127 : 1023;
  if (traits & WITH_EXTREMES && one_in(random, 8)) {
    return (int)random_between(random, -top - 20, -top + (narrow ? 40 : 70));
  }
  return one_in(random, 16) ? top : (int)random_between(random, -top / 3, top / 3);
}

static void fill_values(sample *made, int scale, unsigned traits) {
  static const char *const names[] = {"smooth", "rough", "constant",      "periodic",
                                      "sparse", "wide",  "whole numbers", "random bits"};
  array *values = &made->values;
  bool floating = is_floating(values->field.type);
  bool any_bits =
      traits & WITH_EXTREMES || !floating || made->settings.mode == ZEST_MODE_REVERSIBLE;
  pattern kind = one_in(&made->random, 4)
                     ? SMOOTH
                     : (pattern)random_between(&made->random, SMOOTH, any_bits ? BITS : WHOLE);
  /* zfp loses blocks that are smaller than this. */
  double least = traits & WITH_EXTREMES ? 0 : values->value_bytes == 4 ? 0x1p-96 : 0x1p-960;
  made->pattern = names[kind];
  for (uint64_t place = 0; place < values->count; place++) {
    uint64_t at[4];
    coordinates_of(&values->field, place, at);
    double number = ldexp(shape_value(&made->random, kind, place, at), scale);
    if (kind == BITS) {
      set_bits(values, place, random_bits(&made->random));
    } else {
      set_number(values, place, fabs(number) < least ? 0 : number);
    }
  }
}

static uint64_t choose_mark(sample *made) {
  bool narrow = made->values.value_bytes == 4;
  uint64_t infinity = narrow ? 0x7f800000 : 0x7ff0000000000000;
  if (made->settings.has_fill &&
      (!is_floating(made->values.field.type) || !one_in(&made->random, 4))) {
    return made->settings.fill;
  }
  uint64_t payload = one_in(&made->random, 2) ? random_bits(&made->random) : 0;
  return infinity | payload >> (narrow ? 32 : 0);
}

static void punch_holes(sample *made) {
  uint64_t *random = &made->random;
  uint64_t longest = (uint64_t)1 << random_below(random, 10);
  uint64_t farthest = (uint64_t)2 << random_below(random, 10);
  uint64_t mark = choose_mark(made);
  uint64_t place = random_below(random, farthest) % made->values.count;
  while (place < made->values.count) {
    mark = one_in(random, 4) ? choose_mark(made) : mark;
    for (uint64_t rest = 1 + random_below(random, longest); rest && place < made->values.count;
         rest--) {
      set_bits(&made->values, place++, mark);
    }
    place += random_below(random, farthest);
  }
}

static double choose_rate(uint64_t *random, const array *values) {
  double width = 8.0 * (double)values->value_bytes;
  double block = exp2(2.0 * values->field.dims);
  switch (random_below(random, 8)) {
  case 0:
    return (double)random_between(random, 1, 24) / block;
  case 1:
    return width + (double)random_between(random, 0, 24);
  case 2:
  case 3:
    return 0.25 + width * fabs(random_real(random));
  case 4:
    return (double)random_between(random, 1, (int64_t)width);
  default:
    return exp2((double)random_between(random, 0, 5));
  }
}

static zest_params choose_params(uint64_t *random, const array *values, int scale,
                                 unsigned traits) {
  bool floating = is_floating(values->field.type);
  bool narrow = values->value_bytes == 4;
  bool reversible = one_in(random, 5);
  uint64_t full = 8 * values->value_bytes << 2 * values->field.dims;
  uint32_t least = floating ? (narrow ? 9 : 12) : 0;
  least += reversible ? floating + (narrow ? 5 : 6) : !floating;
  zest_params params = {.maxprec = one_in(random, 2) ? 64 : 1 + (uint32_t)random_below(random, 64)};
  params.minexp = one_in(random, 2) ? MIN_EXPONENT : scale - (int)random_between(random, -4, 70);
  params.minexp = reversible || params.minexp < MIN_EXPONENT ? MIN_EXPONENT : params.minexp;
  params.minexp -= reversible ? (int32_t)random_between(random, 1, 3) : 0;
  params.maxbits = least + (uint32_t)random_below(random, one_in(random, 3) ? 12 : full);
  params.maxbits =
      one_in(random, 4) ? DEFAULT_MAXBITS + one_in(random, 3) * 20000U : params.maxbits;
  params.minbits = (uint32_t)random_below(random, one_in(random, 2) ? 2 : 1 + full / 2);
  if (values->count < 300 && one_in(random, 4)) {
    params.minbits = (uint32_t)random_between(random, 2000, one_in(random, 4) ? 100000 : 32768);
    params.maxbits = params.minbits + (uint32_t)random_below(random, 2);
  }
  params.minbits = params.minbits > params.maxbits ? params.maxbits : params.minbits;
  /* zfp does not pad a reversible block of zeros. */
  params.minbits = reversible && floating && !(traits & WITH_EXTREMES) ? 1 : params.minbits;
  return params;
}

static void choose_mode(sample *made, int scale, unsigned traits) {
  static const zest_mode modes[] = {ZEST_MODE_RATE,     ZEST_MODE_RATE,      ZEST_MODE_ACCURACY,
                                    ZEST_MODE_ACCURACY, ZEST_MODE_PRECISION, ZEST_MODE_REVERSIBLE,
                                    ZEST_MODE_EXPERT,   ZEST_MODE_EXPERT};
  uint64_t *random = &made->random;
  settings *chosen = &made->settings;
  int64_t width = 8 * (int64_t)made->values.value_bytes;
  chosen->mode = modes[random_below(random, sizeof modes / sizeof *modes)];
  if (chosen->mode == ZEST_MODE_RATE) {
    chosen->number = choose_rate(random, &made->values);
  } else if (chosen->mode == ZEST_MODE_PRECISION) {
    chosen->number = (double)random_between(random, 0, width + 2);
  } else if (chosen->mode == ZEST_MODE_ACCURACY) {
    int depth = (int)random_between(random, 0, one_in(random, 2) ? 14 : width + 2);
    double mantissa = 1.5 + random_real(random) / 2;
    chosen->number = one_in(random, 40) ? 0 : ldexp(mantissa, scale - depth);
  } else if (chosen->mode == ZEST_MODE_EXPERT) {
    chosen->params = choose_params(random, &made->values, scale, traits);
  }
}

static void choose_options(sample *made, unsigned traits) {
  uint64_t *random = &made->random;
  settings *chosen = &made->settings;
  chosen->no_header = one_in(random, 3) || chosen->params.minbits > 32768;
  chosen->threads = (unsigned)random_below(random, 5);
  chosen->chunk = one_in(random, 2) ? 0 : 1 + (unsigned)random_below(random, 70);
  chosen->little_device_memory = one_in(random, 4) != (bool)(traits & LARGE);
  if (traits & WITH_TRAILERS) {
    chosen->index = one_in(random, 2);
    uint64_t kind = random_below(random, 8);
    chosen->checksum = kind <= ZEST_CHECKSUM_PARALLEL ? (zest_checksum)kind : ZEST_CHECKSUM_OFF;
    chosen->keep_missing = one_in(random, 3);
    chosen->has_fill = chosen->keep_missing && one_in(random, 2);
    chosen->fill = one_in(random, 8) ? 0 : random_bits(random);
    chosen->fill >>= 64 - 8 * made->values.value_bytes;
  }
}

static void drop_signs(sample *made) {
  for (uint64_t place = 0; place < made->values.count; place++) {
    if (!is_missing(made, place) && number_at(&made->values, place) < 0) {
      set_number(&made->values, place, -number_at(&made->values, place));
    }
  }
}

/* The magnitude is always stated, since most calls need it. The thorough fit is slow. */
static void choose_fit(sample *made, unsigned traits) {
  uint64_t *random = &made->random;
  settings *chosen = &made->settings;
  bool has_bound = chosen->mode == ZEST_MODE_ACCURACY && is_floating(made->values.field.type);
  if (has_bound ? one_in(random, 3) : !one_in(random, 3)) {
    return;
  }
  chosen->fit = !(traits & LARGE) && one_in(random, 5) ? ZEST_FIT_THOROUGH : ZEST_FIT_FAST;
  chosen->non_negative = has_bound && one_in(random, 5);
  chosen->pointwise = has_bound && one_in(random, 4) ? exp2(-12 + 11.9 * random_real(random)) : 0;
  if (chosen->non_negative) {
    drop_signs(made);
  }
  if ((chosen->non_negative || chosen->pointwise > 0) && one_in(random, 3)) {
    chosen->fit = ZEST_FIT_OFF; /* either implies it */
  }
  int overstated = one_in(random, 4) ? (int)random_below(random, 12) : 0;
  chosen->has_magnitude = true;
  chosen->magnitude = fmin(ldexp(largest_magnitude(made), overstated), DBL_MAX);
}

sample make_sample(uint64_t seed, unsigned traits) {
  sample made = {.random = seed << 8 | traits};
  made.values = new_array(choose_field(&made.random, traits));
  int scale = choose_scale(&made.random, &made.values, traits);
  choose_mode(&made, scale, traits);
  choose_options(&made, traits);
  fill_values(&made, scale, traits);
  bool holes = made.settings.keep_missing ? !one_in(&made.random, 5)
                                          : traits & WITH_EXTREMES && one_in(&made.random, 8);
  if (holes) {
    punch_holes(&made);
  }
  if (traits & WITH_EXTREMES) {
    choose_fit(&made, traits);
  }
  return made;
}

void describe_sample(const sample *given, char *text, size_t capacity) {
  static const char *const types[] = {"", "int32", "int64", "float", "double"};
  static const char *const modes[] = {"", "expert", "rate", "precision", "accuracy", "reversible"};
  const zest_field *field = &given->values.field;
  const settings *chosen = &given->settings;
  const zest_params *params = &chosen->params;
  snprintf(text, capacity,
           "%uD %s %" PRIu64 "x%" PRIu64 "x%" PRIu64 "x%" PRIu64 ", strides %" PRId64 " %" PRId64
           " %" PRId64 " %" PRId64 ", %s; %s %.17g (%u %u %u %d), header %d, index %d, checksum "
           "%d, keep missing %d, fill %d (%" PRIx64
           "), threads %u, chunk %u, 1 MiB of device %d, fit %d, pointwise %.17g, non-negative %d, "
           "magnitude %.17g",
           field->dims, types[field->type], field->size[0], field->size[1], field->size[2],
           field->size[3], field->stride[0], field->stride[1], field->stride[2], field->stride[3],
           given->pattern, modes[chosen->mode], chosen->number, params->minbits, params->maxbits,
           params->maxprec, params->minexp, !chosen->no_header, chosen->index, chosen->checksum,
           chosen->keep_missing, chosen->has_fill, chosen->fill, chosen->threads, chosen->chunk,
           chosen->little_device_memory, chosen->fit, chosen->pointwise, chosen->non_negative,
           chosen->has_magnitude ? chosen->magnitude : -1);
}

static zest_status set_mode(zest_stream *stream, const settings *chosen) {
  switch (chosen->mode) {
  case ZEST_MODE_RATE:
    return zest_stream_set_rate(stream, chosen->number);
  case ZEST_MODE_PRECISION:
    return zest_stream_set_precision(stream, (unsigned)chosen->number);
  case ZEST_MODE_ACCURACY:
    return zest_stream_set_accuracy(stream, chosen->number);
  case ZEST_MODE_EXPERT:
    return zest_stream_set_params(stream, &chosen->params);
  default:
    return zest_stream_set_reversible(stream);
  }
}

static bool configure_fit(zest_stream *stream, const settings *chosen) {
  return !zest_stream_set_option(stream, ZEST_OPTION_FIT, chosen->fit) &&
         !zest_stream_set_option(stream, ZEST_OPTION_NON_NEGATIVE, chosen->non_negative) &&
         !zest_stream_set_pointwise(stream, chosen->pointwise) &&
         !zest_stream_set_magnitude(stream, chosen->has_magnitude ? chosen->magnitude : -1);
}

bool configure(zest_stream *stream, const settings *chosen, zest_type type) {
  int64_t device_memory = chosen->little_device_memory ? 1 << 20 : 256 << 20;
  return !set_mode(stream, chosen) && configure_fit(stream, chosen) &&
         !zest_stream_set_fill(stream, type, chosen->has_fill ? &chosen->fill : NULL) &&
         !zest_stream_set_option(stream, ZEST_OPTION_HEADER, !chosen->no_header) &&
         !zest_stream_set_option(stream, ZEST_OPTION_INDEX, chosen->index) &&
         !zest_stream_set_option(stream, ZEST_OPTION_CHECKSUM, chosen->checksum) &&
         !zest_stream_set_option(stream, ZEST_OPTION_KEEP_MISSING, chosen->keep_missing) &&
         !zest_stream_set_option(stream, ZEST_OPTION_EXPECT_TRAILER, 0) &&
         !zest_stream_set_option(stream, ZEST_OPTION_THREADS, chosen->threads) &&
         !zest_stream_set_option(stream, ZEST_OPTION_CHUNK, chosen->chunk) &&
         !zest_stream_set_option(stream, ZEST_OPTION_DEVICE_MEMORY, device_memory);
}

bool is_missing(const sample *given, uint64_t place) {
  return !isfinite(number_at(&given->values, place)) ||
         (given->settings.has_fill && bits_at(&given->values, place) == given->settings.fill);
}

double largest_magnitude(const sample *given) {
  double largest = 0;
  for (uint64_t place = 0; place < given->values.count; place++) {
    largest =
        is_missing(given, place) ? largest : fmax(largest, fabs(number_at(&given->values, place)));
  }
  return largest;
}

bool fits_to_bound(const sample *given) {
  const settings *chosen = &given->settings;
  return chosen->mode == ZEST_MODE_ACCURACY && is_floating(given->values.field.type) &&
         (chosen->fit || chosen->non_negative || chosen->pointwise > 0);
}

void admit_values(sample *given) {
  settings *chosen = &given->settings;
  if (chosen->has_magnitude) {
    chosen->magnitude = fmax(chosen->magnitude, largest_magnitude(given));
  }
  for (uint64_t place = 0; place < given->values.count && chosen->non_negative; place++) {
    chosen->non_negative = is_missing(given, place) || number_at(&given->values, place) >= 0;
  }
}
