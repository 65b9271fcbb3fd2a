/* A GPU runtime made of host memory, for testing the driver and the kernels where there is no GPU.
 * Work runs at once, in the order that it is enqueued. src/cuda/runtime.h describes each part. */
#ifndef ZEST_EMULATOR_RUNTIME_H
#define ZEST_EMULATOR_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>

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

typedef void *emuStream_t;
typedef void *emuEvent_t;

typedef struct dim3 {
  unsigned x, y, z;
} dim3;

const char *emuGetErrorString(emuError_t error);
emuError_t emuGetLastError(void);
emuError_t emuGetDeviceCount(int *count);
emuError_t emuGetDevice(int *device);
emuError_t emuSetDevice(int device);
emuError_t emuMalloc(void **memory, size_t size);
emuError_t emuFree(void *memory);
emuError_t emuMemsetAsync(void *memory, int byte, size_t size, emuStream_t queue);
emuError_t emuMemcpyAsync(void *to, const void *from, size_t size, int kind, emuStream_t queue);
emuError_t emuLaunchKernel(const void *kernel, dim3 groups, dim3 threads, void **arguments,
                           size_t shared_bytes, emuStream_t queue);
emuError_t emuStreamCreate(emuStream_t *queue);
emuError_t emuStreamSynchronize(emuStream_t queue);
emuError_t emuStreamWaitEvent(emuStream_t queue, emuEvent_t event, unsigned flags);
emuError_t emuEventElapsedTime(float *milliseconds, emuEvent_t start, emuEvent_t stop);
emuError_t emuEventRecord(emuEvent_t event, emuStream_t queue);

#define emuStreamDestroy emuFree
#define emuEventCreate emuStreamCreate
#define emuEventCreateWithFlags(event, flags) emuStreamCreate(event)
#define emuEventDestroy emuFree
#define emuEventSynchronize emuStreamSynchronize
#define gpu_free_pinned emuFree

emuError_t gpu_query_device(int device, gpu_device *facts);
emuError_t gpu_load_kernel(const void *kernel, const gpu_device *facts);
emuError_t gpu_allocate_pinned(void **memory, size_t size);
gpu_pointer gpu_query_pointer(const void *pointer);

/* For tests, through dlsym: makes the call after the next `calls` fail (never, if negative), and
 * returns how many allocations, streams and events are live. */
__attribute__((visibility("default"))) long zest_emulator_fail_after(long calls);

#endif
