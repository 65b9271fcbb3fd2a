/* Arrays of every type and shape: whole, in slabs and in regions. */
#include "array_sample.h"
#include "memory_file.h"

#include <math.h>

static void check_whole(array_sample *given) {
  const zest_array *shape = &given->values.shape;
  /* With a header, the call finds it. */
  given->settings.has_magnitude = given->settings.no_header || one_in(&given->random, 2);
  CHECK(configure(subject, &given->settings, given->values.real_type));
  CHECK(configure(reference, &given->settings, given->values.real_type));
  array_trip due = trip_of_array(given, reference);
  array_trip trip = trip_of_array(given, subject);
  CHECK(same_blobs(trip.stream, due.stream) && trip.result.warnings == due.result.warnings);
  CHECK(same_blobs(trip.decoded.memory, due.decoded.memory));
  check_array_promises(given, &trip);

  any_array gaps = new_any_array(*shape);
  copy_box(&trip.decoded, (uint64_t[ZEST_MAX_AXES]){0}, &gaps, false);
  CHECK(same_blobs(gaps.memory, trip.decoded.memory));
  free(gaps.memory.bytes);

  zest_result result;
  placed tight =
      place_empty(&given->random, random_below(&given->random, due.stream.size), ANY_MEMORY);
  CHECK_STATUS(zest_compress_array(subject, shape, any_data(&given->values), tight.bytes,
                                   tight.size, &result),
               ZEST_ERROR_CAPACITY);
  CHECK(result.size == due.stream.size);
  take_back(&tight, NULL);

  zest_array stored;
  zest_header header;
  if (!given->settings.no_header &&
      CHECK_OK(
          zest_read_array_header(subject, due.stream.bytes, due.stream.size, &stored, &header))) {
    CHECK(stored.type == shape->type && stored.dims == shape->dims &&
          header.min_size <= due.stream.size);
    CHECK(!memcmp(stored.size, shape->size, sizeof *shape->size * shape->dims));
    CHECK(due.stream.bytes[1] == 'f' || stored.layout == shape->layout);
    CHECK((stored.separate & shape->separate) == shape->separate);
  }
  free_array_trip(&due);
  free_array_trip(&trip);
}

static void arrays_keep_their_promises(void) {
  for_each_array_sample(1000, 2000, check_whole);
  for_each_array_sample(12, 400000, check_whole);
}

/* Keeping missing values changes the way only if there are some. */
static void check_grid(array_sample *given) {
  given->settings.keep_missing |= one_in(&given->random, 3);
  check_whole(given);
}

static void grids_in_device_memory_keep_them_too(void) {
  for_each_grid_sample(on_gpu() ? 1000 : 100, 3000, check_grid);
  for_each_grid_sample(on_gpu() ? 20 : 3, 200000, check_grid);
}

/* At a low rate their carriers overflow. */
static void the_largest_bfloat16_values_raise_no_warning(void) {
  for (unsigned dims = 1; dims <= 3; dims++) {
    array_sample given = {dims,
                          {.mode = ZEST_MODE_RATE, .number = 4},
                          new_any_array((zest_array){ZEST_BFLOAT16, dims, .size = {64, 8, 4}}),
                          DEVICE};
    for (uint64_t place = 0; place < given.values.count; place++) {
      set_any_bits(&given.values, place, 0x7f7f | random_below(&given.random, 2) << 15);
    }
    use_array_sample(&given);
    check_whole(&given);
    free(given.values.memory.bytes);
  }
}

static void check_region(array_sample *given) {
  given->settings.no_header = false;
  use_array_sample(given);
  array_trip whole = trip_of_array(given, reference);
  zest_array shape = given->values.shape;
  uint64_t origin[ZEST_MAX_AXES] = {0};
  for (unsigned axis = 0; axis < shape.dims; axis++) {
    if (shape.size[axis] && !one_in(&given->random, 3)) {
      origin[axis] = random_below(&given->random, shape.size[axis]);
      shape.size[axis] = 1 + random_below(&given->random, shape.size[axis] - origin[axis]);
    }
  }
  shape.separate = 0;
  choose_any_strides(&given->random, &shape);
  any_array due = new_any_array(shape);
  any_array box = new_any_array(shape);
  copy_box(&whole.decoded, origin, &due, false);
  CHECK_OK(decode_array(given, subject, whole.stream, origin, &box).status);
  CHECK(same_blobs(box.memory, due.memory));
  free(due.memory.bytes);
  free(box.memory.bytes);
  free_array_trip(&whole);
}

static void regions_of_arrays_are_their_boxes(void) {
  for_each_array_sample(600, 4000, check_region);
  for_each_array_sample(20, 400000, check_region);
}

