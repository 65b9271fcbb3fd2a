#include "omp/team.h"

#include <omp.h>
#include <stdatomic.h>

#include "backend/fp_environment.h"
#include "codec/invariant.h"
#include "omp/crowding.h"

enum {
  MOST_THREADS = 1024,
  /* Less than this takes about as long as waking a thread. */
  LEAST_VALUES_A_THREAD = 1 << 16,
  LEAST_CHUNK_VALUES = 1 << 14,
  MOST_CHUNK_VALUES = 1 << 17,
  CHUNKS_A_THREAD = 8,
  /* In the thorough fit a value counts as 2 to this power. */
  THOROUGH_SHIFT = 5,
  STATUS_BITS = 4
};

/* Of the calling thread's latest team; the runtime keeps that many. */
static _Thread_local unsigned latest_threads;

static unsigned allowed_threads(const zest_context *context) {
  return zest_omp_would_hang() ? 1
         : context->threads    ? context->threads
                               : (unsigned)omp_get_max_threads();
}

/* A block is as much work as 2^shift values usually are. */
static zest_team plan_team(const zest_context *context, unsigned dims, uint64_t blocks,
                           unsigned shift) {
  uint64_t threads = allowed_threads(context);
  uint64_t values = context->chunk ? 0 : blocks << shift;
  uint64_t chunk = zest_min(context->chunk, blocks);
  if (!chunk) {
    threads = zest_max(zest_min(threads, blocks / (LEAST_VALUES_A_THREAD >> shift)), 1);
    threads = threads > 1 && zest_is_better_alone(values) ? 1 : threads;
    chunk = LEAST_CHUNK_VALUES >> shift;
    while (chunk << shift < MOST_CHUNK_VALUES && chunk * threads * CHUNKS_A_THREAD < blocks) {
      chunk *= 2;
    }
  }
  chunk = zest_shift_up(chunk, zest_unit_shift(dims)) << zest_unit_shift(dims);
  threads = zest_min(zest_min(threads, MOST_THREADS), zest_divide_up(blocks, zest_max(chunk, 1)));
  return (zest_team){(unsigned)threads, chunk, values};
}

zest_team zest_plan_team(const zest_context *context, unsigned dims, uint64_t blocks) {
  return plan_team(context, dims, blocks, 2 * dims);
}

zest_team zest_plan_encoders(const zest_context *context, const zest_coding *coding,
                             uint64_t blocks) {
  return plan_team(context, coding->dims, blocks,
                   2 * coding->dims + (coding->fit.thorough ? THOROUGH_SHIFT : 0));
}

zest_team zest_plan_helpers(const zest_context *context, unsigned dims, uint64_t blocks) {
  zest_team team = zest_plan_team(context, dims, blocks);
  if (team.threads > 1 && latest_threads > team.threads &&
      latest_threads <= allowed_threads(context)) {
    team.threads = latest_threads;
  }
  return team;
}

static void lower_to(_Atomic uint64_t *least, uint64_t value) {
  uint64_t seen = atomic_load(least);
  while (value < seen && !atomic_compare_exchange_weak(least, &seen, value)) {
  }
}

typedef struct task_list {
  zest_task *task;
  void *shared;
  _Atomic uint64_t next;
  _Atomic uint64_t failure; /* the number of the first task that has failed, above its status */
} task_list;

static void take_tasks(task_list *list) {
  zest_fp_environment environment = zest_fp_use_default();
  for (uint64_t number = list->next++; number < list->failure >> STATUS_BITS;
       number = list->next++) {
    zest_status status = list->task(list->shared, number);
    ZEST_ASSERT(status < 1U << STATUS_BITS);
    if (status) {
      lower_to(&list->failure, number << STATUS_BITS | status);
    }
  }
  zest_fp_restore(environment);
}

static void take_tasks_together(zest_team team, task_list *list) {
  ZEST_ASSERT(!zest_omp_would_hang());
  latest_threads = team.threads;
  zest_pace pace = {zest_wall_time(), 0};
#pragma omp parallel num_threads(team.threads)
  {
    int64_t since = zest_thread_time();
    take_tasks(list);
    zest_add_work(&pace, &since);
  }
  if (team.values) {
    zest_judge_team(&pace, team.values);
  }
}

zest_status zest_run_tasks(zest_team team, uint64_t count, zest_task *task, void *shared) {
  task_list list = {task, shared, 0, count << STATUS_BITS};
  if (team.threads > 1 && count > 1) {
    take_tasks_together(team, &list);
  } else {
    take_tasks(&list);
  }
  return (zest_status)(list.failure % (1U << STATUS_BITS));
}
