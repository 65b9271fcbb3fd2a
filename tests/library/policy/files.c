/* The reader and the writer, against the calls on whole fields. */
#include "round_trip.h"
#include "slabs.h"

#include <math.h>

static void set_both(zest_option option, int64_t value) {
  CHECK_OK(zest_stream_set_option(subject, option, value));
  CHECK_OK(zest_stream_set_option(reference, option, value));
}

static blob contents(const memory_file *file) { return (blob){file->bytes, file->size}; }

static void check_writer(sample *given) {
  round_trip trip = reference_trip(given);
  array decoded = new_array(given->values.field);
  bool decodes = one_in(&given->random, 2);
  memory_file file = {0};
  zest_io io = io_for_writing(&file);
  zest_summary summary;
  if (CHECK_OK(write_slabs(subject, given, &io, decodes ? &decoded : NULL, &summary))) {
    CHECK(same_blobs(contents(&file), trip.stream));
    CHECK(!decodes || same_blobs(decoded.memory, trip.decoded.memory));
    CHECK(summary.size == trip.stream.size && summary.warnings == trip.result.warnings);
    CHECK(summary.trailer.stream_bits == (has_trailer(&trip) ? trip.result.bits : 0));
  }
  free(file.bytes);
  free_array(&decoded);
  free_trip(&trip);
}

static void a_writer_gives_the_bytes_of_one_call(void) {
  for_each_sample(400, ANY, check_writer);
  for_each_sample(2, ANY | LARGE, check_writer);
}

/* It may have had to promise a trailer that turned out to be empty. */
static void check_writer_to_pipe(sample *given) {
  enum { MOST_ADDED_BYTES = 8 + 64 };
  round_trip trip = reference_trip(given);
  memory_file file = {.is_pipe = true};
  zest_io io = io_for_writing(&file);
  zest_summary summary;
  if (CHECK_OK(write_slabs(subject, given, &io, NULL, &summary))) {
    bool may_promise = !has_trailer(&trip) && zest_stream_option(subject, ZEST_OPTION_KEEP_MISSING);
    CHECK(may_promise ? file.size <= trip.stream.size + MOST_ADDED_BYTES
                      : same_blobs(contents(&file), trip.stream));
    trip.result.bits = summary.trailer.stream_bits ? summary.trailer.stream_bits : trip.result.bits;
    check_decoding(given, &trip, contents(&file), file.size);
  }
  free(file.bytes);
  free_trip(&trip);
}

static void a_writer_to_a_pipe_never_goes_back(void) {
  for_each_sample(200, ANY, check_writer_to_pipe);
}

/* Megabytes, so that the blocks are moved in several steps. */
static void a_missing_value_in_the_last_slab_lengthens_the_header(void) {
  sample given = {7,
                  {ZEST_MODE_PRECISION, .number = 30, .keep_missing = true},
                  new_array(zest_field_3d(ZEST_FLOAT, 64, 64, 260)),
                  "noise"};
  for (uint64_t place = 0; place < given.values.count; place++) {
    set_number(&given.values, place, (double)random_below(&given.random, 1 << 20));
  }
  set_number(&given.values, given.values.count - 1, NAN);
  use_sample(&given);
  check_writer(&given);
  free_array(&given.values);
}

static void check_reader(sample *given) {
  round_trip trip = reference_trip(given);
  array decoded = new_array(given->values.field);
  size_t junk = one_in(&given->random, 2) ? 0 : 1 + random_below(&given->random, 100);
  blob whole = new_blob(trip.stream.size + junk);
  memcpy(whole.bytes, trip.stream.bytes, trip.stream.size);
  memory_file file = {whole.bytes, whole.size, .is_pipe = one_in(&given->random, 2),
                      .most_at_once = one_in(&given->random, 4) ? 1001 : 0};
  zest_io io = io_for_reading(&file);
  zest_summary summary;
  zest_status status = read_slabs(subject, &given->random, &io, &decoded, &summary);
  if (file.is_pipe && status == ZEST_ERROR_UNSUPPORTED) {
    CHECK(summary.trailer.missing_values && strstr(zest_stream_error(subject), "not a pipe"));
  } else if (CHECK_OK(status)) {
    CHECK(same_blobs(decoded.memory, trip.decoded.memory));
    CHECK(summary.size == trip.stream.size && summary.left_over == junk);
    CHECK(summary.warnings == (junk && !has_trailer(&trip) ? ZEST_WARNING_LEFT_OVER : 0));
    CHECK(summary.trailer.has_checksum == given->settings.checksum);
  }
  free(whole.bytes);
  free_array(&decoded);
  free_trip(&trip);
}

