#include "omp/team.h"

#include <omp.h>
#include <stdatomic.h>

#include "backend/fp_environment.h"

enum {
  MOST_THREADS = 1024,
  /* Less than this takes about as long as waking a thread. */
  LEAST_VALUES_A_THREAD = 1 << 16,
  LEAST_CHUNK_VALUES = 1 << 14,
  MOST_CHUNK_VALUES = 1 << 17,
  CHUNKS_A_THREAD = 8,
  STATUS_BITS = 4
};

zest_team zest_plan_team(const zest_context *context, unsigned dims, uint64_t blocks) {
  uint64_t threads = context->threads ? context->threads : (unsigned)omp_get_max_threads();
  uint64_t chunk = zest_min(context->chunk, blocks);
  if (!chunk) {
    threads = zest_max(zest_min(threads, blocks / (LEAST_VALUES_A_THREAD >> 2 * dims)), 1);
    chunk = LEAST_CHUNK_VALUES >> 2 * dims;
    while (chunk << 2 * dims < MOST_CHUNK_VALUES && chunk * threads * CHUNKS_A_THREAD < blocks) {
      chunk *= 2;
    }
  }
  chunk = zest_shift_up(chunk, zest_unit_shift(dims)) << zest_unit_shift(dims);
  threads = zest_min(zest_min(threads, MOST_THREADS), zest_divide_up(blocks, zest_max(chunk, 1)));
  return (zest_team){(unsigned)threads, chunk};
}

static void lower_to(_Atomic uint64_t *least, uint64_t value) {
  uint64_t seen = atomic_load(least);
  while (value < seen && !atomic_compare_exchange_weak(least, &seen, value)) {
  }
}

zest_status zest_run_tasks(unsigned threads, uint64_t count, zest_task *task, void *shared) {
  /* The number of the first task that has failed, above its status. */
  _Atomic uint64_t failure = count << STATUS_BITS, next = 0;
#pragma omp parallel num_threads(threads) if (count > 1)
  {
    zest_fp_environment environment = zest_fp_use_default();
    for (uint64_t number = atomic_fetch_add(&next, 1);
         number < atomic_load(&failure) >> STATUS_BITS; number = atomic_fetch_add(&next, 1)) {
      zest_status status = task(shared, number);
      if (status) {
        lower_to(&failure, number << STATUS_BITS | status);
      }
    }
    zest_fp_restore(environment);
  }
  return (zest_status)(atomic_load(&failure) % (1U << STATUS_BITS));
}
