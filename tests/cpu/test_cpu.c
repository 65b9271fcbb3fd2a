/* The CPU back ends against the plain form, on every instruction set that the processor has. The
 * optional arguments are a filter on test names and the number of samples for each test. */
#include <stdio.h>
#include <stdlib.h>

#include "cunit_main.h"
#include "serial/engine.h"
#include "trials.h"

static uint64_t samples = 400;

static void encoding(void) { CU_ASSERT(passes_everywhere(encodes_alike, 1000000, 2 * samples)); }
static void fitting(void) { CU_ASSERT(fits_alike(6 * samples)); }
static void thorough_fitting(void) { CU_ASSERT(fits_thoroughly_alike(2 * samples)); }
static void small_buffers(void) {
  CU_ASSERT(passes_everywhere(reports_a_small_buffer, 2000000, samples));
}

static void decoding(void) { CU_ASSERT(passes_everywhere(decodes_alike, 3000000, samples)); }

static void overstated_sizes(void) {
  CU_ASSERT(passes_everywhere(decodes_within_an_overstated_size, 4000000, samples));
}

static void longer_sources(void) {
  CU_ASSERT(passes_everywhere(decodes_out_of_a_longer_source, 5000000, samples));
}

static void boxes(void) { CU_ASSERT(passes_everywhere(decodes_a_box, 6000000, samples)); }

static void boxes_of_long_strips(void) { CU_ASSERT(decodes_boxes_of_long_strips(samples / 8)); }

static void indexes(void) {
  CU_ASSERT(passes_everywhere(decodes_with_an_index, 11000000, samples));
}

static void damaged_streams(void) {
  CU_ASSERT(passes_everywhere(decodes_damage_alike, 7000000, samples));
}

static void wrong_indexes(void) {
  CU_ASSERT(passes_everywhere(notices_a_wrong_index, 8000000, samples));
}

static void damaged_streams_with_indexes(void) {
  CU_ASSERT(passes_everywhere(judges_damage_by_an_index, 12000000, samples));
}

static void long_free_streams(void) { CU_ASSERT(decodes_long_free_streams(samples / 4)); }

static void walking(void) { CU_ASSERT(passes_everywhere(walks_alike, 9000000, samples)); }

static void walking_across(void) { CU_ASSERT(walks_across_alike(samples / 8)); }

static void ranges(void) { CU_ASSERT(passes_everywhere(finds_the_range, 10000000, samples)); }

static void resynchronization(void) {
#if !defined(ZEST_HAVE_OPENMP)
  skip_test("built without OpenMP");
#endif
  CU_ASSERT(resynchronizes(samples / 8));
}

static void single_blocks(void) { CU_ASSERT(codes_single_blocks(10 * samples)); }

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
                                      TEST(fitting),
                                      TEST(thorough_fitting),
                                      TEST(small_buffers),
                                      TEST(decoding),
                                      TEST(overstated_sizes),
                                      TEST(longer_sources),
                                      TEST(boxes),
                                      TEST(boxes_of_long_strips),
                                      TEST(indexes),
                                      TEST(damaged_streams),
                                      TEST(wrong_indexes),
                                      TEST(damaged_streams_with_indexes),
                                      TEST(long_free_streams),
                                      TEST(walking),
                                      TEST(walking_across),
                                      TEST(ranges),
                                      TEST(resynchronization),
                                      TEST(single_blocks),
                                      TEST(capping_the_instruction_set),
                                      CU_TEST_INFO_NULL};
  samples = argc > 2 ? strtoull(argv[2], NULL, 10) : samples;
  return run_tests((const CU_TestInfo *const[]){tests, NULL}, argc > 1 ? argv[1] : NULL);
}
