#include "emulator/runtime.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "emulator/threads.h"

typedef struct allocation {
  char *bytes;
  size_t size;
  gpu_memory_kind kind;
  struct allocation *next;
} allocation;

/* AMD's limit, the smaller of the two vendors'. */
enum { SHARED_BYTES = 64 << 10 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static _Atomic long live;
static _Atomic long calls_until_failure = -1;

long zest_emulator_fail_after(long calls) {
  calls_until_failure = calls;
  return live;
}

static bool must_fail(void) { return calls_until_failure >= 0 && calls_until_failure-- == 0; }

const char *emuGetErrorString(emuError_t error) {
  return error == emuErrorOutOfMemory ? "out of memory" : "invalid value";
}

emuError_t emuGetLastError(void) { return emuSuccess; }

emuError_t emuGetDeviceCount(int *count) {
  *count = 1;
  return emuSuccess;
}

emuError_t emuGetDevice(int *device) {
  *device = 0;
  return emuSuccess;
}

emuError_t emuSetDevice(int device) { return device ? emuErrorInvalidDevice : emuSuccess; }

/* One processor, so that modest fields get full tiles and small ones the smallest. */
emuError_t gpu_query_device(int device, gpu_device *facts) {
  *facts = (gpu_device){"emulator", 1, SHARED_BYTES};
  return emuSetDevice(device);
}

emuError_t gpu_load_kernel(const void *kernel, const gpu_device *facts) {
  return kernel && facts ? emuSuccess : emuErrorInvalidValue;
}

static emuError_t allocate(void **memory, size_t size, gpu_memory_kind kind) {
  enum { LARGEST = 1 << 30, ALIGNMENT = 256, JUNK = 0xa5 };
  allocation *entry = must_fail() || size > LARGEST ? NULL : malloc(sizeof *entry);
  if (!entry || posix_memalign(memory, ALIGNMENT, size ? size : 1)) {
    free(entry);
    return emuErrorOutOfMemory;
  }
  memset(*memory, JUNK, size);
  pthread_mutex_lock(&lock);
  *entry = (allocation){*memory, size, kind, allocations};
  allocations = entry;
  live++;
  pthread_mutex_unlock(&lock);
  return emuSuccess;
}

emuError_t emuMalloc(void **memory, size_t size) { return allocate(memory, size, GPU_DEVICE); }
emuError_t gpu_allocate_pinned(void **memory, size_t size) {
  return allocate(memory, size, GPU_PINNED);
}

/* A stream or an event is the time at which it was last recorded. */
emuError_t emuStreamCreate(emuStream_t *queue) {
  return allocate(queue, sizeof(clock_t), GPU_PAGEABLE);
}

emuError_t emuFree(void *memory) {
  pthread_mutex_lock(&lock);
  allocation **link = &allocations;
  while (*link && (*link)->bytes != memory) {
    link = &(*link)->next;
  }
  allocation *entry = *link;
  if (entry) {
    *link = entry->next;
    live--;
    free(memory);
  }
  pthread_mutex_unlock(&lock);
  emuError_t error = entry ? emuSuccess : emuErrorInvalidValue;
  free(entry);
  return error;
}

gpu_pointer gpu_query_pointer(const void *pointer) {
  gpu_pointer found = {GPU_PAGEABLE, 0, (void *)pointer};
  pthread_mutex_lock(&lock);
  for (const allocation *entry = allocations; entry; entry = entry->next) {
    if ((uintptr_t)pointer - (uintptr_t)entry->bytes < entry->size) {
      found.kind = entry->kind;
    }
  }
  pthread_mutex_unlock(&lock);
  return found;
}

emuError_t emuStreamSynchronize(emuStream_t queue) {
  (void)queue;
  return must_fail() ? emuErrorInvalidValue : emuSuccess;
}

emuError_t emuStreamWaitEvent(emuStream_t queue, emuEvent_t event, unsigned flags) {
  return event && !flags ? emuStreamSynchronize(queue) : emuErrorInvalidValue;
}

emuError_t emuMemsetAsync(void *memory, int byte, size_t size, emuStream_t queue) {
  emuError_t error = emuStreamSynchronize(queue);
  memset(memory, byte, error ? 0 : size);
  return error;
}

emuError_t emuMemcpyAsync(void *to, const void *from, size_t size, int kind, emuStream_t queue) {
  emuError_t error = kind == emuMemcpyDefault ? emuStreamSynchronize(queue) : emuErrorInvalidValue;
  memcpy(to, from, error ? 0 : size);
  return error;
}

emuError_t emuEventRecord(emuEvent_t event, emuStream_t queue) {
  *(clock_t *)event = clock();
  return emuStreamSynchronize(queue);
}

emuError_t emuEventElapsedTime(float *milliseconds, emuEvent_t start, emuEvent_t stop) {
  *milliseconds = (float)(*(clock_t *)stop - *(clock_t *)start) * 1000 / CLOCKS_PER_SEC;
  return emuSuccess;
}

emuError_t emuLaunchKernel(const void *kernel, dim3 groups, dim3 threads, void **arguments,
                           size_t shared_bytes, emuStream_t queue) {
  if (!groups.x || threads.x % 64 || shared_bytes > SHARED_BYTES || emuStreamSynchronize(queue)) {
    return emuErrorInvalidValue;
  }
  pthread_mutex_lock(&lock);
  emu_run_kernel((emu_kernel *)kernel, *arguments, groups.x, threads.x, shared_bytes);
  pthread_mutex_unlock(&lock);
  return emuSuccess;
}
