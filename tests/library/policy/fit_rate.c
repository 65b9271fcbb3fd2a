/* The fit at a fixed rate, against the plain encoder. */
#include "round_trip.h"

#include <math.h>
#include <stdio.h>

/* Long doubles hold the square of any error, where the processor has them. */
typedef struct errors {
  long double squares;
  long double largest;
} errors;

static uint64_t block_of(const zest_field *field, uint64_t place) {
  uint64_t at[4], block = 0;
  coordinates_of(field, place, at);
  for (unsigned axis = 4; axis-- > 0;) {
    block = block * ((field->size[axis] + 3) / 4) + at[axis] / 4;
  }
  return block;
}

/* Those of each block, among its valid values. The caller frees them. */
static errors *errors_of(const sample *given, const array *decoded) {
  errors *found = calloc(decoded->count, sizeof *found);
  for (uint64_t place = 0; place < decoded->count; place++) {
    if (!is_missing(given, place)) {
      errors *own = found + block_of(&given->values.field, place);
      long double error =
          fabsl((long double)number_at(&given->values, place) - number_at(decoded, place));
      own->squares += error * error;
      own->largest = fmaxl(own->largest, error);
    }
  }
  return found;
}

static round_trip trip_with(sample *given, zest_fit_effort fit) {
  given->settings.fit = fit;
  use_sample(given);
  return subject_trip(given);
}

/* Returns the gain in decibels. */
static double check_against_plain(sample *given) {
  round_trip plain = trip_with(given, ZEST_FIT_OFF), thorough = trip_with(given, ZEST_FIT_THOROUGH);
  round_trip fast = trip_with(given, ZEST_FIT_FAST);
  check_round_trip(given);
  CHECK(fast.stream.size == plain.stream.size && fast.result.bits == plain.result.bits);
  CHECK(same_blobs(fast.stream, thorough.stream));
  CHECK(is_floating(given->values.field.type) || same_blobs(fast.stream, plain.stream));
  errors *before = errors_of(given, &plain.decoded), *after = errors_of(given, &fast.decoded);
  long double plain_squares = 0, fitted_squares = 0;
  bool no_worse = true;
  for (uint64_t block = 0; block < given->values.count; block++) {
    /* The encoder compares largest errors after rounding them to the field's type. */
    no_worse &= after[block].squares <= before[block].squares &&
                after[block].largest <= before[block].largest * (1 + 0x1p-23);
    plain_squares += before[block].squares;
    fitted_squares += after[block].squares;
  }
  CHECK(no_worse);
  free(before);
  free(after);
  free_trip(&plain);
  free_trip(&thorough);
  free_trip(&fast);
  return (double)(10 * log10l(plain_squares / fitted_squares));
}

static void check_any_rate(sample *given) {
  settings *chosen = &given->settings;
  double most = (one_in(&given->random, 3) ? 9 : 2) * (double)given->values.value_bytes;
  chosen->mode = ZEST_MODE_RATE;
  chosen->number = 0.25 + most * fabs(random_real(&given->random));
  chosen->non_negative = false;
  chosen->pointwise = 0;
  check_against_plain(given);
}

static void fit_at_a_rate_makes_no_block_worse(void) { for_each_sample(300, ANY, check_any_rate); }

/* Enough blocks for the emulated GPU's widest groups, and a last tile that is not full. */
static void fit_at_a_rate_serves_a_ragged_cube(void) {
  enum { SIDE = 42, COUNT = SIDE * SIDE * SIDE };
  float *values = malloc(COUNT * sizeof *values);
  for (unsigned place = 0; place < COUNT; place++) {
    values[place] = sinf((float)place / 7) + cosf((float)place / 1000);
  }
  sample given = sample_of(zest_field_3d(ZEST_FLOAT, SIDE, SIDE, SIDE), values,
                           (settings){.mode = ZEST_MODE_RATE, .number = 8.3});
  CHECK(check_against_plain(&given) >= 1);
  free_array(&given.values);
  free(values);
}

static void check_gain(sample *given) {
  const float fill = 9.96921e36F;
  if (given->settings.mode != ZEST_MODE_RATE) {
    return;
  }
  given->settings.keep_missing = given->settings.has_fill = strstr(given->pattern, "_fill_");
  memcpy(&given->settings.fill, &fill, sizeof fill);
  printf("\n    %s gains", given->pattern);
  for (unsigned rate = 8; rate <= 16; rate += 8) {
    given->settings.number = rate;
    double gain = check_against_plain(given);
    printf(" %.2f dB at rate %u ", gain, rate);
    CHECK(gain >= 1);
  }
}

static void fit_at_a_rate_gains_on_real_fields(void) { for_each_real_field(check_gain); }

const CU_TestInfo fit_rate_tests[] = {TEST(fit_at_a_rate_makes_no_block_worse),
                                      TEST(fit_at_a_rate_serves_a_ragged_cube),
                                      TEST(fit_at_a_rate_gains_on_real_fields), CU_TEST_INFO_NULL};
