/* Small integers are centred on zero and fill the 31 bits that lossy coding can take. */
#include "codec/coding.h"
#include "zfp.h"

static int32 promoted(int32 value, int32 lowest, unsigned width) {
  int32 centre = lowest + (1 << (width - 1));
  return (value - centre) * (1 << (31 - width));
}

static int32 demoted(int32 value, int32 lowest, unsigned width) {
  int32 half = 1 << (width - 1);
  int32 centred = value >> (31 - width);
  return lowest + half + (centred < -half ? -half : centred >= half ? half - 1 : centred);
}

/* Defines zfp_promote_<type>_to_int32 and zfp_demote_int32_to_<type>. */
#define DEFINE_CONVERSIONS(type, lowest)                                                           \
  void zfp_promote_##type##_to_int32(int32 *to, const type##_t *from, uint dims) {                 \
    for (unsigned i = 0; i < zest_block_values(dims); i++) {                                       \
      to[i] = promoted(from[i], lowest, 8 * sizeof(type));                                         \
    }                                                                                              \
  }                                                                                                \
  void zfp_demote_int32_to_##type(type##_t *to, const int32 *from, uint dims) {                    \
    for (unsigned i = 0; i < zest_block_values(dims); i++) {                                       \
      to[i] = (type)demoted(from[i], lowest, 8 * sizeof(type));                                    \
    }                                                                                              \
  }

DEFINE_CONVERSIONS(int8, INT8_MIN)
DEFINE_CONVERSIONS(uint8, 0)
DEFINE_CONVERSIONS(int16, INT16_MIN)
DEFINE_CONVERSIONS(uint16, 0)