/* The next slab by the rule in zest.h, cut along `axis`. Moves `origin` past it, and returns false
 * after the last. */
static bool take_slab(uint64_t *random, const zest_array *whole, unsigned axis, uint64_t *origin,
                      zest_array *slab) {
  *slab = *whole;
  for (unsigned slower = axis; slower < whole->dims; slower++) {
    uint64_t wanted =
        slower > axis ? 1 : (whole->separate >> axis & 1 ? 1 : 4) * (1 + random_below(random, 3));
    uint64_t left = whole->size[slower] - origin[slower];
    slab->size[slower] = wanted < left ? wanted : left;
  }
  choose_any_strides(random, slab);
  for (; axis < whole->dims; origin[axis++] = 0) {
    origin[axis] += slab->size[axis];
    if (origin[axis] < whole->size[axis]) {
      return true;
    }
  }
  return false;
}

/* Passes `values` to the writer, or takes them from the reader. */
static void pass_slabs(array_sample *given, zest_writer *writer, zest_reader *reader,
                       any_array *decoded) {
  zest_array whole = given->values.shape;
  CHECK_OK(zest_array_params(subject, &whole, NULL));
  unsigned axis = whole.dims - (whole.dims > 0);
  while (axis && whole.separate >> axis & 1 && !one_in(&given->random, 3)) {
    axis--;
  }
  uint64_t next[ZEST_MAX_AXES] = {0};
  for (bool more = given->values.count; more;) {
    uint64_t origin[ZEST_MAX_AXES];
    zest_array shape;
    memcpy(origin, next, sizeof origin);
    more = take_slab(&given->random, &whole, axis, next, &shape);
    any_array slab = new_any_array(shape);
    copy_box(&given->values, origin, &slab, false);
    memory_kind kind = one_in(&given->random, 2) ? DEVICE : PAGEABLE;
    placed in = place(&given->random, slab.memory, slab.real_bytes, kind);
    memset(slab.memory.bytes, UNTOUCHED, slab.memory.size);
    placed out = place(&given->random, slab.memory, slab.real_bytes, kind);
    more &= CHECK_OK(writer ? zest_writer_next_array(writer, &shape, in.bytes + slab.first,
                                                     out.bytes + slab.first)
                            : zest_reader_next_array(reader, &shape, NULL, out.bytes + slab.first));
    take_back(&in, NULL);
    take_back(&out, slab.memory.bytes);
    copy_box(decoded, origin, &slab, true);
    free(slab.memory.bytes);
  }
}

static uint64_t count_missing(const array_sample *given) {
  uint64_t count = 0;
  for (uint64_t place = 0; place < given->values.count; place++) {
    count += is_missing_at(given, place);
  }
  return count;
}

static void check_slabs(array_sample *given) {
  array_trip due = trip_of_array(given, reference);
  any_array decoded = new_any_array(given->values.shape);
  memory_file file = {0};
  zest_io io = io_for_writing(&file);
  zest_writer *writer;
  zest_summary summary;
  CHECK_OK(zest_writer_open_array(subject, &io, &given->values.shape, &writer));
  pass_slabs(given, writer, NULL, &decoded);
  CHECK_OK(zest_writer_close(writer, &summary));
  CHECK(same_blobs((blob){file.bytes, file.size}, due.stream) &&
        summary.warnings == due.result.warnings);
  CHECK(same_blobs(decoded.memory, due.decoded.memory));
  uint64_t missing = given->settings.mode == ZEST_MODE_REVERSIBLE ? 0 : count_missing(given);
  CHECK(summary.trailer.missing_values == missing);

  memset(decoded.memory.bytes, UNTOUCHED, decoded.memory.size);
  memory_file source = {file.bytes, file.size,
                        .is_pipe = !given->settings.keep_missing && one_in(&given->random, 2)};
  io = io_for_reading(&source);
  zest_array stored = given->values.shape;
  zest_reader *reader;
  if (CHECK_OK(zest_reader_open_array(subject, &io, &stored, &reader))) {
    pass_slabs(given, NULL, reader, &decoded);
    CHECK_OK(zest_reader_close(reader, &summary));
    CHECK(same_blobs(decoded.memory, due.decoded.memory) && summary.size == file.size);
    CHECK(summary.trailer.missing_values == missing);
  }
  free(file.bytes);
  free(decoded.memory.bytes);
  free_array_trip(&due);
}

static void slabs_of_arrays_give_the_bytes_of_one_call(void) {
  for_each_array_sample(500, on_gpu() ? 200 : 1500, check_slabs);
}

