/* The plane coder, built once for each set of bit instructions. ZEST_EXPORT names the result. */
#include "serial/coder/decode.h"
#include "serial/coder/encode.h"

#define DEFINE_CODER(dims, encode, decode, measure)                                                \
  static unsigned encode(const zest_coding *coding, zest_batch *batch, unsigned first,             \
                         unsigned end, zest_output *output) {                                      \
    return encode_blocks(coding, batch, first, end, output, dims);                                 \
  }                                                                                                \
  static void decode(const zest_coding *coding, zest_input *input, zest_batch *batch,              \
                     unsigned first, unsigned end) {                                               \
    decode_blocks(coding, input, batch, first, end, dims);                                         \
  }                                                                                                \
  static void measure(const zest_coding *coding, zest_input *input, uint32_t *bits,                \
                      unsigned count) {                                                            \
    measure_blocks(coding, input, bits, count, dims);                                              \
  }

DEFINE_CODER(1, encode_1d, decode_1d, measure_1d)
DEFINE_CODER(2, encode_2d, decode_2d, measure_2d)
DEFINE_CODER(3, encode_3d, decode_3d, measure_3d)
DEFINE_CODER(4, encode_4d, decode_4d, measure_4d)

const zest_coder ZEST_EXPORT[] = {{encode_1d, decode_1d, measure_1d},
                                  {encode_2d, decode_2d, measure_2d},
                                  {encode_3d, decode_3d, measure_3d},
                                  {encode_4d, decode_4d, measure_4d}};
