/* Synchronous calls come after the caller's earlier work on either default stream, in every kind of
 * memory. Compiled once for each vendor, and for the emulator.
 *
 * Each call's input arrives late, behind a callback that holds the stream up. Its output is first
 * overwritten in the same way, so a call that does not wait reads or leaves the wrong bytes. */
#include ZEST_GPU_RUNTIME

#include <math.h>
#include <time.h>

#include "round_trip.h"

#define CHECK_GPU(call) CHECK((call) == GPU(Success))

/* With the least device memory, the larger field takes more chunks than there are slots. */
enum { SMALL_ROWS = 8, LARGE_ROWS = 1024, COLUMNS = 256, DELAY_NANOSECONDS = 4000000 };

typedef struct trial {
  GPU(Stream_t) queue;
  memory_kind values_kind;
  memory_kind bytes_kind;
  sample given;
  round_trip due;
} trial;

/* Memory whose contents are on their way from `source`, which is pinned. */
typedef struct late {
  placed memory;
  placed source;
} late;

static void hold_up(GPU(Stream_t) queue, GPU(Error_t) status, void *unused) {
  (void)queue, (void)status, (void)unused;
  nanosleep(&(struct timespec){.tv_nsec = DELAY_NANOSECONDS}, NULL);
}

/* Stands for a kernel that writes host memory. The runtime's own copy there would not be late. */
static void write_on_host(GPU(Stream_t) queue, GPU(Error_t) status, void *argument) {
  (void)queue, (void)status;
  const late *target = argument;
  memcpy(target->memory.bytes, target->source.bytes, target->source.size);
}

static late prepare(trial *test, blob contents, memory_kind kind) {
  blob stale = new_blob(contents.size);
  memset(stale.bytes, 0, stale.size);
  late made = {place(&test->given.random, stale, 4, kind),
               place(&test->given.random, contents, 4, PINNED)};
  free(stale.bytes);
  return made;
}

static late prepare_output(trial *test, size_t size, memory_kind kind) {
  blob junk = new_blob(size);
  late made = prepare(test, junk, kind);
  free(junk.bytes);
  return made;
}

/* Nothing but the call under test may follow this, since other calls wait too. */
static uint8_t *send(const trial *test, late *target) {
  CHECK_GPU(GPU(StreamAddCallback)(test->queue, hold_up, NULL, 0));
  if (target->memory.kind != DEVICE) {
    CHECK_GPU(GPU(StreamAddCallback)(test->queue, write_on_host, target, 0));
  } else {
    CHECK_GPU(GPU(MemcpyAsync)(target->memory.bytes, target->source.bytes, target->source.size,
                               GPU(MemcpyDefault), test->queue));
  }
  return target->memory.bytes;
}

/* Frees the memory, and tells whether it held `due` once all work was done. */
static bool finish(const trial *test, late *target, blob due) {
  blob found = new_blob(target->memory.size);
  CHECK_GPU(GPU(StreamSynchronize)(test->queue));
  take_back(&target->memory, found.bytes);
  take_back(&target->source, NULL);
  bool same = same_blobs(found, due);
  free(found.bytes);
  return same;
}

typedef zest_status call(const zest_field *field, void *to, const void *from, size_t stream_size);

static void check_call(trial *test, call *run, blob input, memory_kind input_kind, blob output,
                       memory_kind output_kind, size_t stream_size) {
  late from = prepare(test, input, input_kind);
  late to = prepare_output(test, output.size, output_kind);
  CHECK_OK(run(&test->given.values.field, send(test, &to), send(test, &from), stream_size));
  CHECK(finish(test, &to, output));
  CHECK(finish(test, &from, input));
}

static void check_compressing(trial *test, call *run, blob stream) {
  check_call(test, run, test->given.values.memory, test->values_kind, stream, test->bytes_kind,
             stream.size);
}

static void check_decompressing(trial *test, call *run) {
  check_call(test, run, test->due.stream, test->bytes_kind, test->due.decoded.memory,
             test->values_kind, test->due.stream.size);
}

static sample make_field(size_t rows, settings chosen) {
  float *values = (float *)new_blob(COLUMNS * rows * sizeof(float)).bytes;
  for (size_t i = 0; i < COLUMNS * rows; i++) {
    values[i] = chosen.keep_missing && i % 1000 == 7 ? NAN : 2 + sinf((float)i / 50);
  }
  sample made = sample_of(zest_field_2d(ZEST_FLOAT, COLUMNS, rows), values, chosen);
  free(values);
  return made;
}

