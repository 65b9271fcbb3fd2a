/* Reads 1D to 3D blocks whose lengths are free. Each starts where the one before ends, so what
 * counts is the time to find that end, which is shorter with no budget to watch. */
#ifndef ZEST_SERIAL_PLANES_DECODE_FREE_H
#define ZEST_SERIAL_PLANES_DECODE_FREE_H

#include "serial/planes/decode.h"
#include "serial/planes/decode_line.h"
#include "serial/planes/decode_searches.h"

/* Blocks that start below this bit can be read here; 0 if the coding is not served. */
ZEST_INLINE uint64_t free_bits(const zest_coding *coding, unsigned dims, const zest_input *input) {
#if defined(ZEST_USE_PDEP)
  const unsigned fewest_dims = 1;
#else
  const unsigned fewest_dims = 2;
#endif
  bool served = dims >= fewest_dims && dims <= 3 && !input->tight && zest_has_free_lengths(coding);
  return served ? safe_bits(coding, input, ZEST_FREE_READ_AHEAD_BYTES) : 0;
}

ZEST_INLINE bool get_free_planes(block_reader *in, uint8_t *string, uint64_t planes,
                                 unsigned dims) {
#if defined(ZEST_USE_PDEP)
  if (dims == 1) {
    return get_line(in, string, planes);
  }
#endif
  return dims > 1 && get_searches(in, string, planes, zest_block_values(dims));
}

typedef struct block_run {
  uint32_t *lengths;
  size_t next;
  size_t end;
  uint64_t safe; /* from free_bits */
} block_run;

ZEST_INLINE size_t get_free_run(const zest_coding *coding, unsigned dims, zest_input *input,
                                zest_bundle *bundle, block_run run) {
  block_reader in = {.bytes = input->bytes, .bit = input->bit, .stores = bundle != NULL};
  size_t block = run.next;
  for (; block < run.end && in.bit < run.safe; block++) {
    uint64_t start = in.bit;
    uint32_t exponent;
    uint64_t planes = get_header(&in, coding, dims, &exponent);
    uint8_t *string = NULL;
    if (bundle) {
      bundle->exponent[block] = exponent;
      bundle->planes[block] = (uint32_t)planes;
      string = bundle->strings + block * zest_block_bytes(dims, coding->width);
    }
    if (LIKELY(planes) && UNLIKELY(!get_free_planes(&in, string, planes, dims))) {
      in.bit = start;
      break;
    }
    run.lengths[block] = (uint32_t)(in.bit - start);
  }
  input->bit = in.bit;
  return block;
}

/* Returns the first block that is left to the general form. With no bundle, it only finds lengths.
 * Tests of the coding count in so short a loop, so the usual codings each get their own copy. */
ZEST_INLINE size_t get_free_blocks(const zest_coding *shared, unsigned dims, zest_input *input,
                                   zest_bundle *bundle, block_run run) {
  zest_coding coding = *shared;
  if (zest_is_reversible(&coding)) {
    return get_free_run(&coding, dims, input, bundle, run);
  }
  if (!coding.floating) {
    return get_free_run(&coding, dims, input, bundle, run);
  }
  if (coding.width == 32) {
    return get_free_run(&coding, dims, input, bundle, run);
  }
  coding.width = 64;
  return get_free_run(&coding, dims, input, bundle, run);
}

#endif
