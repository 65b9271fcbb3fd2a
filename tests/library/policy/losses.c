/* Seeded fields on the verge of each loss that the encoder looks for. check_round_trip works out
 * from the decoded values which warnings are due. */
#include "round_trip.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

static unsigned searched, warned;

static bool is_lossy(const sample *given) {
  const settings *chosen = &given->settings;
  return chosen->mode != ZEST_MODE_REVERSIBLE &&
         (chosen->mode != ZEST_MODE_EXPERT || chosen->params.minexp >= -1074);
}

static void try_for(sample *given, uint32_t warning) {
  use_sample(given);
  check_round_trip(given);
  round_trip trip = reference_trip(given);
  searched++;
  warned += (trip.result.warnings & warning) != 0;
  free_trip(&trip);
}

/* The cases must fall on both sides. */
static void search(unsigned count, unsigned traits, void (*test)(sample *)) {
  searched = warned = 0;
  for_each_sample(count, traits, test);
  printf("%u of %u fields warned ", warned, searched);
  CHECK(searched < 50 || (warned && warned < searched));
}

static void approach_overflow(sample *given) {
  array *values = &given->values;
  uint64_t *random = &given->random;
  if (!is_floating(values->field.type) || !is_lossy(given)) {
    return;
  }
  double largest = values->value_bytes == 4 ? FLT_MAX : DBL_MAX;
  double top = largest * (1 - ldexp(fabs(random_real(random)), -(int)random_below(random, 12)));
  top = one_in(random, 4) ? largest / 2 : top;
  if (given->settings.mode == ZEST_MODE_ACCURACY) {
    given->settings.number = ldexp(largest, -(int)random_below(random, 16));
  }
  uint64_t first = random_below(random, values->count);
  for (uint64_t more = 1 + random_below(random, 8); more--;) {
    uint64_t place = (first + random_below(random, 8)) % values->count;
    set_number(values, place, one_in(random, 2) ? top : -top);
  }
  try_for(given, ZEST_WARNING_OVERFLOW);
}

static void overflow_warns_exactly(void) {
  search(2000, SMALL | ANY, approach_overflow);
  search(300, ANY, approach_overflow);
}

/* The fill is what some value decodes to, or the next pattern. Of several values, the one that has
 * moved furthest is the hardest to foresee. */
static void approach_fill(sample *given) {
  uint64_t *random = &given->random;
  if (!is_lossy(given)) {
    return;
  }
  given->settings.has_fill = false;
  use_sample(given);
  round_trip trip = reference_trip(given);
  double furthest = -1;
  for (uint64_t tries = one_in(random, 2) ? 1 : 50; tries--;) {
    uint64_t place = random_below(random, trip.decoded.count);
    double moved = fabs(number_at(&trip.decoded, place) - number_at(&given->values, place));
    if (moved > furthest) {
      furthest = moved;
      given->settings.fill = bits_at(&trip.decoded, place) ^ one_in(random, 4);
    }
  }
  free_trip(&trip);
  given->settings.keep_missing = given->settings.has_fill = true;
  if (one_in(random, 3)) {
    set_bits(&given->values, random_below(random, given->values.count), given->settings.fill);
  }
  try_for(given, ZEST_WARNING_DECODES_AS_FILL);
}

static void decoding_as_the_fill_warns_exactly(void) {
  search(3000, SMALL | WITH_EXTREMES, approach_fill);
  search(500, WITH_EXTREMES, approach_fill);
}