static void a_reader_gives_the_values_of_one_call(void) {
  for_each_sample(600, ANY, check_reader);
  for_each_sample(3, ANY | LARGE, check_reader);
}

static void check_regions(sample *given) {
  round_trip trip = reference_trip(given);
  memory_file file = {trip.stream.bytes, trip.stream.size, .is_pipe = false};
  zest_io io = io_for_reading(&file);
  zest_field field = given->values.field;
  zest_reader *reader = NULL;
  CHECK_OK(zest_reader_open(subject, &io, &field, &reader));
  for (unsigned count = 0; count < 3 && reader; count++) {
    zest_region region = {.box = {.type = field.type, .dims = field.dims, .size = {1, 1, 1, 1}}};
    for (unsigned axis = 0; axis < field.dims; axis++) {
      region.origin[axis] = random_below(&given->random, field.size[axis]);
      region.box.size[axis] += random_below(&given->random, field.size[axis] - region.origin[axis]);
    }
    choose_strides(&given->random, &region.box);
    array due = crop(&trip.decoded, region.origin, region.box);
    array box = new_array(region.box);
    placed to = place_array(&given->random, &box, ANY_MEMORY);
    CHECK_OK(zest_reader_region(reader, &region, to.bytes + box.first));
    take_back(&to, box.memory.bytes);
    CHECK(same_blobs(box.memory, due.memory));
    free_array(&due);
    free_array(&box);
  }
  CHECK_OK(zest_reader_close(reader, NULL));
  free_trip(&trip);
}

static void a_reader_gives_any_region(void) {
  for_each_sample(150, ANY, check_regions);
  for_each_sample(2, ANY | LARGE, check_regions);
}

/* A short header forgets a larger maxbits, a minbits of 0, or that no limit at all was fitted. */
static bool header_may_forget(const sample *given) {
  enum { MOST_IN_SHORT_HEADER = 16658 };
  zest_params params = given->settings.params;
  if (fits_to_bound(given)) {
    return given->values.field.type == ZEST_DOUBLE && given->settings.number < 0x1p-1073;
  }
  return params.maxbits > MOST_IN_SHORT_HEADER ||
         (params.maxbits == MOST_IN_SHORT_HEADER && !params.minbits);
}

static void check_copy(sample *given) {
  const settings *had = &given->settings;
  if (header_may_forget(given)) {
    set_both(ZEST_OPTION_HEADER, 0);
  }
  round_trip original = reference_trip(given);
  bool index = one_in(&given->random, 2);
  zest_checksum checksum = (zest_checksum)random_below(&given->random, ZEST_CHECKSUM_PARALLEL + 1);
  set_both(ZEST_OPTION_INDEX, index || had->index);
  set_both(ZEST_OPTION_CHECKSUM, checksum ? checksum : had->checksum);
  round_trip due = reference_trip(given);
  set_both(ZEST_OPTION_INDEX, index);
  set_both(ZEST_OPTION_CHECKSUM, checksum);

  memory_file from = {original.stream.bytes, original.stream.size, .is_pipe = false};
  memory_file to = {.is_pipe = true};
  zest_io input = io_for_reading(&from);
  zest_io output = io_for_writing(&to);
  zest_field field = given->values.field;
  zest_reader *reader = NULL;
  zest_summary summary;
  if (CHECK_OK(zest_reader_open(subject, &input, &field, &reader)) &&
      CHECK_OK(zest_reader_copy(reader, &output, &summary))) {
    CHECK(same_blobs(contents(&to), due.stream) && summary.size == due.stream.size);
  }
  zest_reader_close(reader, NULL);
  free(to.bytes);
  free_trip(&original);
  free_trip(&due);
}

static void a_copy_is_what_its_options_would_have_written(void) {
  for_each_sample(300, ANY, check_copy);
  for_each_sample(2, ANY | LARGE, check_copy);
}