static void check_wiping(uint32_t type, unsigned precision, uint64_t largest, bool wiped) {
  array_sample given = {largest,
                        {.mode = ZEST_MODE_PRECISION, .number = precision},
                        .values = new_any_array((zest_array){type, 2, .size = {24, 17}})};
  for (uint64_t place = 0; place < given.values.count; place++) {
    set_any_bits(&given.values, place,
                 place < 100 ? largest : random_below(&given.random, largest + 1));
  }
  use_array_sample(&given);
  array_trip trip = trip_of_array(&given, subject);
  uint64_t any = 0;
  for (uint64_t place = 0; place < given.values.count; place++) {
    any |= any_bits(&trip.decoded, place);
  }
  CHECK(wiped == (largest && !any));
  CHECK(trip.result.warnings == (wiped ? ZEST_WARNING_SMALL_INTEGERS : 0));
  free_array_trip(&trip);
  check_slabs(&given);
  free(given.values.memory.bytes);
}

static void small_integers_warn_if_they_are_wiped(void) {
  check_wiping(ZEST_INT16, 8, 110, true);
  check_wiping(ZEST_UINT16, 8, 170, true);
  check_wiping(ZEST_UINT16, 8, 600, false);
  check_wiping(ZEST_UINT16, 8, 0, false);
  check_wiping(ZEST_UINT16, 20, 1, false);
  check_wiping(ZEST_UINT8, 4, 10, true);
  check_wiping(ZEST_UINT8, 4, 100, false);
  check_wiping(ZEST_UINT32, 16, 1000, true);
}

static void check_copy(array_sample *given) {
  given->settings.index = false;
  given->settings.checksum = ZEST_CHECKSUM_OFF;
  use_array_sample(given);
  array_trip bare = trip_of_array(given, reference);
  given->settings.index = true;
  given->settings.checksum = ZEST_CHECKSUM_PARALLEL;
  use_array_sample(given);
  array_trip due = trip_of_array(given, reference);
  memory_file source = {bare.stream.bytes, .size = bare.stream.size};
  memory_file copy = {0};
  zest_io from = io_for_reading(&source);
  zest_io to = io_for_writing(&copy);
  zest_array stored = given->values.shape;
  zest_reader *reader;
  CHECK_OK(zest_reader_open_array(subject, &from, &stored, &reader));
  CHECK_OK(zest_reader_copy(reader, &to, NULL));
  CHECK_OK(zest_reader_close(reader, NULL));
  CHECK(same_blobs((blob){copy.bytes, copy.size}, due.stream));
  free(copy.bytes);
  free_array_trip(&bare);
  free_array_trip(&due);
}

static void a_copy_gives_an_array_its_index(void) { for_each_array_sample(100, 1500, check_copy); }

static void check_range(array_sample *given) {
  any_array *values = &given->values;
  zest_field field = {values->shape.type, .dims = values->shape.dims};
  if (!values->count || field.dims < 1 || field.dims > 4) {
    return;
  }
  memcpy(field.size, values->shape.size, sizeof field.size);
  memcpy(field.stride, values->shape.stride, sizeof field.stride);
  zest_range due = {INFINITY, .max = -INFINITY};
  for (uint64_t place = 0; place < values->count; place++) {
    double number = (double)number_of_bits(values->real_type, any_bits(values, place));
    bool missing = is_missing_at(given, place);
    due = (zest_range){missing ? due.min : fmin(due.min, number),
                       missing ? due.max : fmax(due.max, number), .missing = due.missing + missing};
  }
  due = due.missing < values->count ? due : (zest_range){.missing = due.missing};
  zest_range range;
  double tolerance;
  placed data = place(&given->random, values->memory, values->real_bytes, ANY_MEMORY);
  CHECK_OK(zest_field_range(subject, &field, data.bytes + values->first, &range));
  CHECK(range.min == due.min && range.max == due.max && range.missing == due.missing);
  CHECK_OK(zest_stream_set_relative_accuracy(subject, 0x1p-8, &field, data.bytes + values->first,
                                             &tolerance));
  CHECK(tolerance == 0x1p-8 * (due.max - due.min));
  take_back(&data, NULL);
}

static void fields_of_any_type_have_a_range(void) {
  for_each_array_sample(300, 2000, check_range);
  for_each_array_sample(12, 400000, check_range);
}

const CU_TestInfo array_tests[] = {TEST(arrays_keep_their_promises),
                                   TEST(the_largest_bfloat16_values_raise_no_warning),
                                   TEST(grids_in_device_memory_keep_them_too),
                                   TEST(regions_of_arrays_are_their_boxes),
                                   TEST(slabs_of_arrays_give_the_bytes_of_one_call),
                                   TEST(small_integers_warn_if_they_are_wiped),
                                   TEST(a_copy_gives_an_array_its_index),
                                   TEST(fields_of_any_type_have_a_range),
                                   CU_TEST_INFO_NULL};
