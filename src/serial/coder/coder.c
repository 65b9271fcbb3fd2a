/* The plane coder, built once for each set of bit instructions. ZEST_EXPORT names the result. */
#include "serial/coder/decode.h"
#include "serial/coder/decode_free.h"
#include "serial/coder/encode.h"

#define DEFINE_CODER(dims, encode, decode, measure)                                                \
  static unsigned encode(const zest_coding *coding, zest_batch *batch, unsigned first,             \
                         unsigned end, zest_output *output) {                                      \
    return encode_blocks(coding, batch, first, end, output, dims);                                 \
  }                                                                                                \
  static __attribute__((noinline)) void decode(const zest_coding *coding, zest_input *input,       \
                                               zest_batch *batch, unsigned first, unsigned end) {  \
    decode_blocks(coding, input, batch, first, end, dims);                                         \
  }                                                                                                \
  static __attribute__((noinline)) void measure(const zest_coding *coding, zest_input *input,      \
                                                uint32_t *bits, unsigned count) {                  \
    measure_blocks(coding, input, bits, count, dims);                                              \
  }

DEFINE_CODER(1, encode_1d, decode_1d, measure_1d)
DEFINE_CODER(2, encode_2d, decode_2d, measure_2d)
DEFINE_CODER(3, encode_3d, decode_3d, measure_3d)
DEFINE_CODER(4, encode_4d, decode_4d, measure_4d)

/* Takes turns between the form for free lengths and the general one. `batch` may be NULL. */
ZEST_INLINE void read_small(const zest_coding *coding, unsigned dims, zest_input *input,
                            zest_batch *batch, block_run run) {
  run.safe = HAS_FREE_FORM(dims) && zest_has_free_lengths(coding) ? safe_bits(coding, input) : 0;
  while ((run.next = get_free_blocks(coding, dims, input, batch, run)) < run.end) {
    unsigned first = (unsigned)run.next;
    run.next = input->bit < run.safe ? first + 1 : run.end;
    if (batch) {
      (dims == 1 ? decode_1d : decode_2d)(coding, input, batch, first, (unsigned)run.next);
    } else {
      (dims == 1 ? measure_1d : measure_2d)(coding, input, run.lengths + first,
                                            (unsigned)run.next - first);
    }
  }
}

static __attribute__((nonnull)) void decode_small(const zest_coding *coding, zest_input *input,
                                                  zest_batch *batch, unsigned first, unsigned end) {
  block_run run = {.lengths = batch->bits, .next = first, .end = end};
  if (coding->dims == 1) {
    read_small(coding, 1, input, batch, run);
  } else {
    read_small(coding, 2, input, batch, run);
  }
}

static void measure_small(const zest_coding *coding, zest_input *input, uint32_t *bits,
                          unsigned count) {
  block_run run = {.lengths = bits, .end = count};
  if (coding->dims == 1) {
    read_small(coding, 1, input, NULL, run);
  } else {
    read_small(coding, 2, input, NULL, run);
  }
}

const zest_coder ZEST_EXPORT[] = {{encode_1d, decode_small, measure_small},
                                  {encode_2d, decode_small, measure_small},
                                  {encode_3d, decode_3d, measure_3d},
                                  {encode_4d, decode_4d, measure_4d}};
