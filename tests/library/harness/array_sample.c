#include "array_sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

void use_array_sample(const array_sample *given) {
  const zest_array *shape = &given->values.shape;
  const settings *chosen = &given->settings;
  start_case();
  note("type %u, separate 0x%x, sizes and strides", shape->type, shape->separate);
  for (unsigned axis = 0; axis < shape->dims; axis++) {
    note(" %" PRIu64 ":%" PRId64, shape->size[axis], shape->stride[axis]);
  }
  note("; mode %d %.17g, header %d, index %d, keep missing %d, fill %d (%" PRIx64
       "), fit %d, pointwise %g",
       chosen->mode, chosen->number, !chosen->no_header, chosen->index, chosen->keep_missing,
       chosen->has_fill, chosen->fill, chosen->fit, chosen->pointwise);
  CHECK(configure(subject, chosen, given->values.real_type));
  CHECK(configure(reference, chosen, given->values.real_type));
}

static zest_array choose_shape(uint64_t *random, uint64_t values) {
  zest_array shape = {(uint32_t)random_between(random, ZEST_INT32, ZEST_COMPLEX_DOUBLE),
                      (uint32_t)random_below(random, one_in(random, 2) ? 4 : ZEST_MAX_AXES + 1),
                      .layout = (uint32_t)random_below(random, 4)};
  for (unsigned axis = 0; axis < shape.dims; axis++) {
    double even_share = pow((double)values, 1.0 / (shape.dims - axis));
    shape.size[axis] = one_in(random, 6)
                           ? 1 + random_below(random, 3)
                           : (uint64_t)(even_share * (1 + random_real(random) / 2) + 0.7);
    shape.size[axis] += !shape.size[axis];
    values = values / shape.size[axis] + !(values / shape.size[axis]);
    shape.separate |= (uint32_t)one_in(random, 3) << axis;
  }
  if (shape.dims && one_in(random, 40)) {
    shape.size[random_below(random, shape.dims)] = 0;
  }
  choose_any_strides(random, &shape);
  return shape;
}

/* Two or three axes to code, with separate ones before them, after them or both. */
static zest_array choose_grid(uint64_t *random, uint64_t values) {
  static const uint32_t types[] = {ZEST_FLOAT16, ZEST_FLOAT16,       ZEST_BFLOAT16, ZEST_FLOAT,
                                   ZEST_DOUBLE,  ZEST_COMPLEX_FLOAT, ZEST_INT32};
  zest_array shape = {.type = types[random_below(random, sizeof types / sizeof *types)]};
  unsigned before = (unsigned)random_below(random, 3);
  unsigned coded = (unsigned)random_between(random, 2, 3);
  bool whole_blocks = one_in(random, 2);
  shape.dims = before + coded + (uint32_t)random_below(random, 2);
  for (unsigned axis = 0; axis < shape.dims; axis++) {
    bool separate = axis < before || axis >= before + coded;
    uint64_t size =
        2 + random_below(random, separate ? 2 : (uint64_t)pow((double)values, 1.0 / coded));
    shape.size[axis] = whole_blocks && !separate ? (size + 3) / 4 * 4 : size;
    shape.separate |= (uint32_t)separate << axis;
  }
  choose_any_strides(random, &shape);
  return shape;
}

static bool has_tolerance(uint32_t type) {
  return type != ZEST_INT32 && type != ZEST_INT64 && type != ZEST_UINT64;
}

/* Waves with noise, now and then at an end of the type's range. Returns their amplitude. */
static long double fill_with_waves(array_sample *made) {
  uint64_t *random = &made->random;
  any_array *values = &made->values;
  uint32_t type = values->real_type;
  long double greatest = greatest_of_type(type) / (type <= ZEST_DOUBLE ? 8 : 1);
  long double amplitude =
      one_in(random, 4) ? greatest : fminl(greatest, exp2(6 + 8 * random_real(random)));
  amplitude = is_integer_type(type) ? fmaxl(amplitude, 4) : amplitude;
  double noise = exp2(-10 * fabs(random_real(random)));
  double pace = 0.3 * random_real(random);
  for (uint64_t place = 0; place < values->count; place++) {
    double wave = sin(pace * (double)place) + noise * random_real(random);
    set_any_bits(values, place, bits_of_number(type, amplitude * wave));
  }
  return amplitude;
}

