/* Copies between the caller's host memory and pinned staging. One thread cannot keep the link busy,
 * so large copies take several. */
#ifndef ZEST_GPU_HOST_COPY_H
#define ZEST_GPU_HOST_COPY_H

#include "gpu/launch/codec.h"

/* A view with its axes of size 1 dropped, and those that continue each other joined. */
typedef struct gpu_array {
  char *data;
  uint64_t size[4];
  int64_t stride[4]; /* bytes */
  unsigned axes;
  unsigned value_bytes;
  uint64_t values;
} gpu_array;

gpu_array gpu_simplify(const zest_view *view, unsigned value_bytes) PER_VENDOR(gpu_simplify);

static inline gpu_array gpu_byte_array(const void *bytes, uint64_t size) {
  return (gpu_array){(char *)bytes, {size}, {1}, 1, 1, size};
}

static inline bool gpu_is_contiguous(const gpu_array *array) {
  return array->axes == 1 && array->stride[0] == array->value_bytes;
}

/* `packed` holds the array's values side by side, x fastest. */
void gpu_pack(zest_context *context, char *packed, const gpu_array *array) PER_VENDOR(gpu_pack);
void gpu_unpack(zest_context *context, const gpu_array *array, const char *packed)
    PER_VENDOR(gpu_unpack);

unsigned gpu_host_threads(const zest_context *context) PER_VENDOR(gpu_host_threads);
void gpu_start_copy_threads(const zest_context *context) PER_VENDOR(gpu_start_copy_threads);

#endif
