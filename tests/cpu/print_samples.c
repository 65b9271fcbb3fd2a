/* Writes the plain form's streams of some samples, and what they decode to, to standard output.
 * scripts/test-neon compares that between processors. */
#include <stdio.h>
#include <stdlib.h>

#include "reference.h"
#include "samples.h"

int main(void) {
  bool written = true;
  for (uint64_t seed = 0; seed < 600 && written; seed++) {
    sample made = random_sample(seed, 1000);
    zest_decode_job job = sample_decode_job(&made);
    uint64_t end_bit;
    written = reference_decode(&job, &end_bit) == ZEST_OK &&
              fwrite(made.stream.bytes, made.stream.size, 1, stdout) &&
              fwrite(made.field.memory.bytes, made.field.memory.size, 1, stdout);
    free_sample(&made);
  }
  return written && fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
