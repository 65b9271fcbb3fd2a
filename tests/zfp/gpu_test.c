/* A GPU policy of our libzfp against its serial one, with data and buffers on either side. */
#include "cases.h"
#include "cunit_main.h"
#include "zest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static zfp_exec_policy policy;
static zest_stream *allocator;

/* A copy of the bytes, in device memory or not. */
static uint8_t *placed(const void *bytes, size_t size, bool on_device) {
  void *copy = NULL;
  if (on_device) {
    CU_ASSERT_EQUAL_FATAL(zest_allocate(allocator, ZEST_MEMORY_DEVICE, size, &copy), ZEST_OK);
  } else {
    copy = malloc(size);
  }
  CU_ASSERT_EQUAL(zest_copy(allocator, copy, bytes, size), ZEST_OK);
  return copy;
}

static bool held_then_freed(uint8_t *memory, bool on_device, const void *expected, size_t size) {
  uint8_t *fetched = placed(memory, size, false);
  bool same = memcmp(fetched, expected, size) == 0;
  free(fetched);
  if (on_device) {
    zest_free(allocator, memory);
  } else {
    free(memory);
  }
  return same;
}

static zfp_field moved_to(uint8_t *memory, const sample *model) {
  zfp_field field = model->field;
  field.data = memory + ((uint8_t *)field.data - model->memory);
  return field;
}

static void check_case(uint64_t seed, bool data_on_device, bool buffer_on_device) {
  enum { SLACK = 64 };
  sample input = random_sample(&seed, 40);
  sample output = blank_like(&input);
  zfp_stream stream = {0};
  set_random_mode(&seed, &stream, &input);
  size_t capacity = ZFP(zfp_stream_maximum_size)(&stream, &input.field) + SLACK;
  uint8_t *bytes = memset(malloc(capacity), 0xa7, capacity);
  uint8_t *buffer = placed(bytes, capacity, buffer_on_device);
  uint8_t *source = placed(input.memory, input.bytes, data_on_device);
  uint8_t *target = placed(output.memory, output.bytes, data_on_device);

  stream.stream = ZFP(stream_open)(bytes, capacity);
  size_t size = write_message(&stream, &input.field);
  CU_ASSERT(size > 0 && read_message(&stream, output.field) == size);
  ZFP(stream_close)(stream.stream);

  zfp_field field = moved_to(source, &input);
  CU_ASSERT(ZFP(zfp_stream_set_execution)(&stream, policy));
  stream.stream = ZFP(stream_open)(buffer, size - 1);
  CU_ASSERT_EQUAL(write_message(&stream, &field), 0);
  ZFP(stream_close)(stream.stream);
  stream.stream = ZFP(stream_open)(buffer, one_in(&seed, 2) ? size : capacity);
  CU_ASSERT_EQUAL(write_message(&stream, &field), size);
  CU_ASSERT_EQUAL(read_message(&stream, moved_to(target, &input)), size);
  ZFP(stream_close)(stream.stream);

  CU_ASSERT(held_then_freed(buffer, buffer_on_device, bytes, capacity));
  CU_ASSERT(held_then_freed(source, data_on_device, input.memory, input.bytes));
  CU_ASSERT(held_then_freed(target, data_on_device, output.memory, output.bytes));
  free(bytes);
  free(input.memory);
  free(output.memory);
}

static void test_every_mode_and_placement(void) {
  for (uint64_t seed = 0; seed < 800 && !CU_get_number_of_failures(); seed++) {
    check_case(seed, seed & 1, seed & 2);
    if (CU_get_number_of_failures()) {
      printf("\nseed %" PRIu64 " failed\n", seed);
    }
  }
}

int main(int argc, char **argv) {
  if (argc != 3 || (strcmp(argv[2], "cuda") != 0 && strcmp(argv[2], "hip") != 0)) {
    fputs("usage: zfp-gpu-test OUR_LIBZFP cuda|hip\n", stderr);
    return EXIT_FAILURE;
  }
  library = open_library(argv[1]);
  policy = strcmp(argv[2], "cuda") == 0 ? zfp_exec_cuda : zfp_exec_hip;
  allocator = zest_stream_open();
  int status = TEST_SKIPPED;
  if (zest_stream_set_execution(allocator, (zest_exec)policy) == ZEST_OK) {
    const CU_TestInfo tests[] = {TEST(test_every_mode_and_placement), CU_TEST_INFO_NULL};
    status = run_tests((const CU_TestInfo *const[]){tests, NULL}, NULL);
  } else {
    puts(zest_stream_error(allocator));
  }
  zest_stream_close(allocator);
  return status;
}
