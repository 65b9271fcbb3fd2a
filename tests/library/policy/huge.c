/* A field of more than 2^32 values: zeros, and a last slab that must come back. It runs only if
 * ZEST_TEST_HUGE is set, and then needs 1 GiB of host memory and, on a GPU, 17 GiB there. */
#include "round_trip.h"

#include <math.h>
#include <sys/mman.h>

enum { SIDE = 2048, DEPTH = 1024, CAPACITY = 600 << 20 };

static const size_t slab_start = sizeof(float) * SIDE * SIDE * DEPTH;

static void check_slab(const uint8_t *slab, const array *due) {
  blob found = new_blob(due->memory.size);
  CHECK_OK(zest_copy(subject, found.bytes, slab, found.size));
  CHECK(same_blobs(found, due->memory));
  free(found.bytes);
}

static void check_huge(sample *slab, uint8_t *data, void *buffer) {
  zest_field field = zest_field_3d(ZEST_FLOAT, SIDE, SIDE, DEPTH + 4);
  zest_region region = {.origin = {0, 0, DEPTH}, .box = slab->values.field};
  size_t slab_bytes = slab->values.memory.size;
  zest_result result;
  use_sample(slab);
  round_trip due = reference_trip(slab);
  CHECK_OK(zest_copy(subject, data + slab_start, slab->values.memory.bytes, slab_bytes));
  if (CHECK_OK(zest_compress(subject, &field, data, buffer, CAPACITY, &result))) {
    CHECK_OK(
        zest_decompress_region(subject, &field, &region, data + slab_start, buffer, result.size));
    check_slab(data + slab_start, &due.decoded);
  }
  /* On the host, writing the zeros would take real memory. */
  if (on_gpu() && result.status == ZEST_OK) {
    CHECK_OK(zest_copy(subject, data + slab_start, data, slab_bytes));
    CHECK_OK(zest_decompress(subject, &field, data, buffer, result.size, NULL));
    check_slab(data + slab_start, &due.decoded);
  }
  free_trip(&due);
}

static void check_modes(sample *slab, uint8_t *data, void *buffer) {
  float *values = array_data(&slab->values);
  for (uint64_t place = 0; place < slab->values.count; place++) {
    values[place] = place % 100003 < 9 ? NAN : (float)(place % 509) / 3;
  }
  slab->settings = (settings){ZEST_MODE_RATE, .number = 1};
  check_huge(slab, data, buffer);
  slab->settings = (settings){ZEST_MODE_ACCURACY, .number = 0.1, .index = true};
  check_huge(slab, data, buffer);
  slab->settings.keep_missing = true;
  check_huge(slab, data, buffer);
}

static void check_on_device(sample *slab, const void *zeros, size_t size) {
  void *data = NULL;
  void *buffer = NULL;
  if (CHECK_OK(zest_allocate(subject, ZEST_MEMORY_DEVICE, size, &data)) &&
      CHECK_OK(zest_allocate(subject, ZEST_MEMORY_DEVICE, CAPACITY, &buffer)) &&
      CHECK_OK(zest_copy(subject, data, zeros, size))) {
    check_modes(slab, data, buffer);
  }
  CHECK_OK(zest_free(subject, data));
  CHECK_OK(zest_free(subject, buffer));
}

static void huge_fields_round_trip(void) {
  if (!getenv("ZEST_TEST_HUGE")) {
    skip_test("ZEST_TEST_HUGE is not set");
    return;
  }
  sample slab = {.values = new_array(zest_field_3d(ZEST_FLOAT, SIDE, SIDE, 4)), .pattern = "slab"};
  size_t size = slab_start + slab.values.memory.size;
  uint8_t *zeros = mmap(NULL, size + CAPACITY, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (CHECK(zeros != MAP_FAILED)) {
    if (on_gpu()) {
      check_on_device(&slab, zeros, size);
    } else {
      check_modes(&slab, zeros, zeros + size);
    }
    munmap(zeros, size + CAPACITY);
  }
  free_array(&slab.values);
}

const CU_TestInfo huge_tests[] = {TEST(huge_fields_round_trip), CU_TEST_INFO_NULL};
