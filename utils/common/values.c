#include "common/values.h"

#include <byteswap.h>

void swap_bytes(zest_type type, void *values, size_t count) {
  bool narrow = zest_type_size(type) == sizeof(uint32_t);
#pragma omp parallel for schedule(static) if (count >= PARALLEL_VALUES)
  for (size_t at = 0; at < count; at++) {
    if (narrow) {
      ((uint32_t *)values)[at] = bswap_32(((uint32_t *)values)[at]);
    } else {
      ((uint64_t *)values)[at] = bswap_64(((uint64_t *)values)[at]);
    }
  }
}
