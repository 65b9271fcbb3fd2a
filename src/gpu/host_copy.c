#include "gpu/host_copy.h"

#include <string.h>
#include <time.h>

#ifdef _OPENMP
#include <omp.h>
#endif

enum { MOST_THREADS = 16, SERIAL_BYTES = 256 << 10 };

gpu_array gpu_simplify(const zest_view *view, unsigned value_bytes) {
  gpu_array array = {view->data, {1, 1, 1, 1}, {value_bytes}, 0, value_bytes, 1};
  for (unsigned axis = 0; axis < 4; axis++) {
    if (view->size[axis] == 1) {
      continue;
    }
    int64_t stride = view->stride[axis] * value_bytes;
    unsigned last = array.axes - 1;
    if (array.axes && (uint64_t)stride == (uint64_t)array.stride[last] * array.size[last]) {
      array.size[last] *= view->size[axis];
    } else {
      array.size[array.axes] = view->size[axis];
      array.stride[array.axes++] = stride;
    }
    array.values *= view->size[axis];
  }
  array.axes += !array.axes;
  return array;
}

ZEST_INLINE void copy_spaced(char *to, int64_t to_step, const char *from, int64_t from_step,
                             uint64_t count, size_t value_bytes) {
  for (int64_t i = 0; i < (int64_t)count; i++) {
    memcpy(to + i * to_step, from + i * from_step, value_bytes);
  }
}

static void copy_line(char *to, int64_t to_step, const char *from, int64_t from_step,
                      uint64_t count, unsigned value_bytes) {
  if (to_step == from_step) {
    memcpy(to, from, count * value_bytes);
  } else if (value_bytes == 4) {
    copy_spaced(to, to_step, from, from_step, count, 4);
  } else {
    copy_spaced(to, to_step, from, from_step, count, 8);
  }
}

static void copy_places(char *packed, const gpu_array *array, uint64_t begin, uint64_t end,
                        bool packing) {
  while (begin < end) {
    char *spaced = array->data;
    uint64_t rest = begin;
    for (unsigned axis = 0; axis < array->axes; rest /= array->size[axis++]) {
      spaced += (int64_t)(rest % array->size[axis]) * array->stride[axis];
    }
    uint64_t count = zest_min(array->size[0] - begin % array->size[0], end - begin);
    char *dense = packed + begin * array->value_bytes;
    if (packing) {
      copy_line(dense, array->value_bytes, spaced, array->stride[0], count, array->value_bytes);
    } else {
      copy_line(spaced, array->stride[0], dense, array->value_bytes, count, array->value_bytes);
    }
    begin += count;
  }
}

unsigned gpu_host_threads(const zest_context *context) {
#ifdef _OPENMP
  if (context->omp_would_hang) {
    return 1;
  }
  return context->threads ? context->threads : zest_min(omp_get_max_threads(), MOST_THREADS);
#else
  (void)context;
  return 1;
#endif
}

static double seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void copy_array(zest_context *context, char *packed, const gpu_array *array, bool packing) {
  double start = context->timed ? seconds_now() : 0;
  unsigned threads =
      array->values * array->value_bytes > SERIAL_BYTES ? gpu_host_threads(context) : 1;
  uint64_t share = zest_divide_up(array->values, threads);
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (unsigned i = 0; i < threads; i++) {
    copy_places(packed, array, i * share, zest_min((i + 1) * share, array->values), packing);
  }
  if (context->timed) {
    context->timing.transfers += seconds_now() - start;
  }
}

void gpu_pack(zest_context *context, char *packed, const gpu_array *array) {
  copy_array(context, packed, array, true);
}

void gpu_unpack(zest_context *context, const gpu_array *array, const char *packed) {
  copy_array(context, (char *)packed, array, false);
}

void gpu_start_copy_threads(const zest_context *context) {
  unsigned threads = gpu_host_threads(context);
#pragma omp parallel for num_threads(threads) if (threads > 1)
  for (unsigned i = 0; i < threads; i++) {
    __asm__ volatile(""); /* or the compiler drops the region */
  }
}