static void add_missing_values(array_sample *made) {
  uint64_t *random = &made->random;
  any_array *values = &made->values;
  uint32_t type = values->real_type;
  const long double fills[] = {0, -1, -99, least_of_type(type), greatest_of_type(type)};
  made->settings.has_fill = is_integer_type(type) || one_in(random, 2);
  made->settings.fill = bits_of_number(type, fills[random_below(random, 5)]);
  uint64_t infinity = bits_of_number(type, INFINITY) + 1;
  uint64_t start = one_in(random, 2) ? 0 : values->count * 3 / 4;
  for (uint64_t place = start; place < values->count; place += 1 + random_below(random, 40)) {
    uint64_t nonfinite = (infinity + random_below(random, 3)) | (uint64_t)one_in(random, 2)
                                                                    << (8 * values->real_bytes - 1);
    bool fills_here = made->settings.has_fill && (is_integer_type(type) || one_in(random, 2));
    set_any_bits(values, place, fills_here ? made->settings.fill : nonfinite);
  }
}

bool is_missing_at(const array_sample *given, uint64_t place) {
  uint64_t bits = any_bits(&given->values, place);
  return !isfinite(number_of_bits(given->values.real_type, bits)) ||
         (given->settings.has_fill && bits == given->settings.fill);
}

typedef zest_array shape_chooser(uint64_t *random, uint64_t values);

static array_sample make_array_sample(uint64_t seed, shape_chooser *choose, uint64_t values) {
  array_sample made = {.random = seed};
  uint64_t *random = &made.random;
  settings *chosen = &made.settings;
  made.values = new_any_array(choose(random, 1 + random_below(random, values)));
  long double amplitude = fill_with_waves(&made);
  *chosen = (settings){(zest_mode)random_between(random, ZEST_MODE_RATE, ZEST_MODE_REVERSIBLE),
                       .threads = (unsigned)random_below(random, 4),
                       .chunk = (unsigned)random_below(random, 9),
                       .no_header = one_in(random, 6),
                       .index = one_in(random, 2),
                       .keep_missing = one_in(random, 3),
                       .little_device_memory = one_in(random, 2),
                       .checksum = (zest_checksum)random_below(random, 3),
                       .fit = (zest_fit_effort)one_in(random, 2)};
  chosen->number = (double)random_between(random, 4, 30);
  if (chosen->keep_missing) {
    add_missing_values(&made);
  }
  if (has_tolerance(made.values.real_type) &&
      (chosen->mode == ZEST_MODE_ACCURACY || one_in(random, 3))) {
    chosen->mode = ZEST_MODE_ACCURACY;
    chosen->number = (double)amplitude * exp2(-3 - 10 * fabs(random_real(random)));
    chosen->pointwise = one_in(random, 8) ? 0.01 : 0;
  }
  chosen->has_magnitude = true;
  for (uint64_t place = 0; place < made.values.count; place++) {
    double number = (double)number_of_bits(made.values.real_type, any_bits(&made.values, place));
    chosen->magnitude = fmax(chosen->magnitude, is_missing_at(&made, place) ? 0 : fabs(number));
  }
  return made;
}

static void for_each_shape(shape_chooser *choose, memory_kind memory, unsigned count,
                           uint64_t values, void (*test)(array_sample *)) {
  for (seeds left = choose_seeds(count); next_seed(&left);) {
    array_sample given = make_array_sample(left.seed, choose, values);
    given.memory = memory;
    use_array_sample(&given);
    note("; ZEST_TEST_SEED=%" PRIu64, left.seed);
    test(&given);
    free(given.values.memory.bytes);
  }
}