/* Small integers or zeros, of which one may be just large enough to be kept. */
static void approach_wiping(sample *given) {
  array *values = &given->values;
  uint64_t *random = &given->random;
  settings *chosen = &given->settings;
  if (is_floating(values->field.type)) {
    return;
  }
  int width = 8 * (int)values->value_bytes, planes = (int)random_between(random, 3, width - 8);
  const settings modes[] = {
      {.mode = ZEST_MODE_PRECISION, .number = planes},
      {.mode = ZEST_MODE_RATE, .number = ldexp(planes, -2 * (int)values->field.dims)},
      {.mode = ZEST_MODE_EXPERT, .params = {1, planes, 64, -1074}},
      {.mode = ZEST_MODE_EXPERT, .params = {90, 200, planes, -1074}}};
  const settings *mode = &modes[random_below(random, 4)];
  chosen->mode = mode->mode;
  chosen->number = mode->number;
  chosen->params = mode->params;
  uint64_t spacing = one_in(random, 2) ? 1 : 1 + random_below(random, 2 * values->count);
  for (uint64_t place = 0; place < values->count; place++) {
    set_number(values, place, one_in(random, spacing) ? 30 * random_real(random) : 0);
  }
  if (one_in(random, 2)) {
    int exponent = width - planes + (int)random_between(random, -3, 6);
    set_number(values, random_below(random, values->count),
               ldexp(random_real(random), exponent < width - 2 ? exponent : width - 2));
  }
  try_for(given, ZEST_WARNING_SMALL_INTEGERS);
}

static void wiped_integers_warn_exactly(void) {
  search(1000, ANY, approach_wiping);
  search(20, LARGE | WITH_TRAILERS, approach_wiping);
}

/* A GPU judges each field of a batch with no help from the host. */
static void each_field_of_a_batch_has_its_own_verdict(void) {
  enum { FIELDS = 5, VALUES = 40000 };
  static const uint32_t due[FIELDS] = {0, ZEST_WARNING_SMALL_INTEGERS, 0, 0,
                                       ZEST_WARNING_SMALL_INTEGERS};
  static int32_t values[FIELDS][VALUES];
  for (unsigned place = 0; place < VALUES; place++) {
    values[0][place] = values[1][place] = values[2][place] = (int32_t)(place % 400);
  }
  values[0][0] = values[2][VALUES - 1] = 1 << 28;
  values[4][VALUES / 2] = 100;
  zest_field field = zest_field_1d(ZEST_INT32, VALUES);
  const settings modes[] = {{.mode = ZEST_MODE_PRECISION, .number = 16},
                            {.mode = ZEST_MODE_RATE, .number = 4}};
  for (unsigned mode = 0; mode < 2; mode++) {
    sample given = sample_of(field, values, modes[mode]);
    size_t bound = zest_compress_bound(subject, &field);
    placed data = place(&given.random, (blob){(uint8_t *)values, sizeof values}, 4, DEVICE);
    placed buffers = place_empty(&given.random, FIELDS * bound, DEVICE);
    zest_batch_item items[FIELDS];
    zest_result results[FIELDS] = {0};
    for (unsigned number = 0; number < FIELDS; number++) {
      items[number] = (zest_batch_item){data.bytes + number * sizeof *values,
                                        buffers.bytes + number * bound, bound, 0};
    }
    placed list = place(&given.random, (blob){(uint8_t *)items, sizeof items}, 8, DEVICE);
    placed reports =
        place(&given.random, (blob){(uint8_t *)results, sizeof results}, 8, mode ? DEVICE : PINNED);
    CHECK_OK(zest_stream_reserve(subject, &field, FIELDS));
    CHECK_OK(zest_compress_batch(subject, &field, (void *)list.bytes, FIELDS,
                                 (zest_result *)reports.bytes, NULL));
    take_back(&reports, (uint8_t *)results);
    for (unsigned number = 0; number < FIELDS; number++) {
      CHECK(results[number].status == ZEST_OK && results[number].warnings == due[number]);
    }
    take_back(&list, NULL);
    take_back(&buffers, NULL);
    take_back(&data, NULL);
    free_array(&given.values);
  }
}

const CU_TestInfo loss_tests[] = {
    TEST(overflow_warns_exactly), TEST(decoding_as_the_fill_warns_exactly),
    TEST(wiped_integers_warn_exactly), TEST(each_field_of_a_batch_has_its_own_verdict),
    CU_TEST_INFO_NULL};
