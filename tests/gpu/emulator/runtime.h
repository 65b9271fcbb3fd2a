/* A GPU runtime made of host memory, for testing the driver and the kernels where there is no GPU.
 * src/cuda/runtime.h describes each part. It has two devices, and where the vendors differ it does
 * what is harder on the driver.
 *
 * Work runs at once, except that a callback, and the copies behind it, run as late as they may:
 * when something that follows them is launched or waited for. */
#ifndef ZEST_EMULATOR_RUNTIME_H
#define ZEST_EMULATOR_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "gpu/platform.h"

#define GPU(name) emu##name
#define GPU_RUNTIME_NAME "the emulator"
#define GPU_MODULE_ENTRY zest_cuda_module
#define GPU_OUT_OF_MEMORY emuErrorOutOfMemory

typedef enum emuError_t {
  emuSuccess,
  emuErrorOutOfMemory,
  emuErrorNoDevice,
  emuErrorInvalidDevice,
  emuErrorInvalidValue
} emuError_t;

enum { emuEventDisableTiming, emuMemcpyDefault };

/* AMD's limit, the smaller of the two vendors'. */
enum { EMU_DEVICES = 2, EMU_SHARED_BYTES = 64 << 10 };

/* NULL is the legacy default stream, which every other follows. */
typedef void *emuStream_t;
typedef void *emuEvent_t;
typedef void emuStreamCallback_t(emuStream_t queue, emuError_t status, void *argument);

#define emuStreamPerThread ((emuStream_t)2)

typedef struct dim3 {
  unsigned x, y, z;
} dim3;

#pragma GCC visibility push(default)

/* devices.c */

const char *emuGetErrorString(emuError_t error);
emuError_t emuGetLastError(void);
emuError_t emuGetDeviceCount(int *count);
emuError_t emuSetDevice(int device);
emuError_t emuMalloc(void **memory, size_t size);
emuError_t emuFree(void *memory);
emuError_t emuStreamCreate(emuStream_t *queue);

#define emuStreamDestroy emuFree
#define emuEventCreate emuStreamCreate
#define emuEventCreateWithFlags(event, flags) emuStreamCreate(event)
#define emuEventDestroy emuFree
#define gpu_free_pinned emuFree

emuError_t gpu_query_device(int device, gpu_device *facts);
emuError_t gpu_get_selection(gpu_selection *current);
void gpu_restore_selection(const gpu_selection *earlier);
emuError_t gpu_load_kernel(const void *kernel, const gpu_device *facts);
emuError_t gpu_allocate_pinned(void **memory, size_t size);
gpu_pointer gpu_query_pointer(const void *pointer);
bool gpu_knows_device_of(const void *pointer);

/* Starts a call that needs a context, and makes one as CUDA does. False if the call must fail. */
bool emu_begin_call(void);

/* Brackets a copy or a kernel. Otherwise the host faults on small device memory, as it would on a
 * GPU's. */
void emu_set_to_work(bool begins);

/* For tests: makes the call after the next `calls` fail (never, if negative), and returns how many
 * allocations, streams and events are live. */
long emu_fail_after(long calls);

/* For tests: a bit for each device that has been given a context since the last such call. */
unsigned emu_take_used_devices(void);

/* For tests: the bytes of all device memory that is allocated. */
size_t emu_device_bytes(void);

/* For tests: memory of the current device that is reported to be on device 0. */
emuError_t emu_allocate_foreign(void **memory, size_t size);

/* queues.c */

emuError_t emuStreamAddCallback(emuStream_t queue, emuStreamCallback_t *callback, void *argument,
                                unsigned flags);
emuError_t emuMemsetAsync(void *memory, int byte, size_t size, emuStream_t queue);
emuError_t emuMemcpyAsync(void *to, const void *from, size_t size, int kind, emuStream_t queue);
emuError_t emuLaunchKernel(const void *kernel, dim3 groups, dim3 threads, void **arguments,
                           size_t shared_bytes, emuStream_t queue);
emuError_t emuStreamSynchronize(emuStream_t queue);
emuError_t emuStreamWaitEvent(emuStream_t queue, emuEvent_t event, unsigned flags);
emuError_t emuEventRecord(emuEvent_t event, emuStream_t queue);
emuError_t emuEventSynchronize(emuEvent_t event);
emuError_t emuEventElapsedTime(float *milliseconds, emuEvent_t start, emuEvent_t stop);

/* For tests: how often the calling thread has waited for a queue since the last such call. */
unsigned emu_take_host_waits(void);

/* For tests: a line for each launch, with its kernel, a group's threads and its shared bytes. */
void emu_log_launches(FILE *log);

#pragma GCC visibility pop

/* What an event points to. A stream is only its address. */
typedef struct emu_event {
  long time;
  emuStream_t queue;
} emu_event;

#endif
