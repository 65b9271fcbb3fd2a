/* A short run of the trials for scripts/test-neon, where there is no CUnit. */
#include <stdio.h>
#include <stdlib.h>

#include "serial/engine.h"
#include "trials.h"

enum { SAMPLES = 150 };

int main(void) {
  check *const checks[] = {
      encodes_alike, encodes_alike,        decodes_alike, decodes_within_an_overstated_size,
      decodes_a_box, decodes_damage_alike, walks_alike,   finds_the_range};
  bool passed = codes_single_blocks(10 * SAMPLES) && fits_alike(2 * SAMPLES) &&
                fits_thoroughly_alike(SAMPLES);
  for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
    passed &= passes_everywhere(checks[i], i * SAMPLES, SAMPLES);
  }
  const char *best = zest_choose_engine()->name;
  printf("instruction sets up to %s: %s\n", best, passed ? "passed" : "FAILED");
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
