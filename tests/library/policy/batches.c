#include "round_trip.h"

#include <math.h>

/* The item at SHORT_ITEM has too small a buffer, which must not disturb the others. */
enum { ITEMS = 4, WHOLE_ITEM = 1, SHORT_ITEM = 2 };

typedef struct batch {
  zest_field fields[ITEMS];
  round_trip trips[ITEMS];
  placed inputs[ITEMS];
  placed buffers[ITEMS];
  placed outputs[ITEMS];
  zest_batch_item compressing[ITEMS];
  zest_batch_item decompressing[ITEMS];
} batch;

/* A corner of the values, which is all of them for the item at WHOLE_ITEM. */
static array cut_item(uint64_t *random, const array *values, bool same_shape, unsigned number) {
  zest_field box = values->field;
  for (unsigned axis = 0; !same_shape && axis < box.dims; axis++) {
    box.size[axis] -= number == WHOLE_ITEM ? 0 : random_below(random, box.size[axis]);
    box.stride[axis] = 0;
  }
  if (!same_shape) {
    choose_strides(random, &box);
  }
  return crop(values, (uint64_t[4]){0}, box);
}

static void prepare_item(sample *whole, bool same_shape, batch *all, unsigned number) {
  uint64_t *random = &whole->random;
  sample part = *whole;
  sample *given = &part;
  part.values = cut_item(random, &whole->values, same_shape, number);
  array *values = &part.values;
  all->fields[number] = values->field;
  array output = new_array(values->field);
  set_number(values, random_below(random, values->count), number);
  all->trips[number] = reference_trip(given);
  size_t size = all->trips[number].stream.size;
  size = number == SHORT_ITEM ? size - 1 : size + 16 * number;
  all->inputs[number] = place_array(random, values, DEVICE);
  all->buffers[number] = place_empty(random, size, number ? DEVICE : PINNED);
  all->outputs[number] = place_array(random, &output, DEVICE);
  uint8_t *buffer = all->buffers[number].bytes;
  all->compressing[number] =
      (zest_batch_item){all->inputs[number].bytes + values->first, buffer, size, 0};
  all->decompressing[number] =
      (zest_batch_item){all->outputs[number].bytes + values->first, buffer, size, 0};
  free_array(&output);
  free_array(values);
}

static void check_item(batch *all, unsigned number, const zest_result *compressed,
                       const zest_result *decompressed) {
  round_trip *trip = &all->trips[number];
  blob written = new_blob(all->buffers[number].size);
  blob decoded = new_blob(all->outputs[number].size);
  take_back(&all->inputs[number], NULL);
  take_back(&all->buffers[number], written.bytes);
  take_back(&all->outputs[number], decoded.bytes);
  zest_status due = number == SHORT_ITEM ? ZEST_ERROR_CAPACITY : ZEST_OK;
  CHECK_STATUS(compressed->status, due);
  CHECK_STATUS(decompressed->status, due);
  CHECK(compressed->size == trip->stream.size);
  if (due == ZEST_OK) {
    CHECK(compressed->warnings == trip->result.warnings);
    CHECK(decompressed->size == trip->stream.size);
    CHECK(same_blobs((blob){written.bytes, trip->stream.size}, trip->stream));
    CHECK(same_blobs(decoded, trip->decoded.memory));
  }
  free(written.bytes);
  free(decoded.bytes);
  free_trip(trip);
}

static void check_batch(sample *given, bool same_shape) {
  const zest_field *field = same_shape ? &given->values.field : NULL;
  given->settings.index = one_in(&given->random, 2);
  given->settings.magnitude = fmax(given->settings.magnitude, ITEMS); /* see prepare_item */
  use_sample(given);
  batch all;
  zest_result results[2 * ITEMS] = {0};
  for (unsigned number = 0; number < ITEMS; number++) {
    prepare_item(given, same_shape, &all, number);
  }
  uint64_t *random = &given->random;
  placed in = place(random, (blob){(uint8_t *)all.compressing, sizeof all.compressing}, 8, DEVICE);
  placed out =
      place(random, (blob){(uint8_t *)all.decompressing, sizeof all.decompressing}, 8, PINNED);
  placed reports = place(random, (blob){(uint8_t *)results, sizeof results}, 8, DEVICE);
  zest_result *compressed = (zest_result *)reports.bytes;
  zest_status known_at_once = on_gpu() ? ZEST_OK : ZEST_ERROR_CAPACITY;
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_DEVICE_MEMORY, 256 << 20));
  CHECK_OK(same_shape ? zest_stream_reserve(subject, field, ITEMS)
                      : zest_stream_reserve_shapes(subject, all.fields, ITEMS));
  CHECK_STATUS(zest_compress_batch(subject, field, (void *)in.bytes, ITEMS, compressed, NULL),
               known_at_once);
  CHECK_STATUS(zest_decompress_batch(subject, field, (void *)out.bytes, ITEMS, compressed,
                                     compressed + ITEMS, NULL),
               known_at_once);
  take_back(&reports, (uint8_t *)results);
  take_back(&in, NULL);
  take_back(&out, NULL);
  for (unsigned number = 0; number < ITEMS; number++) {
    check_item(&all, number, &results[number], &results[ITEMS + number]);
  }
}

