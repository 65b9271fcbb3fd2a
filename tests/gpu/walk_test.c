/* Streams with no index that are long enough for several tiles of the walk's segments, and that
 * lead its guesses astray. */
#include "walk_test.h"

#include <math.h>

#include "calls.h"

typedef enum texture { ROUGH, SMOOTH, ZEROS, CONSTANT, ONE_BLOCK, SHORT_PERIOD, TEXTURES } texture;

static double value_of(texture kind, const uint64_t at[4], uint64_t *random) {
  uint64_t period = kind == ONE_BLOCK ? 4 : kind == SHORT_PERIOD ? 12 : UINT64_MAX;
  double phase = 0;
  for (unsigned axis = 0; axis < 4; axis++) {
    phase += (double)(at[axis] % period * (axis + 1));
  }
  double wave = kind == SMOOTH ? 3 + sin(phase / 50) : sin(phase * phase);
  return kind == ZEROS ? 0 : kind == CONSTANT ? 2.7 : kind == ROUGH ? random_real(random) : wave;
}

static zest_field field_of_blocks(zest_type type, unsigned dims, uint64_t blocks) {
  zest_field field = {.type = type, .dims = dims, .size = {4, 4, 4, 4}};
  field.size[dims - 1] = 4 * blocks;
  return field;
}

/* The field is a column of blocks, in stretches of each texture that `kinds` lists. */
static array make_stretches(zest_field field, const texture *kinds, unsigned count,
                            uint64_t *random) {
  array values = new_array(field);
  double scale = is_floating(field.type) ? 1 : 1 << 27;
  for (uint64_t place = 0; place < values.count; place++) {
    uint64_t at[4];
    coordinates_of(&values.field, place, at);
    /* An odd first block keeps a constant stream from being recognised by its start. */
    texture kind = place ? kinds[place * count / values.count] : ROUGH;
    set_number(&values, place, scale * value_of(kind, at, random));
  }
  return values;
}

static settings variable_rate(uint64_t *random, unsigned dims) {
  uint32_t values = 1U << 2 * dims;
  const settings modes[] = {
      {.mode = ZEST_MODE_PRECISION, .number = 16},
      {.mode = ZEST_MODE_ACCURACY, .number = 1e-3},
      {.mode = ZEST_MODE_REVERSIBLE},
      {.mode = ZEST_MODE_EXPERT, .params = {3 * values + 1, 9 * values + 3, 20, -1074}},
      {.mode = ZEST_MODE_EXPERT, .params = {1, 7 * values, 64, -12}}};
  settings chosen = modes[random_below(random, sizeof modes / sizeof *modes)];
  chosen.no_header = true;
  chosen.little_device_memory = one_in(random, 4);
  return chosen;
}

/* Keeps only the seeded case's type, dimensions and random numbers. */
static void make_long(sample *given) {
  static const uint64_t blocks[] = {40000, 10000, 4500, 500};
  uint64_t *random = &given->random;
  zest_field field = given->values.field;
  texture kinds[3];
  unsigned count = 1 + random_below(random, 3);
  for (unsigned i = 0; i < count; i++) {
    kinds[i] = (texture)random_below(random, TEXTURES);
  }
  free_array(&given->values);
  given->values = make_stretches(field_of_blocks(field.type, field.dims, blocks[field.dims - 1]),
                                 kinds, count, random);
  given->settings = variable_rate(random, field.dims);
  use_sample(given);
}

static void check_stretches(sample *given) {
  make_long(given);
  round_trip trip = reference_trip(given);
  check_decoding(given, &trip, trip.stream, trip.stream.size);
  free_trip(&trip);
}

static void periodic_stretches_are_walked_exactly(void) {
  for_each_sample(200, SMALL, check_stretches);
}

static void check_same_verdict(sample *given, blob stream) {
  array due = new_array(given->values.field);
  array decoded;
  zest_result expected;
  zest_decompress(reference, &due.field, array_data(&due), stream.bytes, stream.size, &expected);
  zest_result result = subject_decompress(given, stream, &decoded);
  if (CHECK_STATUS(result.status, expected.status) && expected.status == ZEST_OK) {
    CHECK(result.bits == expected.bits && result.size == expected.size);
    CHECK(same_blobs(decoded.memory, due.memory));
  }
  free_array(&due);
  free_array(&decoded);
}

