/* Streams, events and the work on them. */
#include "emulator/runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "emulator/threads.h"

/* A callback, or else a copy, that has not run yet. */
typedef struct late_work {
  emuStream_t queue;
  emuStreamCallback_t *callback;
  void *to; /* or the callback's argument */
  const void *from;
  void *staged; /* pageable memory is read at once */
  size_t size;
} late_work;

enum { MOST_LATE_WORK = 16 };

/* A queue waits only for its own thread's late work, which is all that the tests need. */
static _Thread_local late_work late[MOST_LATE_WORK];
static _Thread_local unsigned late_count;
static _Thread_local unsigned host_waits;

/* A launch on this queue has run the late work, which a GPU might still be doing. Until that is
 * waited for, a launch on another queue would race with it, and is refused. */
static _Thread_local emuStream_t ran_ahead;

static FILE *launch_log;

void emu_log_launches(FILE *log) { launch_log = log; }

unsigned emu_take_host_waits(void) {
  unsigned count = host_waits;
  host_waits = 0;
  return count;
}

/* How much late work there is up to the last that new work on the queue would follow. */
static unsigned followed_by(emuStream_t queue) {
  unsigned count = late_count;
  while (count && queue && late[count - 1].queue && late[count - 1].queue != queue) {
    count--;
  }
  return count;
}

static void copy(void *to, const void *from, size_t size) {
  emu_set_to_work(true);
  memcpy(to, from, size);
  emu_set_to_work(false);
}

static void run_late_work(unsigned count) {
  for (const late_work *work = late; work < late + count; work++) {
    if (work->callback) {
      work->callback(work->queue, emuSuccess, work->to);
    } else {
      copy(work->to, work->staged ? work->staged : work->from, work->size);
      free(work->staged);
    }
  }
  late_count -= count;
  memmove(late, late + count, late_count * sizeof *late);
}

/* Readies the queue for work that runs at once. */
static emuError_t catch_up(emuStream_t queue) {
  if (!emu_begin_call()) {
    return emuErrorInvalidValue;
  }
  run_late_work(followed_by(queue));
  return emuSuccess;
}

static emuError_t put_off(late_work work) {
  if (late_count == MOST_LATE_WORK) {
    run_late_work(1);
  }
  late[late_count++] = work;
  return emuSuccess;
}

emuError_t emuStreamAddCallback(emuStream_t queue, emuStreamCallback_t *callback, void *argument,
                                unsigned flags) {
  return flags ? emuErrorInvalidValue
               : put_off((late_work){.queue = queue, .callback = callback, .to = argument});
}

emuError_t emuMemcpyAsync(void *to, const void *from, size_t size, int kind, emuStream_t queue) {
  if (kind != emuMemcpyDefault || !emu_begin_call()) {
    return emuErrorInvalidValue;
  }
  if (!followed_by(queue)) {
    copy(to, from, size);
    return emuSuccess;
  }
  void *staged = gpu_query_pointer(from).kind == GPU_PAGEABLE ? malloc(size) : NULL;
  return put_off(
      (late_work){queue, NULL, to, from, staged ? memcpy(staged, from, size) : NULL, size});
}

/* As in HIP, host memory is cleared by the calling thread. */
emuError_t emuMemsetAsync(void *memory, int byte, size_t size, emuStream_t queue) {
  host_waits += gpu_query_pointer(memory).kind != GPU_DEVICE;
  emuError_t error = catch_up(queue);
  emu_set_to_work(true);
  memset(memory, byte, error ? 0 : size);
  emu_set_to_work(false);
  return error;
}

emuError_t emuLaunchKernel(const void *kernel, dim3 groups, dim3 threads, void **arguments,
                           size_t shared_bytes, emuStream_t queue) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  ran_ahead = !ran_ahead && followed_by(queue) ? queue : ran_ahead;
  if (!groups.x || threads.x % 64 || shared_bytes > EMU_SHARED_BYTES ||
      (ran_ahead && ran_ahead != queue) || catch_up(queue)) {
    return emuErrorInvalidValue;
  }
  pthread_mutex_lock(&lock);
  emu_set_to_work(true);
  if (launch_log) {
    fprintf(launch_log, "%s %u %zu\n", ((const emu_kernel *)kernel)->name, threads.x, shared_bytes);
  }
  emu_run_kernel(kernel, *arguments, groups.x, threads.x, shared_bytes);
  emu_set_to_work(false);
  pthread_mutex_unlock(&lock);
  return emuSuccess;
}

static void count_wait(emuStream_t queue) {
  host_waits++;
  ran_ahead = queue && queue != ran_ahead ? ran_ahead : NULL;
}

/* An empty queue does not wait for the legacy one. */
emuError_t emuStreamSynchronize(emuStream_t queue) {
  unsigned count = late_count;
  while (count && queue && late[count - 1].queue != queue) {
    count--;
  }
  count_wait(queue);
  run_late_work(count);
  return emu_begin_call() ? emuSuccess : emuErrorInvalidValue;
}

emuError_t emuEventRecord(emuEvent_t event, emuStream_t queue) {
  *(emu_event *)event = (emu_event){clock(), queue};
  return emu_begin_call() ? emuSuccess : emuErrorInvalidValue;
}

emuError_t emuStreamWaitEvent(emuStream_t queue, emuEvent_t event, unsigned flags) {
  (void)queue;
  return event && !flags ? catch_up(((emu_event *)event)->queue) : emuErrorInvalidValue;
}

emuError_t emuEventSynchronize(emuEvent_t event) {
  count_wait(((emu_event *)event)->queue);
  return catch_up(((emu_event *)event)->queue);
}

emuError_t emuEventElapsedTime(float *milliseconds, emuEvent_t start, emuEvent_t stop) {
  *milliseconds =
      (float)(((emu_event *)stop)->time - ((emu_event *)start)->time) * 1000 / CLOCKS_PER_SEC;
  return emuSuccess;
}
