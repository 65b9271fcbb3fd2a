/* Readers and writers on descriptors, their limits, and their misuse. */
#include "memory_file.h"
#include "round_trip.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { NX = 10, NY = 12 };

static float values[NY][NX];
static zest_field field;

/* Its NaN is in the last slab. */
static void use_field(settings chosen) {
  for (int y = 0; y < NY; y++) {
    for (int x = 0; x < NX; x++) {
      values[y][x] = (float)(x * y);
    }
  }
  values[NY - 1][3] = NAN;
  field = zest_field_2d(ZEST_FLOAT, NX, NY);
  CHECK(configure(subject, &chosen, ZEST_FLOAT));
}

static const settings keeping = {ZEST_MODE_ACCURACY, .number = 1e-3, .keep_missing = true};

static zest_status write_to(int descriptor) {
  zest_io io = zest_descriptor_io(descriptor);
  zest_field slab = zest_field_2d(ZEST_FLOAT, NX, 4);
  zest_writer *writer;
  CHECK_OK(zest_writer_open(subject, &io, &field, &writer));
  for (int y = 0; y < NY; y += 4) {
    zest_writer_next(writer, &slab, values[y], NULL);
  }
  return zest_writer_close(writer, NULL);
}

static zest_summary check_read_from(const zest_io *io) {
  float back[NY][NX] = {{0}};
  zest_field found;
  zest_reader *reader;
  zest_summary summary;
  CHECK_OK(zest_reader_open(subject, io, &found, &reader));
  CHECK_OK(zest_reader_next(reader, &found, back));
  CHECK_OK(zest_reader_close(reader, &summary));
  CHECK(isnan(back[NY - 1][3]) && fabsf(back[NY - 1][4] - values[NY - 1][4]) <= 1e-3);
  return summary;
}

static int reopen(int descriptor, int flags) {
  char path[64];
  snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  return open(path, flags);
}

static void streams_follow_each_other_in_a_file_however_it_is_opened(void) {
  static const int ways[] = {O_RDWR, O_WRONLY, O_RDWR | O_APPEND};
  use_field(keeping);
  for (size_t way = 0; way < sizeof ways / sizeof *ways; way++) {
    int file = memfd_create("streams", 0);
    int written = reopen(file, ways[way]);
    CHECK(write(written, "abc", 3) == 3);
    CHECK_OK(write_to(written));
    CHECK_OK(write_to(written));
    lseek(file, 3, SEEK_SET);
    zest_io io = zest_descriptor_io(file);
    zest_summary first = check_read_from(&io);
    CHECK(first.left_over == first.size && !first.warnings && first.trailer.missing_values == 1);
    io.start += first.size;
    io.size -= first.size;
    CHECK(check_read_from(&io).left_over == 0);
    close(written);
    close(file);
  }
}

static void a_pipe_carries_a_stream(void) {
  int ends[2];
  use_field(keeping);
  CHECK(pipe(ends) == 0);
  CHECK_OK(write_to(ends[1]));
  close(ends[1]);
  zest_io io = zest_descriptor_io(ends[0]);
  check_read_from(&io);
  close(ends[0]);
}

static void a_bad_descriptor_is_named(void) {
  zest_io io = zest_descriptor_io(-1);
  zest_reader *reader;
  int full = open("/dev/full", O_WRONLY);
  use_field(keeping);
  CHECK_REFUSED(zest_reader_open(subject, &io, &field, &reader), ZEST_ERROR_IO, strerror(EBADF));
  CHECK(!reader);
  CHECK_REFUSED(write_to(full), ZEST_ERROR_IO, strerror(ENOSPC));
  close(full);
}

static void wrong_slabs_are_refused(void) {
  const struct {
    zest_field slab;
    const char *words;
  } cases[] = {{zest_field_2d(ZEST_FLOAT, NX, 6), "multiples of 4"},
               {zest_field_2d(ZEST_FLOAT, 4, 8), "not consecutive"},
               {zest_field_2d(ZEST_FLOAT, NX, 16), "outside the field"},
               {zest_field_2d(ZEST_INT32, NX, 4), "int32"}};
  use_field(keeping);
  for (size_t at = 0; at < sizeof cases / sizeof *cases; at++) {
    memory_file file = {0};
    zest_io io = io_for_writing(&file);
    zest_writer *writer;
    CHECK_OK(zest_writer_open(subject, &io, &field, &writer));
    CHECK_STATUS(zest_writer_next(writer, &cases[at].slab, values, NULL), ZEST_ERROR_ARGUMENT);
    CHECK_STATUS(zest_writer_next(writer, &field, values, NULL), ZEST_ERROR_ARGUMENT);
    CHECK_REFUSED(zest_writer_close(writer, NULL), ZEST_ERROR_ARGUMENT, cases[at].words);
    CHECK(!file.size);
  }
}

