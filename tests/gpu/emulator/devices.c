/* Devices, memory and failures. */
#include "emulator/runtime.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct allocation {
  char *bytes;
  size_t size;
  gpu_memory_kind kind;
  int device;
  bool foreign;
  size_t hidden; /* bytes from its start that only the device can touch */
  struct allocation *next;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static allocation *allocations;
static unsigned at_work; /* copies and kernels */
static _Atomic long live;
static _Atomic long calls_until_failure = -1;
static _Atomic unsigned used_devices;
static _Thread_local gpu_selection selection;

long emu_fail_after(long calls) {
  calls_until_failure = calls;
  return live;
}

unsigned emu_take_used_devices(void) { return atomic_exchange(&used_devices, 0); }

size_t emu_device_bytes(void) {
  size_t bytes = 0;
  pthread_mutex_lock(&lock);
  for (const allocation *entry = allocations; entry; entry = entry->next) {
    bytes += entry->kind == GPU_DEVICE ? entry->size : 0;
  }
  pthread_mutex_unlock(&lock);
  return bytes;
}

bool emu_begin_call(void) {
  emuSetDevice(selection.device);
  return calls_until_failure < 0 || calls_until_failure-- != 0;
}

const char *emuGetErrorString(emuError_t error) {
  return error == emuErrorOutOfMemory ? "out of memory" : "invalid value";
}

emuError_t emuGetLastError(void) { return emuSuccess; }

emuError_t emuGetDeviceCount(int *count) {
  *count = EMU_DEVICES;
  return emuSuccess;
}

emuError_t emuSetDevice(int device) {
  if (device < 0 || device >= EMU_DEVICES) {
    return emuErrorInvalidDevice;
  }
  selection = (gpu_selection){.device = device, .made = true};
  used_devices |= 1U << device;
  return emuSuccess;
}

emuError_t gpu_get_selection(gpu_selection *current) {
  *current = selection;
  return emuSuccess;
}

void gpu_restore_selection(const gpu_selection *earlier) { selection = *earlier; }

/* One processor, so that modest fields get full tiles and small ones the smallest. */
emuError_t gpu_query_device(int device, gpu_device *facts) {
  *facts = (gpu_device){"emulator", 1, EMU_SHARED_BYTES, false};
  return device < EMU_DEVICES ? emuSuccess : emuErrorInvalidDevice;
}

emuError_t gpu_load_kernel(const void *kernel, const gpu_device *facts) {
  return kernel && facts ? emuSuccess : emuErrorInvalidValue;
}

/* Whole pages can be hidden, but they would keep the sanitizer from seeing an overrun. Large
 * allocations take too long. */
static size_t bytes_to_hide(size_t size, gpu_memory_kind kind) {
#ifdef __SANITIZE_ADDRESS__
  kind = GPU_MANAGED;
#endif
  size_t page = (size_t)getpagesize();
  return kind == GPU_DEVICE && size <= 256 << 10 ? (size + page - 1) / page * page : 0;
}

static void show(const allocation *entry, bool visible) {
  if (entry->hidden &&
      mprotect(entry->bytes, entry->hidden, visible ? PROT_READ | PROT_WRITE : PROT_NONE)) {
    abort();
  }
}

void emu_set_to_work(bool begins) {
  pthread_mutex_lock(&lock);
  if (begins ? !at_work++ : !--at_work) {
    for (const allocation *entry = allocations; entry; entry = entry->next) {
      show(entry, begins);
    }
  }
  pthread_mutex_unlock(&lock);
}

static emuError_t allocate(void **memory, size_t size, gpu_memory_kind kind, bool foreign) {
  enum { LARGEST = 1 << 30, ALIGNMENT = 256, JUNK = 0xa5 };
  size_t hidden = bytes_to_hide(size, kind);
  allocation *entry = !emu_begin_call() || size > LARGEST ? NULL : malloc(sizeof *entry);
  if (!entry || (hidden ? posix_memalign(memory, (size_t)getpagesize(), hidden)
                        : posix_memalign(memory, ALIGNMENT, size ? size : 1))) {
    free(entry);
    return emuErrorOutOfMemory;
  }
  memset(*memory, JUNK, size);
  pthread_mutex_lock(&lock);
  *entry = (allocation){*memory, size, kind, selection.device, foreign, hidden, allocations};
  allocations = entry;
  live++;
  show(entry, at_work);
  pthread_mutex_unlock(&lock);
  return emuSuccess;
}

emuError_t emuMalloc(void **memory, size_t size) {
  return allocate(memory, size, GPU_DEVICE, false);
}
emuError_t emu_allocate_foreign(void **memory, size_t size) {
  return allocate(memory, size, GPU_DEVICE, true);
}
emuError_t gpu_allocate_pinned(void **memory, size_t size) {
  return allocate(memory, size, GPU_PINNED, false);
}

emuError_t emuStreamCreate(emuStream_t *queue) {
  return allocate(queue, sizeof(emu_event), GPU_PAGEABLE, false);
}

emuError_t emuFree(void *memory) {
  emuSetDevice(selection.device);
  pthread_mutex_lock(&lock);
  allocation **link = &allocations;
  while (*link && (*link)->bytes != memory) {
    link = &(*link)->next;
  }
  allocation *entry = *link;
  if (entry) {
    *link = entry->next;
    live--;
    show(entry, true);
    free(memory);
  }
  pthread_mutex_unlock(&lock);
  emuError_t error = entry ? emuSuccess : emuErrorInvalidValue;
  free(entry);
  return error;
}

static allocation allocation_of(const void *pointer) {
  allocation found = {.kind = GPU_PAGEABLE};
  pthread_mutex_lock(&lock);
  for (const allocation *entry = allocations; entry; entry = entry->next) {
    if ((uintptr_t)pointer - (uintptr_t)entry->bytes < entry->size) {
      found = *entry;
    }
  }
  pthread_mutex_unlock(&lock);
  return found;
}

gpu_pointer gpu_query_pointer(const void *pointer) {
  allocation found = allocation_of(pointer);
  return (gpu_pointer){found.kind, found.foreign ? 0 : found.device, (void *)pointer};
}

bool gpu_knows_device_of(const void *pointer) { return !allocation_of(pointer).foreign; }
