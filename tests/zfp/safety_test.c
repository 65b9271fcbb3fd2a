/* Where our library does more than zfp's: it keeps within buffers, and decodes with threads. */
#include "transcript.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ROOM = 1 << 22, GUARD = 1 << 16 };

/* Memory of this size, after which any access faults. */
static uint8_t *guarded(size_t size) {
  static uint8_t *pages;
  if (!pages) {
    pages = mmap(NULL, ROOM + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CU_ASSERT_EQUAL_FATAL(mprotect(pages, ROOM, PROT_READ | PROT_WRITE), 0);
  }
  return pages + ROOM - size;
}

/* A field with its stream and decoded values, made serially in ample memory. */
typedef struct reference {
  sample input;
  sample output;
  zfp_stream settings;
  uint8_t *bytes;
  size_t size;
} reference;

static reference make_reference(uint64_t seed, size_t scale) {
  library = our_library;
  reference made = {.input = random_sample(&seed, scale), .bytes = malloc(ROOM)};
  made.output = blank_like(&made.input);
  zfp_stream *stream = open_on(made.bytes, ROOM);
  set_random_mode(&seed, stream, &made.input);
  made.settings = *stream;
  made.size = write_message(stream, &made.input.field);
  CU_ASSERT(made.size > 0 && read_message(stream, made.output.field) == made.size);
  close_both(stream);
  return made;
}

static void release(reference *made) {
  free(made->input.memory);
  free(made->output.memory);
  free(made->bytes);
}

/* These work on a copy of the settings, and return the size if the result is the reference's. */
static size_t rewrite(const reference *made, uint8_t *buffer, size_t declared) {
  zfp_stream copy = made->settings;
  copy.stream = ZFP(stream_open)(buffer, declared);
  size_t size = write_message(&copy, &made->input.field);
  ZFP(stream_close)(copy.stream);
  return size && memcmp(buffer, made->bytes, size) != 0 ? SIZE_MAX : size;
}

static size_t reread(const reference *made, uint8_t *buffer, size_t declared) {
  zfp_stream copy = made->settings;
  copy.stream = ZFP(stream_open)(buffer, declared);
  sample output = blank_like(&made->input);
  size_t size = read_message(&copy, output.field);
  bool same = memcmp(output.memory, made->output.memory, output.bytes) == 0;
  ZFP(stream_close)(copy.stream);
  free(output.memory);
  return size && !same ? SIZE_MAX : size;
}

static void test_overstated_size_touches_only_the_stream(void) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    reference made = make_reference(seed, 8);
    if (HAS_OPENMP && seed % 2) {
      CU_ASSERT(ZFP(zfp_stream_set_omp_threads)(&made.settings, 2));
      CU_ASSERT(ZFP(zfp_stream_set_omp_chunk_size)(&made.settings, seed % 7));
    }
    size_t declared[] = {made.size, made.size + 4096, SIZE_MAX};
    uint8_t *buffer = memset(guarded(made.size), 0xff, made.size);
    CU_ASSERT_EQUAL(rewrite(&made, buffer, declared[seed % 3]), made.size);
    CU_ASSERT_EQUAL(reread(&made, buffer, declared[seed % 3]), made.size);
    release(&made);
  }
}

static void test_short_buffer_fails(void) {
  for (uint64_t seed = 0; seed < 300; seed++) {
    reference made = make_reference(seed, 1);
    uint64_t state = seed;
    size_t size = seed % 2 ? made.size - 1 : random_below(&state, made.size);
    CU_ASSERT_EQUAL(rewrite(&made, guarded(size), size), 0);
    /* The last word may be mostly padding, which a reader does not need. */
    size = size < made.size - our_word_bits() / 8 ? size : made.size - our_word_bits() / 8;
    CU_ASSERT_EQUAL(reread(&made, memcpy(guarded(size), made.bytes, size), size), 0);
    release(&made);
  }
}