static void check_one_shape(sample *given) { check_batch(given, true); }
static void check_many_shapes(sample *given) { check_batch(given, false); }

static void batches_equal_single_calls(void) {
  for_each_sample(150, WITH_EXTREMES, check_one_shape);
}

static void batches_of_different_shapes_equal_single_calls(void) {
  for_each_sample(200, WITH_EXTREMES, check_many_shapes);
  for_each_sample(8, WITH_EXTREMES | LARGE, check_many_shapes);
}

static void shapes_must_be_those_that_were_reserved(void) {
  static const float values[8];
  zest_field fields[2] = {zest_field_1d(ZEST_FLOAT, 8), zest_field_1d(ZEST_FLOAT, 5)};
  sample given = sample_of(fields[0], values, (settings){ZEST_MODE_ACCURACY, .number = 1});
  placed data = place_array(&given.random, &given.values, DEVICE);
  placed buffer = place_empty(&given.random, 128, DEVICE);
  zest_batch_item listed[2] = {{data.bytes, buffer.bytes, 64, 0},
                               {data.bytes, buffer.bytes + 64, 64, 0}};
  zest_result blank[2] = {0};
  placed list = place(&given.random, (blob){(uint8_t *)listed, sizeof listed}, 8, DEVICE);
  placed reports = place(&given.random, (blob){(uint8_t *)blank, sizeof blank}, 8, PINNED);
  const zest_batch_item *items = (void *)list.bytes;
  zest_result *results = (void *)reports.bytes;

  CHECK_OK(zest_stream_reserve_shapes(subject, fields, 2));
  CHECK_OK(zest_compress_batch(subject, NULL, items, 2, results, NULL));
  CHECK_REFUSED(zest_compress_batch(subject, NULL, items, 1, results, NULL), ZEST_ERROR_ARGUMENT,
                "which has 2");
  CHECK_OK(zest_stream_set_accuracy(subject, 4));
  if (on_gpu()) {
    CHECK_REFUSED(zest_compress_batch(subject, NULL, items, 2, results, NULL), ZEST_ERROR_ARGUMENT,
                  "zest_stream_reserve_shapes again");
  }
  CHECK_OK(zest_stream_reserve_shapes(subject, fields, 2));
  CHECK_OK(zest_compress_batch(subject, NULL, items, 2, results, NULL));

  fields[1] = zest_field_2d(ZEST_FLOAT, 2, 2);
  CHECK_REFUSED(zest_stream_reserve_shapes(subject, fields, 2), ZEST_ERROR_ARGUMENT, "Field 1");
  CHECK_REFUSED(zest_compress_batch(subject, NULL, items, 2, results, NULL), ZEST_ERROR_ARGUMENT,
                "which has 0");
  take_back(&reports, NULL);
  take_back(&list, NULL);
  take_back(&buffer, NULL);
  take_back(&data, NULL);
  free_array(&given.values);
}

