/* HIP's runtime, as the host driver sees it. src/cuda/runtime.h describes each part. */
#ifndef ZEST_HIP_RUNTIME_H
#define ZEST_HIP_RUNTIME_H

#include <hip/hip_runtime_api.h>
#include <stdint.h>
#include <stdio.h>

#include "gpu/platform.h"

#define GPU(name) hip##name
#define GPU_RUNTIME_NAME "HIP"
#define GPU_MODULE_ENTRY zest_hip_module
#define GPU_OUT_OF_MEMORY hipErrorOutOfMemory

static inline hipError_t gpu_query_device(int device, gpu_device *facts) {
  hipDeviceProp_t properties = {0};
  hipError_t error = hipGetDeviceProperties(&properties, device);
  snprintf(facts->name, sizeof facts->name, "%s", properties.name);
  facts->processors = (unsigned)properties.multiProcessorCount;
  facts->shared_bytes = (unsigned)properties.sharedMemPerBlock;
  return error;
}

/* HIP has no contexts: selecting a device costs nothing. */
static inline hipError_t gpu_get_selection(gpu_selection *current) {
  *current = (gpu_selection){.made = true};
  return hipGetDevice(&current->device);
}

static inline void gpu_restore_selection(const gpu_selection *earlier) {
  (void)hipSetDevice(earlier->device);
}

/* On AMD a kernel may have all of a group's shared memory without asking. */
static inline hipError_t gpu_load_kernel(const void *kernel, const gpu_device *facts) {
  hipFuncAttributes attributes;
  (void)facts;
  return hipFuncGetAttributes(&attributes, kernel);
}

static inline hipError_t gpu_allocate_pinned(void **memory, size_t size) {
  return hipHostMalloc(memory, size, hipHostMallocPortable | hipHostMallocMapped);
}

static inline hipError_t gpu_free_pinned(void *memory) { return hipHostFree(memory); }

/* ROCm 5 fails on pageable memory. ROCm 6 gives it a type of its own, and renames the member. */
static inline gpu_pointer gpu_query_pointer(const void *pointer) {
  hipPointerAttribute_t attributes = {0};
  if (hipPointerGetAttributes(&attributes, pointer) != hipSuccess) {
    (void)hipGetLastError();
    return (gpu_pointer){.kind = GPU_PAGEABLE};
  }
#if HIP_VERSION_MAJOR >= 6
  enum hipMemoryType type = attributes.type;
#else
  enum hipMemoryType type = attributes.memoryType;
#endif
  gpu_memory_kind kind = attributes.isManaged          ? GPU_MANAGED
                         : type == hipMemoryTypeDevice ? GPU_DEVICE
                         : type == hipMemoryTypeHost   ? GPU_PINNED
                                                       : GPU_PAGEABLE;
  return (gpu_pointer){kind, attributes.device, attributes.devicePointer};
}

/* What ROCr allocated without HIP, as OpenMP offload does, is all one allocation to HIP: of the
 * largest size, and on device 0. */
static inline bool gpu_knows_device_of(const void *pointer) {
#ifdef __HIP_PLATFORM_NVIDIA__
  (void)pointer;
  return true;
#else
  hipDeviceptr_t base;
  size_t size = 0;
  if (hipMemGetAddressRange(&base, &size, (void *)pointer) != hipSuccess) {
    (void)hipGetLastError();
  }
  return size != SIZE_MAX;
#endif
}

#endif