/* A pipe cannot look ahead, so it may name damage otherwise, and it cannot serve missing values. */
static bool verdicts_agree(uint64_t *random, zest_field field, blob stream) {
  zest_header header;
  if (zest_stream_option(reference, ZEST_OPTION_HEADER) &&
      zest_read_header(reference, stream.bytes, stream.size, &header) == ZEST_OK) {
    field = header.field;
    if (header.min_size > stream.size) {
      zest_reader *reader;
      memory_file file = {stream.bytes, stream.size, .is_pipe = false};
      zest_io io = io_for_reading(&file);
      return CHECK_STATUS(zest_reader_open(subject, &io, &field, &reader), ZEST_ERROR_TRUNCATED);
    }
  }
  array due = new_array(field);
  zest_status verdict =
      zest_decompress(reference, &due.field, array_data(&due), stream.bytes, stream.size, NULL);
  bool agree = true;
  for (int is_pipe = 0; is_pipe < 2; is_pipe++) {
    array decoded = new_array(field);
    memory_file file = {stream.bytes, stream.size, .is_pipe = is_pipe};
    zest_io io = io_for_reading(&file);
    zest_summary summary = {0};
    zest_status status = read_slabs(subject, random, &io, &decoded, &summary);
    bool reads_index = summary.trailer.index_bytes && !summary.trailer.has_checksum;
    if (!is_pipe) {
      agree &= CHECK_STATUS(status, verdict);
    } else if (status != ZEST_ERROR_UNSUPPORTED && !reads_index) {
      agree &= CHECK((status == ZEST_OK) == (verdict == ZEST_OK));
    }
    agree &=
        CHECK(status != ZEST_OK || verdict != ZEST_OK || same_blobs(decoded.memory, due.memory));
    free_array(&decoded);
  }
  free_array(&due);
  return agree;
}

static void check_verdicts(sample *given) {
  enum { LONGEST_STREAM = 400 };
  round_trip trip = reference_trip(given);
  /* Other bytes after a trailer hide its footer. */
  blob stream = new_blob(trip.stream.size + (one_in(&given->random, 3) ? 5 : 0));
  memcpy(stream.bytes, trip.stream.bytes, trip.stream.size);
  bool agree = stream.size <= LONGEST_STREAM;
  for (size_t size = 0; size < stream.size && agree; size++) {
    agree = verdicts_agree(&given->random, given->values.field, (blob){stream.bytes, size});
  }
  for (size_t bit = 0; bit < 8 * stream.size && agree; bit++) {
    stream.bytes[bit / 8] ^= 1U << bit % 8;
    agree = verdicts_agree(&given->random, given->values.field, stream);
    stream.bytes[bit / 8] ^= 1U << bit % 8;
  }
  free(stream.bytes);
  free_trip(&trip);
}

static void every_cut_and_flipped_bit_gets_one_verdict(void) {
  for_each_sample(on_gpu() ? 6 : 60, ANY | SMALL, check_verdicts);
}

static void check_failing_file(sample *given) {
  round_trip trip = reference_trip(given);
  array decoded = new_array(given->values.field);
  for (int writes = 0; writes < 2; writes++) {
    memory_file file = {.calls_left = 0};
    for (long failing = 1; file.calls_left <= 0 && failing < 40; failing++) {
      file = writes ? (memory_file){0}
                    : (memory_file){trip.stream.bytes, trip.stream.size, .is_pipe = false};
      file.calls_left = failing;
      zest_io io = writes ? io_for_writing(&file) : io_for_reading(&file);
      io.read = writes ? NULL : io.read;
      zest_status status = writes ? write_slabs(subject, given, &io, NULL, NULL)
                                  : read_slabs(subject, &given->random, &io, &decoded, NULL);
      if (file.calls_left > 0) {
        CHECK_OK(status);
      } else {
        CHECK_REFUSED(status, ZEST_ERROR_IO, strerror(ENOSPC));
      }
      free(writes ? file.bytes : NULL);
    }
  }
  free_array(&decoded);
  free_trip(&trip);
}

static void a_failing_file_is_reported(void) {
  for_each_sample(30, ANY | SMALL, check_failing_file);
}

const CU_TestInfo file_tests[] = {TEST(a_writer_gives_the_bytes_of_one_call),
                                  TEST(a_writer_to_a_pipe_never_goes_back),
                                  TEST(a_missing_value_in_the_last_slab_lengthens_the_header),
                                  TEST(a_reader_gives_the_values_of_one_call),
                                  TEST(a_reader_gives_any_region),
                                  TEST(a_copy_is_what_its_options_would_have_written),
                                  TEST(every_cut_and_flipped_bit_gets_one_verdict),
                                  TEST(a_failing_file_is_reported),
                                  CU_TEST_INFO_NULL};
