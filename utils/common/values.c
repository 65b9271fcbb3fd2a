#include "common/values.h"

#include "common/names.h"

#include <byteswap.h>

uint16_t round_to_16_bits(double value, int fraction_bits) {
  unsigned sign = signbit(value) ? 0x8000 : 0;
  unsigned infinite = 0x7fffU >> fraction_bits << fraction_bits;
  if (!isfinite(value)) {
    return (uint16_t)(sign | infinite | (isnan(value) ? 1U << (fraction_bits - 1) : 0));
  }
  int least_exponent = 2 - (1 << (14 - fraction_bits));
  int exponent = ilogb(fmax(fabs(value), ldexp(1, least_exponent)));
  /* The leading one, and a carry out of the fraction, add themselves to the exponent. */
  uint64_t bits = ((uint64_t)(exponent - least_exponent) << fraction_bits) +
                  (uint64_t)nearbyint(ldexp(fabs(value), fraction_bits - exponent));
  return (uint16_t)(sign | smaller(bits, infinite));
}

void swap_bytes(zest_type type, void *values, size_t count) {
  size_t width = width_of(part_type(type));
  size_t parts = width > 1 ? count * part_count(type) : 0;
#pragma omp parallel for schedule(static) if (parts >= PARALLEL_VALUES)
  for (size_t at = 0; at < parts; at++) {
    if (width == sizeof(uint16_t)) {
      ((uint16_t *)values)[at] = bswap_16(((uint16_t *)values)[at]);
    } else if (width == sizeof(uint32_t)) {
      ((uint32_t *)values)[at] = bswap_32(((uint32_t *)values)[at]);
    } else {
      ((uint64_t *)values)[at] = bswap_64(((uint64_t *)values)[at]);
    }
  }
}