static void test_blocks_and_bits_keep_within_the_buffer(void) {
  library = our_library;
  double block[16] = {1, 2, 3};
  zfp_stream *stream = open_on(guarded(40), 40);
  ZFP(zfp_stream_set_rate)(stream, 10, zfp_type_double, 2, zfp_false);
  CU_ASSERT_EQUAL(ZFP(zfp_encode_block_double_2)(stream, block), 160);
  CU_ASSERT_EQUAL(ZFP(zfp_encode_block_double_2)(stream, block), 160);
  CU_ASSERT_EQUAL(ZFP(zfp_encode_block_double_2)(stream, block), 0);
  ZFP(stream_pad)(stream->stream, 1000);
  ZFP(stream_flush)(stream->stream);
  CU_ASSERT(ZFP(stream_size)(stream->stream) > ZFP(stream_capacity)(stream->stream));
  zfp_field field = {zfp_type_double, .nx = 4, .data = block};
  CU_ASSERT_EQUAL(ZFP(zfp_compress)(stream, &field), 0);

  ZFP(stream_rseek)(stream->stream, 160);
  CU_ASSERT_EQUAL(ZFP(zfp_decode_block_double_2)(stream, block), 160);
  CU_ASSERT_EQUAL(ZFP(zfp_decode_block_double_2)(stream, block), 0);
  CU_ASSERT_EQUAL(ZFP(stream_read_bits)(stream->stream, 64), 0);
  CU_ASSERT_EQUAL(ZFP(zfp_decompress)(stream, &field), 0);
  CU_ASSERT_EQUAL(ZFP(zfp_encode_partial_block_strided_double_1)(stream, block, 5, 1), 0);
  close_both(stream);
}

static void test_blocks_of_zeros_keep_within_the_buffer(void) {
  library = our_library;
  for (uint bits = 1; bits < 200; bits += 3) {
    float block[4] = {0};
    zfp_stream *stream = open_on(guarded(40), 40);
    ZFP(zfp_stream_set_params)(stream, bits, 200, 32, -1074);
    for (uint at = 0; at < 320 / bits + 2; at++) {
      CU_ASSERT_EQUAL(ZFP(zfp_encode_block_float_1)(stream, block), at < 320 / bits ? bits : 0);
    }
    memset(ZFP(stream_data)(stream->stream), 0, 40);
    ZFP(zfp_stream_rewind)(stream);
    for (uint at = 0; at < 320 / bits + 2; at++) {
      CU_ASSERT_EQUAL(ZFP(zfp_decode_block_float_1)(stream, block), at < 320 / bits ? bits : 0);
    }
    close_both(stream);
  }
}

/* zfpy sets its rate with no type, so that nothing raises 8 bits to the 9 of a float's exponent. */
static void test_rate_below_the_block_header_fails(void) {
  library = our_library;
  float values[64] = {1, 2, 3, 4, 5};
  zfp_field field = {zfp_type_float, .nx = 64, .data = values};
  zfp_stream *stream = open_on(guarded(40), 40);
  CU_ASSERT_EQUAL(ZFP(zfp_stream_set_rate)(stream, 2, zfp_type_none, 1, zfp_false), 2);
  CU_ASSERT(ZFP(zfp_stream_maximum_size)(stream, &field) <= 40);
  CU_ASSERT_EQUAL(write_message(stream, &field), 0);
  CU_ASSERT_EQUAL(ZFP(zfp_encode_block_float_1)(stream, values), 0);
  CU_ASSERT_EQUAL(ZFP(zfp_decode_block_float_1)(stream, values), 0);
  close_both(stream);
}

/* Few callers check each block, and they must not go on with what the memory held before. */
static void test_blocks_that_fail_are_zeros(void) {
  library = our_library;
  for (uint64_t seed = 0; seed < 200; seed++) {
    uint64_t state = seed;
    block_form form = (block_form)(seed % 3);
    sample block =
        sample_of_size(&state, 1 + random_below(&state, 4), (size_t[]){4, 4, 4, 4}, false);
    ptrdiff_t *strides[] = {&block.field.sx, &block.field.sy, &block.field.sz, &block.field.sw};
    for (unsigned axis = 0; axis < 4; axis++) {
      *strides[axis] = (ptrdiff_t)1 << 2 * axis;
    }
    zfp_stream *stream = open_on(memset(guarded(8), 0xff, 8), 8);
    uint bits = seed % 2 ? 0 : 200;
    ZFP(zfp_stream_set_params)(stream, bits, bits, 64, one_in(&state, 2) ? -1075 : -1074);
    CU_ASSERT_EQUAL(code_block("decode", form, stream, &block.field), 0);
    CU_ASSERT(!block.memory[0] && memcmp(block.memory, block.memory + 1, block.bytes - 1) == 0);
    close_both(stream);
    free(block.memory);
  }
}