static void for_each_trial(size_t rows, settings chosen, void (*check)(trial *)) {
  static const memory_kind pairs[][2] = {{DEVICE, DEVICE},   {PINNED, PINNED}, {PAGEABLE, PAGEABLE},
                                         {DEVICE, PAGEABLE}, {PINNED, DEVICE}, {PAGEABLE, DEVICE}};
  trial test = {.given = make_field(rows, chosen)};
  test.due = reference_trip(&test.given);
  for (unsigned legacy = 0; legacy < 2; legacy++) {
    for (size_t pair = 0; pair < sizeof pairs / sizeof *pairs; pair++) {
      use_sample(&test.given);
      note("; %s stream;", legacy ? "legacy" : "per-thread");
      test.queue = legacy ? NULL : GPU(StreamPerThread);
      test.values_kind = pairs[pair][0];
      test.bytes_kind = pairs[pair][1];
      check(&test);
    }
  }
  free_trip(&test.due);
  free_array(&test.given.values);
}

static const settings fixed_rate = {.mode = ZEST_MODE_RATE, .number = 8};
static const settings bare = {.mode = ZEST_MODE_ACCURACY, .number = 0.01, .no_header = true};
static const settings indexed = {.mode = ZEST_MODE_ACCURACY, .number = 0.01, .index = true};
static const settings with_everything = {.mode = ZEST_MODE_ACCURACY,
                                         .number = 0.01,
                                         .index = true,
                                         .checksum = ZEST_CHECKSUM_CHAINED,
                                         .keep_missing = true};

static zest_status compress(const zest_field *field, void *to, const void *from, size_t size) {
  return zest_compress(subject, field, from, to, size, NULL);
}

static zest_status decompress(const zest_field *field, void *to, const void *from, size_t size) {
  return zest_decompress(subject, field, to, from, size, NULL);
}

static void check_whole(trial *test) {
  check_compressing(test, compress, test->due.stream);
  check_decompressing(test, decompress);
}

static void whole_fields_wait(void) {
  for_each_trial(SMALL_ROWS, fixed_rate, check_whole);
  for_each_trial(SMALL_ROWS, bare, check_whole);
  for_each_trial(SMALL_ROWS, indexed, check_whole);
  for_each_trial(SMALL_ROWS, with_everything, check_whole);
}

static zest_status compress_piece(const zest_field *field, void *to, const void *from,
                                  size_t size) {
  return zest_compress_piece(subject, field, from, to, size, &(zest_piece){0}, NULL);
}

static zest_status decompress_piece(const zest_field *field, void *to, const void *from,
                                    size_t size) {
  return zest_decompress_piece(subject, field, to, from, size, &(zest_piece){0}, NULL);
}

/* As libzfp's replacement does it. */
static zest_status decompress_bounded_piece(const zest_field *field, void *to, const void *from,
                                            size_t size) {
  zest_piece piece = {.flags = ZEST_PIECE_SIZE_IS_BOUND};
  return zest_decompress_piece(subject, field, to, from, size, &piece, NULL);
}

static void check_pieces(trial *test) {
  check_compressing(test, compress_piece,
                    (blob){test->due.stream.bytes, whole_bytes(test->due.result.bits)});
  check_decompressing(test, decompress_piece);
}

static void check_walks(trial *test) {
  check_decompressing(test, decompress_bounded_piece);
  zest_result result;
  late stream = prepare(test, test->due.stream, test->bytes_kind);
  CHECK_OK(zest_index_piece(subject, &test->given.values.field, send(test, &stream),
                            stream.memory.size, &(zest_piece){0}, &result));
  CHECK(result.bits == test->due.result.bits);
  CHECK(finish(test, &stream, test->due.stream));
}

static void pieces_wait(void) {
  for_each_trial(SMALL_ROWS, bare, check_pieces);
  for_each_trial(SMALL_ROWS, bare, check_walks);
}

static void every_chunk_waits(void) {
  settings chosen = fixed_rate;
  chosen.no_header = chosen.little_device_memory = true;
  for_each_trial(LARGE_ROWS, chosen, check_pieces);
}

static zest_status decompress_region(const zest_field *field, void *to, const void *from,
                                     size_t size) {
  return zest_decompress_region(subject, field, &(zest_region){.box = *field}, to, from, size);
}

