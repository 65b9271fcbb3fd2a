/* Watches libzest's allocations, and makes them fail, by standing in for glibc's allocator. */
#include "round_trip.h"
#include "slabs.h"

#include <dlfcn.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);

enum { MOST_LIVE_BLOCKS = 1024 };

/* Only the library's own calls count: the OpenMP runtime ends the program when one of its fails. */
static struct {
  void *library;
  long until_failure; /* the allocation that takes this to 0 fails */
  void *live[MOST_LIVE_BLOCKS];
  size_t bytes;
  size_t peak;
} watch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *object_of(const void *address) {
  Dl_info object;
  return dladdr(address, &object) ? object.dli_fbase : NULL;
}

static bool is_watched(const void *caller) {
  return watch.library && object_of(caller) == watch.library;
}

static bool must_fail(bool watched) {
  return watched && __atomic_sub_fetch(&watch.until_failure, 1, __ATOMIC_RELAXED) == 0;
}

/* Replaces an entry of the table of live blocks; NULL stands for a free entry. */
static void replace_block(void *before, void *after) {
  pthread_mutex_lock(&lock);
  for (size_t place = 0; place < MOST_LIVE_BLOCKS; place++) {
    if (watch.live[place] == before) {
      watch.live[place] = after;
      watch.bytes += malloc_usable_size(after) - malloc_usable_size(before);
      watch.peak = watch.bytes > watch.peak ? watch.bytes : watch.peak;
      break;
    }
  }
  pthread_mutex_unlock(&lock);
}

static void *counted(bool watched, void *memory) {
  if (watched) {
    replace_block(NULL, memory);
  }
  return memory;
}

#define EXPORTED __attribute__((visibility("default")))

/* The parameters have glibc's names. */
EXPORTED void *malloc(size_t __size) {
  bool watched = is_watched(__builtin_return_address(0));
  return must_fail(watched) ? NULL : counted(watched, __libc_malloc(__size));
}

EXPORTED void *calloc(size_t __nmemb, size_t __size) {
  bool watched = is_watched(__builtin_return_address(0));
  return must_fail(watched) ? NULL : counted(watched, __libc_calloc(__nmemb, __size));
}

EXPORTED void *aligned_alloc(size_t __alignment, size_t __size) {
  bool watched = is_watched(__builtin_return_address(0));
  return must_fail(watched) ? NULL : counted(watched, __libc_memalign(__alignment, __size));
}

EXPORTED void *realloc(void *__ptr, size_t __size) {
  bool watched = is_watched(__builtin_return_address(0));
  if (must_fail(watched)) {
    return NULL;
  }
  replace_block(__ptr, NULL);
  return counted(watched, __libc_realloc(__ptr, __size));
}

EXPORTED void free(void *__ptr) {
  replace_block(__ptr, NULL);
  __libc_free(__ptr);
}

static bool worth_repeating(zest_status status) {
  return status != ZEST_OK && CHECK_STATUS(status, ZEST_ERROR_MEMORY);
}

/* A call that runs out of memory must say so, and work when it is repeated. */
#define CHECK_PERSISTENTLY(call) (void)(worth_repeating(call) && CHECK_OK(call))

static void use_whole_calls(zest_stream *stream, const sample *given, const round_trip *due) {
  const zest_field *field = &given->values.field;
  blob written = new_blob(due->stream.size);
  array decoded = new_array(*field);
  array box = new_array(*field);
  zest_region region = {.box = *field};
  CHECK_PERSISTENTLY(
      zest_compress(stream, field, array_data(&given->values), written.bytes, written.size, NULL));
  CHECK_PERSISTENTLY(
      zest_decompress(stream, field, array_data(&decoded), written.bytes, written.size, NULL));
  CHECK_PERSISTENTLY(zest_decompress_region(stream, field, &region, array_data(&box), written.bytes,
                                            written.size));
  CHECK(same_blobs(written, due->stream));
  CHECK(same_blobs(decoded.memory, due->decoded.memory));
  CHECK(same_blobs(box.memory, due->decoded.memory));
  free(written.bytes);
  free_array(&decoded);
  free_array(&box);
}