static void too_few_or_too_many_slabs_are_refused(void) {
  zest_field slab = zest_field_2d(ZEST_FLOAT, NX, 4);
  memory_file file = {0};
  zest_io io = io_for_writing(&file);
  zest_writer *writer;
  zest_reader *reader;
  use_field(keeping);
  CHECK_OK(zest_writer_open(subject, &io, &field, &writer));
  CHECK_OK(zest_writer_next(writer, &slab, values, NULL));
  CHECK_REFUSED(zest_writer_close(writer, NULL), ZEST_ERROR_ARGUMENT, "3 of the field's 9 blocks");
  CHECK_OK(zest_writer_open(subject, &io, &field, &writer));
  CHECK_OK(zest_writer_next(writer, &field, values, NULL));
  CHECK_OK(zest_writer_close(writer, NULL));
  io = io_for_reading(&file);
  CHECK_OK(zest_reader_open(subject, &io, &field, &reader));
  CHECK_OK(zest_reader_next(reader, &field, values));
  CHECK_REFUSED(zest_reader_next(reader, &slab, values), ZEST_ERROR_ARGUMENT, "no more slabs");
  zest_reader_close(reader, NULL);

  file.is_pipe = true;
  file.bytes_read = 0;
  io = io_for_reading(&file);
  zest_summary summary;
  CHECK_OK(zest_reader_open(subject, &io, &field, &reader));
  CHECK_REFUSED(zest_reader_region(reader, &(zest_region){.box = slab}, values),
                ZEST_ERROR_UNSUPPORTED, "not a pipe");
  CHECK_REFUSED(zest_reader_verify(reader), ZEST_ERROR_UNSUPPORTED, "not a pipe");
  CHECK_OK(zest_reader_close(reader, &summary));
  CHECK(summary.needs_seeking && file.bytes_read <= ZEST_HEADER_MAX_BYTES);
  free(file.bytes);
}

static void null_arguments_are_refused(void) {
  zest_io io = {0};
  zest_reader *reader;
  zest_writer *writer;
  use_field(keeping);
  CHECK_REFUSED(zest_reader_open(subject, NULL, &field, &reader), ZEST_ERROR_ARGUMENT, "`io`");
  CHECK_REFUSED(zest_reader_open(subject, &io, &field, &reader), ZEST_ERROR_ARGUMENT, "reading");
  CHECK_REFUSED(zest_writer_open(subject, &io, &field, &writer), ZEST_ERROR_ARGUMENT, "writing");
  CHECK_STATUS(zest_reader_next(reader, &field, values), ZEST_ERROR_ARGUMENT);
  CHECK_STATUS(zest_writer_next(writer, &field, values, NULL), ZEST_ERROR_ARGUMENT);
  CHECK_OK(zest_reader_close(reader, NULL));
  CHECK_OK(zest_writer_close(writer, NULL));
}

static void a_huge_slab_passes_in_parts_and_a_region_reads_little(void) {
  enum { SIDE = 256, LAYERS = 640, MOST_AT_ONCE = 65 << 20 };
  zest_field large = zest_field_3d(ZEST_FLOAT, SIDE, SIDE, LAYERS);
  size_t bytes = zest_field_bytes(&large);
  float *data = calloc(1, bytes);
  memory_file file = {0};
  zest_io io = io_for_writing(&file);
  zest_writer *writer;
  zest_reader *reader;
  use_field((settings){ZEST_MODE_RATE, .number = 20});
  data[bytes / sizeof *data - 1] = 3;
  CHECK_OK(zest_writer_open(subject, &io, &large, &writer));
  CHECK_OK(zest_writer_next(writer, &large, data, NULL));
  CHECK_OK(zest_writer_close(writer, NULL));

  float column[LAYERS];
  zest_region region = {{SIDE - 1, SIDE - 1, 0}, .box = zest_field_3d(ZEST_FLOAT, 1, 1, LAYERS)};
  io = io_for_reading(&file);
  CHECK_OK(zest_reader_open(subject, &io, &large, &reader));
  CHECK_OK(zest_reader_region(reader, &region, column));
  CHECK(fabsf(column[LAYERS - 1] - 3) < 0.01 && file.bytes_read < file.size / 100);
  data[bytes / sizeof *data - 1] = 0;
  CHECK_OK(zest_reader_next(reader, &large, data));
  CHECK_OK(zest_reader_close(reader, NULL));
  CHECK(data[bytes / sizeof *data - 1] == column[LAYERS - 1]);
  CHECK(file.size > MOST_AT_ONCE && file.largest_transfer <= MOST_AT_ONCE);
  free(file.bytes);
  free(data);
}

static void an_empty_trailer_can_be_left_out(void) {
  static const float plain[4] = {1, 2, 3, 4};
  uint8_t buffer[256];
  zest_field line = zest_field_1d(ZEST_FLOAT, 4);
  zest_result result;
  use_field((settings){ZEST_MODE_RATE, .number = 16, .keep_missing = true, .no_header = true});
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_EMPTY_TRAILER, 0));
  CHECK_OK(zest_compress(subject, &line, plain, buffer, sizeof buffer, &result));
  CHECK(result.size == 8);
  CHECK_OK(zest_compress(subject, &line, values[NY - 1], buffer, sizeof buffer, &result));
  CHECK(result.size > 8 + 64);
  CHECK_OK(zest_stream_set_option(subject, ZEST_OPTION_EMPTY_TRAILER, 1));
  CHECK_OK(zest_compress(subject, &line, plain, buffer, sizeof buffer, &result));
  CHECK(result.size == 8 + 64);
}

const CU_TestInfo file_tests[] = {TEST(streams_follow_each_other_in_a_file_however_it_is_opened),
                                  TEST(a_pipe_carries_a_stream),
                                  TEST(a_bad_descriptor_is_named),
                                  TEST(wrong_slabs_are_refused),
                                  TEST(too_few_or_too_many_slabs_are_refused),
                                  TEST(null_arguments_are_refused),
                                  TEST(a_huge_slab_passes_in_parts_and_a_region_reads_little),
                                  TEST(an_empty_trailer_can_be_left_out),
                                  CU_TEST_INFO_NULL};