static void check_region(trial *test) { check_decompressing(test, decompress_region); }

static void regions_wait(void) {
  for_each_trial(SMALL_ROWS, bare, check_region);
  for_each_trial(SMALL_ROWS, with_everything, check_region);
}

static zest_status copy(const zest_field *field, void *to, const void *from, size_t size) {
  (void)field;
  return zest_copy(subject, to, from, size);
}

static void check_copy(trial *test) { check_compressing(test, copy, test->given.values.memory); }

/* Small copies pass through zest's own pinned memory, and large ones do not. */
static void copies_wait(void) {
  for_each_trial(SMALL_ROWS, fixed_rate, check_copy);
  for_each_trial(LARGE_ROWS / 8, fixed_rate, check_copy);
}

static void check_range(trial *test) {
  const array *values = &test->given.values;
  zest_range due;
  zest_range found = {0};
  CHECK_OK(zest_field_range(reference, &values->field, array_data(values), &due));
  late data = prepare(test, values->memory, test->values_kind);
  CHECK_OK(zest_field_range(subject, &values->field, send(test, &data), &found));
  CHECK(found.min == due.min && found.max == due.max && found.missing == due.missing);
  CHECK(finish(test, &data, values->memory));
}

static void ranges_wait(void) { for_each_trial(SMALL_ROWS, with_everything, check_range); }

static void check_header_and_trailer(trial *test) {
  blob whole = test->due.stream;
  size_t padded = padded_bytes(test->due.result.bits);
  zest_header header;
  zest_trailer *trailer = NULL;
  late copies[3];
  for (unsigned i = 0; i < 3; i++) {
    copies[i] = prepare(test, whole, test->bytes_kind);
  }
  CHECK_OK(zest_read_header(subject, send(test, &copies[0]), whole.size, &header));
  if (CHECK_OK(zest_trailer_read(subject, &test->given.values.field,
                                 send(test, &copies[1]) + padded, whole.size - padded, &trailer))) {
    CHECK_OK(zest_trailer_hash(subject, trailer, send(test, &copies[2]), padded));
    CHECK_OK(zest_trailer_verify(subject, trailer));
  }
  zest_trailer_close(trailer);
  for (unsigned i = 0; i < 3; i++) {
    finish(test, &copies[i], whole);
  }
}

static void headers_trailers_and_checksums_wait(void) {
  for_each_trial(SMALL_ROWS, with_everything, check_header_and_trailer);
}

static void check_merging(trial *test) {
  uint8_t exported[512];
  zest_result result = {0};
  zest_trailer *trailer = NULL;
  CHECK_OK(zest_trailer_open(subject, &test->given.values.field, &trailer));
  CHECK_OK(zest_trailer_export(subject, trailer, exported, sizeof exported, &result));
  blob bytes = {exported, result.size};
  late arriving = prepare(test, bytes, test->bytes_kind == DEVICE ? PINNED : PAGEABLE);
  CHECK_OK(zest_trailer_merge(subject, trailer, send(test, &arriving), bytes.size));
  CHECK(finish(test, &arriving, bytes));
  zest_trailer_close(trailer);
}

static void merging_waits(void) { for_each_trial(SMALL_ROWS, indexed, check_merging); }

static void check_freeing(trial *test) {
  void *memory;
  late witness = prepare(test, test->due.stream, PAGEABLE);
  CHECK_OK(zest_allocate(
      subject, test->values_kind == DEVICE ? ZEST_MEMORY_DEVICE : ZEST_MEMORY_PINNED, 8, &memory));
  send(test, &witness);
  CHECK_OK(zest_free(subject, memory));
  CHECK(same_blobs((blob){witness.memory.bytes, witness.memory.size}, test->due.stream));
  finish(test, &witness, test->due.stream);
}

static void freeing_waits(void) { for_each_trial(SMALL_ROWS, fixed_rate, check_freeing); }

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(whole_fields_wait),
                                      TEST(pieces_wait),
                                      TEST(every_chunk_waits),
                                      TEST(regions_wait),
                                      TEST(copies_wait),
                                      TEST(ranges_wait),
                                      TEST(headers_trailers_and_checksums_wait),
                                      TEST(merging_waits),
                                      TEST(freeing_waits),
                                      CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, NULL};
  return run_on_policy(argc, argv, lists);
}
