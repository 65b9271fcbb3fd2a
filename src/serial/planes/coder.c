/* The plane coder, built once for each set of bit instructions. ZEST_EXPORT names the result. */
#include "serial/planes/decode_free.h"
#include "serial/planes/encode.h"

/* Reads blocks [first, end) into the bundle, or with no bundle only finds their `lengths`. */
typedef void general_form(const zest_coding *coding, zest_input *input, zest_bundle *bundle,
                          uint32_t *lengths, unsigned first, unsigned end);

/* The free form has got from the run's next block to `reached`. The general one reads that block;
 * or all that are left, near the input's end or where the free form makes no headway. */
ZEST_INLINE size_t end_of_general_turn(const zest_input *input, const block_run *run,
                                       size_t reached) {
  return input->bit < run->safe && reached > run->next ? reached + 1 : run->end;
}

ZEST_INLINE void read_in_turns(const zest_coding *coding, unsigned dims, zest_input *input,
                               zest_bundle *bundle, uint32_t *lengths, unsigned first, unsigned end,
                               general_form *general) {
  block_run run = {lengths, first, end, free_bits(coding, dims, input)};
  if (input->bit >= run.safe) {
    general(coding, input, bundle, lengths, first, end);
    return;
  }
  size_t pitch = zest_block_bytes(dims, coding->width);
  if (bundle && dims == 3) {
    memset(bundle->strings + first * pitch, 0, (end - first) * pitch);
  }
  for (size_t reached; (reached = get_free_blocks(coding, dims, input, bundle, run)) < end;) {
    run.next = end_of_general_turn(input, &run, reached);
    general(coding, input, bundle, lengths, (unsigned)reached, (unsigned)run.next);
  }
}

/* The general forms stay apart, so that they take no registers from the free ones. */
#define DEFINE_CODER(dims, encode, decode, measure, decode_general, measure_general)               \
  static unsigned encode(const zest_coding *coding, zest_bundle *bundle, unsigned first,           \
                         unsigned end, zest_output *output) {                                      \
    return encode_blocks(coding, bundle, first, end, output, dims);                                \
  }                                                                                                \
  static __attribute__((noinline)) void decode_general(                                            \
      const zest_coding *coding, zest_input *input, zest_bundle *bundle, uint32_t *lengths,        \
      unsigned first, unsigned end) {                                                              \
    (void)lengths;                                                                                 \
    decode_blocks(coding, input, bundle, first, end, dims);                                        \
  }                                                                                                \
  static __attribute__((noinline)) void measure_general(                                           \
      const zest_coding *coding, zest_input *input, zest_bundle *bundle, uint32_t *lengths,        \
      unsigned first, unsigned end) {                                                              \
    (void)bundle;                                                                                  \
    measure_blocks(coding, input, lengths + first, end - first, dims);                             \
  }                                                                                                \
  static __attribute__((nonnull)) void decode(const zest_coding *coding, zest_input *input,        \
                                              zest_bundle *bundle, unsigned first, unsigned end) { \
    read_in_turns(coding, dims, input, bundle, bundle->bits, first, end, decode_general);          \
  }                                                                                                \
  static void measure(const zest_coding *coding, zest_input *input, uint32_t *bits,                \
                      unsigned count) {                                                            \
    read_in_turns(coding, dims, input, NULL, bits, 0, count, measure_general);                     \
  }

DEFINE_CODER(1, encode_1d, decode_1d, measure_1d, decode_any_1d, measure_any_1d)
DEFINE_CODER(2, encode_2d, decode_2d, measure_2d, decode_any_2d, measure_any_2d)
DEFINE_CODER(3, encode_3d, decode_3d, measure_3d, decode_any_3d, measure_any_3d)
DEFINE_CODER(4, encode_4d, decode_4d, measure_4d, decode_any_4d, measure_any_4d)

const zest_coder ZEST_EXPORT[] = {{encode_1d, decode_1d, measure_1d},
                                  {encode_2d, decode_2d, measure_2d},
                                  {encode_3d, decode_3d, measure_3d},
                                  {encode_4d, decode_4d, measure_4d}};
