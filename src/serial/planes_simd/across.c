/* The plane coder across lanes, built for each x86 instruction set. ZEST_EXPORT names the result:
 * 1D and 2D for a ZEST_WIDTH of 32, and 3D for 64, whatever the width of the values. */
#include "serial/planes_simd/decode_across.h"

#if ZEST_WIDTH == 32

#include "serial/planes_simd/encode_across.h"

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
    return claims ? decode_lanes(coding, 1, input, claims, bundle, blocks)
                  : decode_lanes(coding, 1, input, NULL, bundle, blocks);
  }
  return claims ? decode_lanes(coding, 2, input, claims, bundle, blocks)
                : decode_lanes(coding, 2, input, NULL, bundle, blocks);
}

const zest_lane_coder ZEST_EXPORT = {encode, decode};

#else

#include "serial/planes_simd/encode_cubes.h"

static bool encode(const zest_coding *coding, zest_bundle *bundle, unsigned blocks,
                   zest_output *output) {
  return encode_cubes(coding, bundle, blocks, output);
}

static bool decode(const zest_coding *coding, const zest_input *input, const zest_claims *claims,
                   zest_bundle *bundle, unsigned blocks) {
  return decode_lanes(coding, 3, input, claims, bundle, blocks);
}

const zest_lane_coder ZEST_EXPORT = {encode, decode};

#endif
