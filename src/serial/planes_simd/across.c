/* The plane coder across lanes, built for each x86 instruction set. ZEST_EXPORT names the result:
 * 1D and 2D for a ZEST_WIDTH of 32, and 3D for 64, whatever the width of the values. */
#if ZEST_WIDTH == 32

#include "serial/planes_simd/decode_across.h"
#include "serial/planes_simd/decode_squares.h"
#include "serial/planes_simd/encode_across.h"
#include "serial/planes_simd/measure_squares.h"

static bool encode(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                   zest_output *output) {
  if (coding->dims == 1) {
    encode_lanes(coding, 1, bundle, blocks, output);
  } else {
    encode_lanes(coding, 2, bundle, blocks, output);
  }
  return true;
}

static bool decode(const zest_coding *coding, const zest_input *input, const zest_claims *claims,
                   zest_bundle *bundle, unsigned blocks) {
  if (coding->dims == 1) {
    return claims ? decode_lanes(coding, input, claims, bundle, blocks)
                  : decode_lanes(coding, input, NULL, bundle, blocks);
  }
  if (blocks == ZEST_BUNDLE_BLOCKS) { /* loops of a known length are faster */
    decode_squares(coding, input, claims, bundle, ZEST_BUNDLE_BLOCKS);
  } else {
    decode_squares(coding, input, claims, bundle, blocks);
  }
  return true;
}

static void measure(const zest_coding *coding, const uint8_t *bytes, uint32_t limit,
                    const uint32_t *starts, uint32_t *ends) {
  measure_squares(coding, bytes, limit, starts, ends);
}

const zest_lane_coder ZEST_EXPORT = {encode, decode, measure, ZEST_BUNDLE_BLOCKS};

#else

#include "serial/planes_simd/decode_cubes.h"
#include "serial/planes_simd/encode_cubes.h"

static bool encode(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                   zest_output *output) {
  return encode_cubes(coding, bundle, blocks, output);
}

static bool decode(const zest_coding *coding, const zest_input *input, const zest_claims *claims,
                   zest_bundle *bundle, unsigned blocks) {
  decode_cubes(coding, input, claims, bundle, blocks);
  return true;
}

const zest_lane_coder ZEST_EXPORT = {encode, decode, NULL, LANES == 4 ? 3 : 11};

#endif