/* Gathers the field in two slabs, where it is thick enough. */
static void gather(zest_stream *stream, const sample *given, zest_trailer *trailer, blob scratch) {
  zest_field box = given->values.field;
  unsigned axis = box.dims - 1;
  uint64_t length = box.size[axis];
  zest_piece piece = {.trailer = trailer};
  memcpy(box.stride, given->values.stride, sizeof box.stride);
  for (; piece.origin[axis] < length; piece.origin[axis] += box.size[axis]) {
    box.size[axis] =
        piece.origin[axis] || length < 8 ? length - piece.origin[axis] : length / 8 * 4;
    CHECK_PERSISTENTLY(zest_compress_piece(stream, &box,
                                           value_address(&given->values, piece.origin),
                                           scratch.bytes, scratch.size, &piece, NULL));
  }
}

static void use_trailer_calls(zest_stream *stream, const sample *given, const round_trip *due) {
  const zest_field *field = &given->values.field;
  size_t padded = padded_bytes(due->result.bits);
  blob scratch = new_blob(2 * due->stream.size + given->values.memory.size + 4096);
  zest_trailer *sender = NULL;
  zest_trailer *receiver = NULL;
  zest_trailer *read = NULL;
  zest_result result = {0};
  CHECK_PERSISTENTLY(zest_trailer_open(stream, field, &sender));
  CHECK_PERSISTENTLY(zest_trailer_open(stream, field, &receiver));
  gather(stream, given, sender, scratch);
  CHECK_PERSISTENTLY(zest_trailer_export(stream, sender, scratch.bytes, scratch.size, &result));
  CHECK_PERSISTENTLY(zest_trailer_merge(stream, receiver, scratch.bytes, result.size));
  CHECK_OK(zest_trailer_hash(stream, receiver, due->stream.bytes, padded));
  CHECK_PERSISTENTLY(
      zest_trailer_write(stream, receiver, due->result.bits, scratch.bytes, scratch.size, &result));
  CHECK(same_blobs((blob){scratch.bytes, result.size},
                   (blob){due->stream.bytes + padded, due->stream.size - padded}));
  CHECK_PERSISTENTLY(zest_trailer_read(stream, field, scratch.bytes, result.size, &read));
  zest_trailer_close(sender);
  zest_trailer_close(receiver);
  zest_trailer_close(read);
  free(scratch.bytes);
}

static zest_status write_and_read(zest_stream *stream, sample *given, const round_trip *due) {
  memory_file file = {0};
  array decoded = new_array(given->values.field);
  zest_io io = io_for_writing(&file);
  zest_status status = write_slabs(stream, given, &io, NULL, NULL);
  io = io_for_reading(&file);
  status = status ? status : read_slabs(stream, &given->random, &io, &decoded, NULL);
  CHECK(status || same_blobs(decoded.memory, due->decoded.memory));
  free(file.bytes);
  free_array(&decoded);
  return status;
}

static zest_status copy_and_read_box(zest_stream *stream, const round_trip *due) {
  memory_file from = {due->stream.bytes, due->stream.size, .is_pipe = false};
  memory_file to = {0};
  zest_io input = io_for_reading(&from);
  zest_io output = io_for_writing(&to);
  array box = new_array(due->decoded.field);
  zest_field field = box.field;
  zest_reader *reader;
  zest_status status = zest_reader_open(stream, &input, &field, &reader);
  status = status ? status : zest_reader_copy(reader, &output, NULL);
  status = status ? status
                  : zest_reader_region(reader, &(zest_region){.box = box.field}, array_data(&box));
  CHECK(status || same_blobs(box.memory, due->decoded.memory));
  zest_reader_close(reader, NULL);
  free(to.bytes);
  free_array(&box);
  return status;
}

static zest_stream *open_like_subject(const sample *given) {
  zest_stream *stream = zest_stream_open();
  stream = stream ? stream : zest_stream_open();
  CHECK_PERSISTENTLY(zest_stream_set_execution(stream, zest_stream_execution(subject)));
  CHECK(configure(stream, &given->settings, given->values.field.type));
  return stream;
}

