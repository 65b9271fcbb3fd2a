/* The CPU back ends against the plain form, on every instruction set that the processor has. The
 * optional arguments are a filter on test names and the number of samples for each test. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "checks.h"
#include "cunit_main.h"
#include "random.h"
#include "reference.h"
#include "serial/engine.h"
#include "serial/single_block.h"

static uint64_t samples_a_test = 400;

static void report(bool passed, const char *what, const sample *made, uint64_t seed) {
  const zest_coding *coding = &made->coding;
  if (!passed) {
    fprintf(stderr, "%s, seed %llu: %s%u, %uD, bits %u to %u, precision %u, minexp %d\n", what,
            (unsigned long long)seed, coding->floating ? "f" : "i", coding->width, coding->dims,
            coding->minbits, coding->maxbits, coding->maxprec, coding->minexp);
  }
  CU_ASSERT(passed);
}

static void check_threads(check *run, sample *made, uint64_t seed) {
#if defined(ZEST_HAVE_OPENMP)
  subject tested = {&zest_omp_backend, {.threads = 2 + seed % 3}};
  tested.context.chunk = 1 + random_below(&made->random, seed % 2 ? 8 : made->blocks / 2);
  CU_ASSERT_EQUAL(tested.backend->open(&tested.context), ZEST_OK);
  report(run(&tested, made), "OpenMP", made, seed);
  tested.backend->close(&tested.context);
#else
  (void)run, (void)made, (void)seed;
#endif
}

static void check_samples(check *run, uint64_t first_seed) {
  const zest_engine *engines[ZEST_MAX_ENGINES];
  unsigned count = zest_list_engines(engines);
  for (uint64_t seed = first_seed; seed < first_seed + samples_a_test; seed++) {
    sample made = random_sample(seed, seed % 16 ? 1000 : 12000);
    for (unsigned i = 0; i < count; i++) {
      subject tested = {&zest_serial_backend, {.state = (void *)engines[i]}};
      report(run(&tested, &made), engines[i]->name, &made, seed);
    }
    check_threads(run, &made, seed);
    free_sample(&made);
  }
}

static void encoding(void) {
  check_samples(encodes_alike, 1000000);
  check_samples(encodes_alike, 1500000);
}

static void small_buffers(void) { check_samples(reports_a_small_buffer, 2000000); }
static void decoding(void) { check_samples(decodes_alike, 3000000); }
static void overstated_sizes(void) { check_samples(decodes_within_an_overstated_size, 4000000); }
static void longer_sources(void) { check_samples(decodes_out_of_a_longer_source, 5000000); }
static void boxes(void) { check_samples(decodes_a_box, 6000000); }
static void damaged_streams(void) { check_samples(decodes_damage_alike, 7000000); }
static void wrong_indexes(void) { check_samples(notices_a_wrong_index, 8000000); }
static void walking(void) { check_samples(walks_alike, 9000000); }
static void ranges(void) { check_samples(finds_the_range, 10000000); }

/* Parses of constant and periodic data need never meet. */
static void resynchronization(void) {
  static const texture textures[] = {TEXTURE_CONSTANT, TEXTURE_PERIODIC, TEXTURE_SPARSE,
                                     TEXTURE_SMOOTH};
  for (uint64_t seed = 0; seed < samples_a_test / 8; seed++) {
    sample made = textured_sample(seed, 40000, textures[seed % 4]);
    check_threads(decodes_alike, &made, seed);
    check_threads(decodes_out_of_a_longer_source, &made, seed);
    check_threads(walks_alike, &made, seed);
    free_sample(&made);
  }
}

static bool encodes_single_block(const sample *made) {
  const void *values = made->field.view.data;
  guarded buffer = guarded_allocate(made->stream.size);
  uint64_t start = made->starts[0], bits = made->starts[1] - start;
  bool same =
      zest_encode_single_block(&made->coding, values, buffer.bytes, buffer.size, start) == bits &&
      memcmp(buffer.bytes, made->stream.bytes, buffer.size) == 0 &&
      !zest_encode_single_block(&made->coding, values, buffer.bytes + 1, buffer.size - 1, start);
  guarded_free(buffer);
  return same;
}

static bool decodes_single_block(const sample *made) {
  array expected = array_like(&made->field), found = array_like(&made->field);
  zest_decode_job job = {made->coding, expected.view, .source = sample_source(made)};
  const uint8_t *stream = made->stream.bytes;
  uint64_t start = made->starts[0], end = 0;
  memcpy(job.field_size, job.view.size, sizeof job.field_size);
  bool same =
      reference_decode(&job, &end) == ZEST_OK &&
      zest_decode_single_block(&job.coding, found.view.data, stream, UINT64_MAX, start) ==
          end - start &&
      memcmp(found.memory.bytes, expected.memory.bytes, found.memory.size) == 0 &&
      !zest_decode_single_block(&job.coding, found.view.data, stream, made->stream.size - 1, start);
  guarded_free(expected.memory);
  guarded_free(found.memory);
  return same;
}

static void single_blocks(void) {
  for (uint64_t seed = 0; seed < 10 * samples_a_test; seed++) {
    sample made = random_sample(seed, 1);
    if (!made.coding.keep_missing) {
      made.coding.check_tolerance = false;
      report(encodes_single_block(&made), "encoding", &made, seed);
      report(decodes_single_block(&made), "decoding", &made, seed);
    }
    free_sample(&made);
  }
}

static void capping_the_instruction_set(void) {
  const zest_engine *engines[ZEST_MAX_ENGINES];
  unsigned count = zest_list_engines(engines);
  for (unsigned i = 0; i < count; i++) {
    setenv("ZEST_ISA", engines[i]->name, 1);
    CU_ASSERT_STRING_EQUAL(zest_choose_engine()->name, engines[i]->name);
  }
  unsetenv("ZEST_ISA");
  CU_ASSERT_PTR_EQUAL(zest_choose_engine(), engines[count - 1]);
  printf("instruction sets up to %s\n", engines[count - 1]->name);
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(encoding),
                                      TEST(small_buffers),
                                      TEST(decoding),
                                      TEST(overstated_sizes),
                                      TEST(longer_sources),
                                      TEST(boxes),
                                      TEST(damaged_streams),
                                      TEST(wrong_indexes),
                                      TEST(walking),
                                      TEST(ranges),
                                      TEST(resynchronization),
                                      TEST(single_blocks),
                                      TEST(capping_the_instruction_set),
                                      CU_TEST_INFO_NULL};
  samples_a_test = argc > 2 ? strtoull(argv[2], NULL, 10) : samples_a_test;
  return run_tests((const CU_TestInfo *const[]){tests, NULL}, argc > 1 ? argv[1] : NULL);
}