/* Uneven noise makes long searches or long runs of empty blocks, and a repeated one false cycles.
 */
static void make_noise(blob noise, uint64_t *random) {
  uint64_t kind = random_below(random, 4);
  size_t period = one_in(random, 3) ? 1 + random_below(random, 300) : noise.size;
  for (size_t i = 0; i < noise.size; i++) {
    uint64_t bits = random_bits(random);
    uint64_t rare = bits & bits >> 8 & bits >> 16;
    uint64_t fresh = kind == 0 ? rare : kind == 1 ? ~rare : bits;
    noise.bytes[i] = i < period ? (uint8_t)fresh : noise.bytes[i - period];
  }
}

/* Noise replaces a part of the stream, and more follows it unless it is cut short. */
static void check_noise(sample *given) {
  make_long(given);
  uint64_t *random = &given->random;
  round_trip trip = reference_trip(given);
  size_t size = trip.stream.size;
  blob noisy = new_blob(3 * size);
  size_t first = random_below(random, size);
  size_t end = first + random_below(random, 2) * random_below(random, size);
  make_noise(noisy, random);
  for (size_t i = 0; i < size; i++) {
    noisy.bytes[i] = i < first || i >= end ? trip.stream.bytes[i] : noisy.bytes[i];
  }
  noisy.size = one_in(random, 4) ? 1 + random_below(random, size) : noisy.size;
  check_same_verdict(given, noisy);
  free(noisy.bytes);
  free_trip(&trip);
}

static void noise_gets_the_serial_verdict(void) { for_each_sample(100, SMALL, check_noise); }

/* Only some of the fields need tracing, and their streams differ in length. */
static void each_field_of_a_batch_is_walked_by_itself(void) {
  enum { FIELDS = TEXTURES };
  zest_field field = field_of_blocks(ZEST_FLOAT, 2, 9000);
  uint64_t random = 1;
  round_trip trips[FIELDS];
  placed streams[FIELDS];
  placed outputs[FIELDS];
  zest_batch_item items[FIELDS];
  for (texture kind = 0; kind < TEXTURES; kind++) {
    array values = make_stretches(field, &kind, 1, &random);
    sample given = sample_of(field, array_data(&values),
                             (settings){.mode = ZEST_MODE_PRECISION, .number = 28});
    trips[kind] = reference_trip(&given);
    streams[kind] = place(&random, trips[kind].stream, 1, DEVICE);
    outputs[kind] = place_array(&random, &values, DEVICE);
    items[kind] =
        (zest_batch_item){outputs[kind].bytes, streams[kind].bytes, streams[kind].size, 0};
    free_array(&given.values);
    free_array(&values);
  }
  zest_result results[FIELDS] = {{0}};
  placed list = place(&random, (blob){(uint8_t *)items, sizeof items}, 8, DEVICE);
  placed report = place(&random, (blob){(uint8_t *)results, sizeof results}, 8, DEVICE);
  CHECK_OK(zest_stream_reserve(subject, &field, FIELDS));
  CHECK_OK(zest_decompress_batch(subject, &field, (zest_batch_item *)list.bytes, FIELDS, NULL,
                                 (zest_result *)report.bytes, NULL));
  take_back(&report, (uint8_t *)results);
  take_back(&list, NULL);
  for (unsigned i = 0; i < FIELDS; i++) {
    blob decoded = new_blob(outputs[i].size);
    take_back(&outputs[i], decoded.bytes);
    take_back(&streams[i], NULL);
    CHECK_STATUS(results[i].status, ZEST_OK);
    CHECK(results[i].bits == trips[i].result.bits && same_blobs(decoded, trips[i].decoded.memory));
    free(decoded.bytes);
    free_trip(&trips[i]);
  }
}

const CU_TestInfo walk_tests[] = {
    TEST(periodic_stretches_are_walked_exactly), TEST(noise_gets_the_serial_verdict),
    TEST(each_field_of_a_batch_is_walked_by_itself), CU_TEST_INFO_NULL};