static void start_watching(long failing) {
  memset(&watch, 0, sizeof watch);
  watch.until_failure = failing;
  watch.library = object_of(zest_version());
}

static void check_failures(sample *given) {
  round_trip due = reference_trip(given);
  long failing = 0;
  do {
    start_watching(++failing);
    zest_stream *stream = open_like_subject(given);
    use_whole_calls(stream, given, &due);
    CHECK_PERSISTENTLY(write_and_read(stream, given, &due));
    CHECK_PERSISTENTLY(copy_and_read_box(stream, &due));
    if (has_trailer(&due)) {
      use_trailer_calls(stream, given, &due);
    }
    zest_stream_close(stream);
    watch.library = NULL;
    CHECK(watch.bytes == 0);
  } while (watch.until_failure <= 0);
  CHECK(failing > 1);
  free_trip(&due);
}

static void each_allocation_fails_in_turn(void) {
  for_each_sample(40, ANY, check_failures);
  for_each_sample(1, LARGE, check_failures);
}

/* Threads find its missing values in two parts. */
static void each_allocation_for_a_mask_fails_in_turn(void) {
  static float values[2 << 16];
  for (size_t place = 0; place < sizeof values / sizeof *values; place += 1000) {
    values[place] = NAN;
  }
  sample given =
      sample_of(zest_field_3d(ZEST_FLOAT, 64, 64, 32), values,
                (settings){ZEST_MODE_RATE, .number = 1, .threads = 2, .keep_missing = true});
  check_failures(&given);
  free_array(&given.values);
}

/* The most that the library holds while it compresses and decompresses 256 x 256 x `layers`. */
static size_t peak_bytes(settings chosen, size_t layers) {
  sample given = {0, chosen, new_array(zest_field_3d(ZEST_FLOAT, 256, 256, layers)), "a ramp"};
  float *values = array_data(&given.values);
  for (uint64_t place = 0; place < given.values.count; place++) {
    values[place] = chosen.keep_missing && place % 256 < 80 ? NAN : (float)(place % 1021);
  }
  blob buffer = new_blob(given.values.memory.size);
  zest_result result;
  start_watching(0);
  zest_stream *stream = open_like_subject(&given);
  CHECK_OK(zest_compress(stream, &given.values.field, values, buffer.bytes, buffer.size, &result));
  CHECK_OK(zest_decompress(stream, &given.values.field, values, buffer.bytes, result.size, NULL));
  zest_stream_close(stream);
  watch.library = NULL;
  free(buffer.bytes);
  free_array(&given.values);
  printf("\n    %zu MiB: %zu bytes ", layers / 4, watch.peak);
  return watch.peak;
}

static void memory_does_not_grow_at_fixed_rate(void) {
  settings chosen = {
      .mode = ZEST_MODE_RATE, .number = 5.3, .checksum = ZEST_CHECKSUM_CHAINED, .threads = 2};
  size_t smaller = peak_bytes(chosen, 64);
  CHECK(peak_bytes(chosen, 256) <= smaller + 4096);
}

static void memory_is_bounded_at_variable_rate(void) {
  enum { LAYERS = 512, FIELD_BYTES = LAYERS << 18, ALLOWED = (64 << 20) + FIELD_BYTES / 50 };
  settings chosen = {.mode = ZEST_MODE_PRECISION, .number = 22, .threads = 2};
  CHECK(peak_bytes(chosen, LAYERS) <= ALLOWED);
  chosen.index = chosen.keep_missing = true;
  CHECK(peak_bytes(chosen, LAYERS) <= ALLOWED);
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(each_allocation_fails_in_turn),
                                      TEST(each_allocation_for_a_mask_fails_in_turn),
                                      TEST(memory_does_not_grow_at_fixed_rate),
                                      TEST(memory_is_bounded_at_variable_rate), CU_TEST_INFO_NULL};
  return run_on_policy(argc, argv, (const CU_TestInfo *const[]){tests, NULL});
}
