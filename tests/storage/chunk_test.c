/* Chunks of seeded shapes, written a part at a time as a store would. */
#include "cunit_main.h"
#include "random.h"
#include "storage/chunk.h"
#include "storage/values.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double tolerance = 0.25;

typedef struct stored {
  void *bytes;
  size_t size;
} stored;

static zest_chunk_coder open_coder(void) {
  zest_chunk_coder coder = {
      zest_stream_open(), {ZEST_CHUNK_TOLERANCE, tolerance}, .remembers = true};
  zest_stream_set_option(coder.stream, ZEST_OPTION_FIT, ZEST_FIT_FAST);
  zest_stream_set_option(coder.stream, ZEST_OPTION_KEEP_MISSING, 1);
  return coder;
}

static stored encode(const zest_array *chunk, const float *values) {
  zest_chunk_coder coder = open_coder();
  stored made = {0};
  CU_ASSERT_EQUAL(zest_encode_chunk(&coder, chunk, values, &made.bytes, &made.size), ZEST_OK);
  zest_stream_close(coder.stream);
  return made;
}

static zest_status decode(const zest_array *chunk, stored from, float *values) {
  zest_chunk_coder coder = open_coder();
  zest_status status = zest_decode_chunk(&coder, chunk, values, from.bytes, from.size);
  zest_stream_close(coder.stream);
  return status;
}

static zest_array random_chunk(uint64_t *seed) {
  zest_array chunk = {ZEST_FLOAT, .dims = (uint32_t)random_between(seed, 1, 5)};
  for (unsigned axis = 0; axis < chunk.dims; axis++) {
    chunk.size[axis] = (uint64_t)random_between(seed, 2, 1 + 40 / chunk.dims);
  }
  chunk.separate = one_in(seed, 3) ? (uint32_t)random_below(seed, 1U << chunk.dims) : 0;
  return chunk;
}

static void write_box(const zest_array *chunk, const zest_chunk_box *box, uint64_t *seed,
                      float *values, float *wanted) {
  for (uint64_t number = 0; number < zest_box_values(chunk, box); number++) {
    size_t place = zest_box_offset(chunk, box, number) / sizeof(float);
    values[place] = wanted[place] = (float)(10 + sin((double)place / 9) + random_real(seed));
  }
}

static bool is_within_tolerance(const zest_array *chunk, const float *values, const float *wanted) {
  bool is_within = true;
  for (uint64_t place = 0; place < zest_count_values(chunk); place++) {
    is_within &= fabsf(values[place] - wanted[place]) <= (wanted[place] ? tolerance : 0);
  }
  return is_within;
}

static void slabs_keep_the_tolerance_and_padding_is_exact(void) {
  for (uint64_t number = 0; number < 300; number++) {
    uint64_t seed = number;
    zest_array chunk = random_chunk(&seed);
    float *values = calloc(1, zest_count_bytes(&chunk));
    float *wanted = calloc(1, zest_count_bytes(&chunk));
    zest_chunk_box box = {0};
    for (unsigned axis = 0; axis < chunk.dims; axis++) {
      box.size[axis] = 1 + random_below(&seed, chunk.size[axis]);
    }
    unsigned cut = (unsigned)random_below(&seed, chunk.dims);
    for (uint64_t end = box.size[cut]; box.origin[cut] < end; box.origin[cut] += box.size[cut]) {
      box.size[cut] = 1 + random_below(&seed, (end - box.origin[cut] + 1) / 2);
      write_box(&chunk, &box, &seed, values, wanted);
      stored made = encode(&chunk, values);
      CU_ASSERT_EQUAL(decode(&chunk, made, values), ZEST_OK);
      CU_ASSERT(is_within_tolerance(&chunk, values, wanted));
      free(made.bytes);
    }
    free(values);
    free(wanted);
  }
}

static void changes_are_bounded_tightly(void) {
  for (uint64_t number = 0; number < 2000; number++) {
    uint64_t seed = number;
    zest_array chunk = random_chunk(&seed);
    float *values = calloc(1, zest_count_bytes(&chunk));
    float *zeros = calloc(1, zest_count_bytes(&chunk));
    uint64_t first[ZEST_MAX_AXES], end[ZEST_MAX_AXES] = {0};
    memcpy(first, chunk.size, sizeof first);
    for (uint64_t changes = 1 + random_below(&seed, 4); changes; changes--) {
      zest_chunk_box one = {0};
      for (unsigned axis = 0; axis < chunk.dims; axis++) {
        uint64_t place = one.origin[axis] = random_below(&seed, chunk.size[axis]);
        one.size[axis] = 1;
        first[axis] = place < first[axis] ? place : first[axis];
        end[axis] = place < end[axis] ? end[axis] : place + 1;
      }
      values[zest_box_offset(&chunk, &one, 0) / sizeof(float)] = 1;
    }
    zest_chunk_box found = zest_bound_changes(&chunk, values, zeros, number % 2);
    for (unsigned axis = 0; axis < chunk.dims; axis++) {
      CU_ASSERT(found.origin[axis] == first[axis] && found.size[axis] == end[axis] - first[axis]);
    }
    free(values);
    free(zeros);
  }
}

static void every_cut_is_refused(void) {
  zest_array chunk = {ZEST_FLOAT, 2, .size = {7, 6}};
  float values[42] = {0}, wanted[42];
  write_box(&chunk, &(zest_chunk_box){.size = {5, 5}}, &(uint64_t){1}, values, wanted);
  stored made = encode(&chunk, values);
  for (size_t size = 0; size < made.size; size++) {
    stored cut = {memcpy(malloc(size + !size), made.bytes, size), size};
    CU_ASSERT_EQUAL(decode(&chunk, cut, values), ZEST_ERROR_CORRUPT);
    free(cut.bytes);
  }
  free(made.bytes);
}

int main(int count, char **arguments) {
  const CU_TestInfo tests[] = {TEST(slabs_keep_the_tolerance_and_padding_is_exact),
                               TEST(changes_are_bounded_tightly), TEST(every_cut_is_refused),
                               CU_TEST_INFO_NULL};
  return run_tests((const CU_TestInfo *const[]){tests, NULL}, count > 1 ? arguments[1] : NULL);
}