void for_each_array_sample(unsigned count, uint64_t values, void (*test)(array_sample *)) {
  for_each_shape(choose_shape, ANY_MEMORY, count, values, test);
}

void for_each_grid_sample(unsigned count, uint64_t values, void (*test)(array_sample *)) {
  for_each_shape(choose_grid, DEVICE, count, values, test);
}

static memory_kind memory_for(const array_sample *given, const zest_stream *stream) {
  return stream == reference ? PAGEABLE : given->memory;
}

zest_result decode_array(array_sample *given, zest_stream *stream, blob bytes,
                         const uint64_t *origin, any_array *box) {
  zest_result result;
  placed buffer = place(&given->random, bytes, 1, memory_for(given, stream));
  placed data = place(&given->random, box->memory, box->real_bytes, memory_for(given, stream));
  zest_status status = zest_decompress_array(stream, &box->shape, origin, data.bytes + box->first,
                                             buffer.bytes, bytes.size, &result);
  CHECK(status == result.status);
  take_back(&data, box->memory.bytes);
  take_back(&buffer, NULL);
  return result;
}

array_trip trip_of_array(array_sample *given, zest_stream *stream) {
  const any_array *values = &given->values;
  array_trip trip = {new_blob(zest_array_bound(stream, &values->shape)),
                     .decoded = new_any_array(values->shape)};
  placed data =
      place(&given->random, values->memory, values->real_bytes, memory_for(given, stream));
  placed buffer = place_empty(&given->random, trip.stream.size, memory_for(given, stream));
  CHECK_OK(zest_compress_array(stream, &values->shape, data.bytes + values->first, buffer.bytes,
                               buffer.size, &trip.result));
  take_back(&buffer, trip.stream.bytes);
  take_back(&data, NULL);
  trip.stream.size = trip.result.status ? 0 : trip.result.size;
  zest_result read = decode_array(given, stream, trip.stream, NULL, &trip.decoded);
  CHECK_OK(read.status);
  CHECK(read.size == trip.result.size && read.bits == trip.result.bits && !read.warnings);
  return trip;
}

void free_array_trip(array_trip *trip) {
  free(trip->stream.bytes);
  free(trip->decoded.memory.bytes);
}

static bool keeps_promises_at(const array_sample *given, const array_trip *trip, uint64_t place) {
  const settings *chosen = &given->settings;
  uint32_t type = given->values.real_type;
  uint32_t warnings = trip->result.warnings;
  uint64_t bits = any_bits(&given->values, place);
  uint64_t back = any_bits(&trip->decoded, place);
  if (chosen->mode == ZEST_MODE_REVERSIBLE || is_missing_at(given, place)) {
    return back == bits;
  }
  long double number = number_of_bits(type, bits);
  long double error = fabsl(number_of_bits(type, back) - number);
  bool bounded = chosen->mode == ZEST_MODE_ACCURACY && has_tolerance(type);
  return (isfinite(error) || warnings & ZEST_WARNING_OVERFLOW) &&
         (!chosen->has_fill || back != chosen->fill || warnings & ZEST_WARNING_DECODES_AS_FILL) &&
         (!bounded || error <= chosen->number + chosen->pointwise * fabsl(number));
}

void check_array_promises(const array_sample *given, const array_trip *trip) {
  uint32_t type = given->values.real_type;
  for (uint64_t place = 0; place < given->values.count; place++) {
    if (!keeps_promises_at(given, trip, place)) {
      note("; %.12Lg came back as %.12Lg", number_of_bits(type, any_bits(&given->values, place)),
           number_of_bits(type, any_bits(&trip->decoded, place)));
      CHECK(keeps_promises_at(given, trip, place));
      break;
    }
  }
  uint32_t never =
      ZEST_WARNING_OVERFLOW | ZEST_WARNING_DECODES_AS_FILL | ZEST_WARNING_INTEGER_RANGE;
  CHECK(type <= ZEST_DOUBLE || !(trip->result.warnings & never));
}
