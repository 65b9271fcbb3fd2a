/* Several threads on one core. They give their walks up partway and leave jobs to one thread, which
 * must change no result. */
#include <math.h>
#include <sched.h>

#include "round_trip.h"

/* Its blocks are mostly padding, so that it takes long for its size. */
static sample make_needle(unsigned chunk) {
  enum { VALUES = 1 << 19 };
  float *values = (float *)new_blob(VALUES * sizeof(float)).bytes;
  for (size_t i = 0; i < VALUES; i++) {
    values[i] = sinf((float)i / 50) + (float)(i * i % 101) / 100;
  }
  settings chosen = {
      .mode = ZEST_MODE_ACCURACY, .number = 1e-3, .no_header = true, .threads = 3, .chunk = chunk};
  sample made = sample_of(zest_field_3d(ZEST_FLOAT, 1, 1, VALUES), values, chosen);
  free(values);
  return made;
}

static void check_reading(const sample *given, const round_trip *due, uint32_t flags) {
  const zest_field *field = &given->values.field;
  const zest_piece piece = {.flags = flags};
  blob whole = due->stream;
  array decoded = new_array(*field);
  zest_result result;
  CHECK_OK(zest_decompress_piece(subject, field, array_data(&decoded), whole.bytes, whole.size,
                                 &piece, &result));
  CHECK(result.bits == due->result.bits && same_blobs(decoded.memory, due->decoded.memory));
  CHECK_OK(zest_index_piece(subject, field, whole.bytes, whole.size, &piece, &result));
  CHECK(result.bits == due->result.bits);
  CHECK_STATUS(zest_decompress_piece(subject, field, array_data(&decoded), whole.bytes,
                                     whole.size - 100, &piece, NULL),
               ZEST_ERROR_TRUNCATED);
  free_array(&decoded);
}

/* A region of a stream with no index needs the walk's lengths. */
static void check_region(const sample *given, const round_trip *due) {
  const zest_field *field = &given->values.field;
  array decoded = new_array(*field);
  CHECK_OK(zest_decompress_region(subject, field, &(zest_region){.box = *field},
                                  array_data(&decoded), due->stream.bytes, due->stream.size));
  CHECK(same_blobs(decoded.memory, due->decoded.memory));
  free_array(&decoded);
}

static void one_core_gives_the_same_results(void) {
  static const unsigned chunks[] = {1024, 0};
  for (size_t i = 0; i < sizeof chunks / sizeof *chunks; i++) {
    sample given = make_needle(chunks[i]);
    round_trip due = reference_trip(&given);
    check_round_trip(&given);
    check_reading(&given, &due, 0);
    check_reading(&given, &due, ZEST_PIECE_SIZE_IS_BOUND);
    check_region(&given, &due);
    free_trip(&due);
    free_array(&given.values);
  }
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(one_core_gives_the_same_results), CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, NULL};
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  return sched_setaffinity(0, sizeof one, &one) ? EXIT_FAILURE : run_on_policy(argc, argv, lists);
}