/* The odd items hold `refused`, early or late. The last has too small a buffer as well. */
static void check_refused_items(zest_field field, settings chosen, double refused) {
  sample given = {field.type, chosen, new_array(field), "steps"};
  array *values = &given.values;
  for (uint64_t place = 0; place < values->count; place++) {
    set_number(values, place, (double)(place % 7));
  }
  use_sample(&given);
  placed inputs[ITEMS], buffers[ITEMS];
  zest_batch_item items[ITEMS];
  zest_result results[ITEMS] = {0};
  for (unsigned number = 0; number < ITEMS; number++) {
    size_t size = number == ITEMS - 1 ? 256 : zest_compress_bound(subject, &field);
    set_number(values, 0, number == ITEMS - 1 ? refused : 0);
    set_number(values, values->count - 1, number == 1 ? refused : 0);
    inputs[number] = place_array(&given.random, values, DEVICE);
    buffers[number] = place_empty(&given.random, size, DEVICE);
    items[number] = (zest_batch_item){inputs[number].bytes, buffers[number].bytes, size, 0};
  }
  placed list = place(&given.random, (blob){(uint8_t *)items, sizeof items}, 8, PINNED);
  placed reports = place(&given.random, (blob){(uint8_t *)results, sizeof results}, 8, DEVICE);
  CHECK_OK(zest_stream_reserve(subject, &field, ITEMS));
  CHECK_STATUS(zest_compress_batch(subject, &field, (void *)list.bytes, ITEMS,
                                   (zest_result *)reports.bytes, NULL),
               on_gpu() ? ZEST_OK : ZEST_ERROR_ARGUMENT);
  take_back(&reports, (uint8_t *)results);
  take_back(&list, NULL);
  for (unsigned number = 0; number < ITEMS; number++) {
    CHECK_STATUS(results[number].status, number % 2 ? ZEST_ERROR_ARGUMENT : ZEST_OK);
    CHECK(results[number].warnings == 0);
    take_back(&inputs[number], NULL);
    take_back(&buffers[number], NULL);
  }
  free_array(values);
}

static void the_fit_refuses_items_one_by_one(void) {
  settings chosen = {ZEST_MODE_ACCURACY, .number = 0.01, .fit = ZEST_FIT_FAST,
                     .has_magnitude = true, .magnitude = 6};
  check_refused_items(zest_field_3d(ZEST_FLOAT, 40, 30, 20), chosen, 100);
  check_refused_items(zest_field_4d(ZEST_DOUBLE, 12, 11, 10, 9), chosen, -1e300);
  chosen.non_negative = true;
  check_refused_items(zest_field_2d(ZEST_DOUBLE, 90, 80), chosen, -1);
}

/* The item is far smaller than the field that set the tolerance, so a scan would fit it otherwise.
 */
static void fitted_items_take_the_magnitude_of_a_relative_tolerance(void) {
  static const float wide[4] = {-900, 0, 5, 900}, narrow[4] = {1, 5, 7, 9};
  settings chosen = {ZEST_MODE_ACCURACY, .number = 1, .fit = ZEST_FIT_FAST};
  sample given = sample_of(zest_field_1d(ZEST_FLOAT, 4), narrow, chosen);
  const zest_field *field = &given.values.field;
  uint8_t due[64];
  zest_result result;
  CHECK_OK(zest_stream_set_relative_accuracy(subject, 1e-4, field, wide, NULL));
  CHECK_OK(zest_stream_set_relative_accuracy(reference, 1e-4, field, wide, NULL));
  CHECK_OK(zest_stream_set_magnitude(reference, 900));
  CHECK_OK(zest_compress(reference, field, narrow, due, sizeof due, &result));

  placed data = place_array(&given.random, &given.values, DEVICE);
  placed buffer = place_empty(&given.random, result.size, DEVICE);
  zest_batch_item item = {data.bytes, buffer.bytes, result.size, 0};
  placed items = place(&given.random, (blob){(uint8_t *)&item, sizeof item}, 8, DEVICE);
  placed results = place(&given.random, (blob){(uint8_t *)&result, sizeof result}, 8, DEVICE);
  blob written = new_blob(result.size);
  CHECK_OK(zest_stream_reserve(subject, field, 1));
  CHECK_OK(
      zest_compress_batch(subject, field, (void *)items.bytes, 1, (void *)results.bytes, NULL));
  take_back(&buffer, written.bytes);
  CHECK(same_blobs(written, (blob){due, result.size}));
  take_back(&results, NULL);
  take_back(&items, NULL);
  take_back(&data, NULL);
  free(written.bytes);
  free_array(&given.values);
}

const CU_TestInfo batch_tests[] = {TEST(fitted_items_take_the_magnitude_of_a_relative_tolerance),
                                   TEST(batches_equal_single_calls),
                                   TEST(batches_of_different_shapes_equal_single_calls),
                                   TEST(shapes_must_be_those_that_were_reserved),
                                   TEST(the_fit_refuses_items_one_by_one),
                                   CU_TEST_INFO_NULL};