static void test_meaningless_arguments_fail(void) {
  library = our_library;
  float values[4] = {1, 2, 3, 4};
  zfp_field good = {zfp_type_float, .nx = 4, .data = values};
  zfp_field bad[] = {{zfp_type_float, .nx = 4},
                     {zfp_type_float, .data = values},
                     {zfp_type_none, .nx = 4, .data = values}};
  zfp_stream *stream = open_on(guarded(ROOM), ROOM);
  for (unsigned i = 0; i < 3; i++) {
    CU_ASSERT_EQUAL(write_message(stream, &bad[i]), 0);
    CU_ASSERT_EQUAL(ZFP(zfp_decompress)(stream, &bad[i]), 0);
  }
  const double rates[] = {-1, NAN, 1e12, 9000};
  for (unsigned i = 0; i < 4; i++) {
    ZFP(zfp_stream_set_rate)(stream, rates[i], zfp_type_float, 1, zfp_false);
    CU_ASSERT_EQUAL(write_message(stream, &good), 0);
  }
  zfp_field huge = {zfp_type_float, .nx = 1 << 30, .ny = 1 << 30, .nz = 1 << 30};
  CU_ASSERT_EQUAL(ZFP(zfp_stream_maximum_size)(stream, &huge), 0);
  close_both(stream);
  stream = ZFP(zfp_stream_open)(NULL);
  CU_ASSERT_EQUAL(ZFP(zfp_compress)(stream, &good), 0);
  ZFP(zfp_stream_close)(stream);
}

static void *repeat_reference(void *argument) {
  const reference *made = argument;
  uint8_t *buffer = malloc(made->size);
  bool same = true;
  for (unsigned repeat = 0; repeat < 50; repeat++) {
    same &= rewrite(made, buffer, made->size) == made->size;
    same &= reread(made, buffer, made->size) == made->size;
  }
  free(buffer);
  return same ? argument : NULL;
}

static void test_threads_work_on_copies(void) {
  enum { THREADS = 6 };
  reference made[THREADS / 2];
  pthread_t threads[THREADS];
  for (unsigned i = 0; i < THREADS / 2; i++) {
    made[i] = make_reference(i, 8);
  }
  for (unsigned i = 0; i < THREADS; i++) {
    CU_ASSERT_EQUAL_FATAL(pthread_create(&threads[i], NULL, repeat_reference, &made[i / 2]), 0);
  }
  for (unsigned i = 0; i < THREADS; i++) {
    void *result;
    pthread_join(threads[i], &result);
    CU_ASSERT_PTR_NOT_NULL(result);
  }
  for (unsigned i = 0; i < THREADS / 2; i++) {
    release(&made[i]);
  }
}

static void test_copies_outlive_their_original(void) {
  if (!HAS_OPENMP) {
    skip_test("built without OpenMP");
    return;
  }
  library = our_library;
  zfp_stream *original = ZFP(zfp_stream_open)(NULL);
  zfp_stream *copy = ZFP(zfp_stream_open)(NULL);
  ZFP(zfp_stream_set_omp_threads)(original, 3);
  *copy = *original;
  ZFP(zfp_stream_set_omp_threads)(original, 5);
  ZFP(zfp_stream_close)(original);
  CU_ASSERT_EQUAL(ZFP(zfp_stream_omp_threads)(copy), 3);
  ZFP(zfp_stream_close)(copy);
}

const CU_TestInfo safety_tests[] = {TEST(test_overstated_size_touches_only_the_stream),
                                    TEST(test_short_buffer_fails),
                                    TEST(test_blocks_and_bits_keep_within_the_buffer),
                                    TEST(test_rate_below_the_block_header_fails),
                                    TEST(test_blocks_that_fail_are_zeros),
                                    TEST(test_blocks_of_zeros_keep_within_the_buffer),
                                    TEST(test_meaningless_arguments_fail),
                                    TEST(test_threads_work_on_copies),
                                    TEST(test_copies_outlive_their_original),
                                    CU_TEST_INFO_NULL};
