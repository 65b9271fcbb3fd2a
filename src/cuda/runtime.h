/* CUDA's runtime, as the host driver sees it. GPU(Name) is a call or type that HIP spells alike. */
#ifndef ZEST_CUDA_RUNTIME_H
#define ZEST_CUDA_RUNTIME_H

#include <cuda_runtime_api.h>
#include <stdio.h>

#include "gpu/platform.h"

#define GPU(name) cuda##name
#define GPU_RUNTIME_NAME "CUDA"
#define GPU_MODULE_ENTRY zest_cuda_module
#define GPU_OUT_OF_MEMORY cudaErrorMemoryAllocation

static inline cudaError_t gpu_query_device(int device, gpu_device *facts) {
  struct cudaDeviceProp properties = {0};
  cudaError_t error = cudaGetDeviceProperties(&properties, device);
  snprintf(facts->name, sizeof facts->name, "%s", properties.name);
  facts->processors = (unsigned)properties.multiProcessorCount;
  facts->shared_bytes = (unsigned)properties.sharedMemPerBlockOptin;
  return error;
}

cudaError_t gpu_get_selection(gpu_selection *current) __asm__("zest_cuda_get_selection");
void gpu_restore_selection(const gpu_selection *earlier) __asm__("zest_cuda_restore_selection");

/* Loads the kernel, and lets it have as much shared memory as the device allows. */
static inline cudaError_t gpu_load_kernel(const void *kernel, const gpu_device *facts) {
  struct cudaFuncAttributes attributes;
  cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
  return error != cudaSuccess
             ? error
             : cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    (int)(facts->shared_bytes - attributes.sharedSizeBytes));
}

#if CUDART_VERSION >= 11080
#define GPU_STARTS_EARLY

/* Code that was compiled for a GPU before sm_90 cannot await an earlier launch by itself. */
static inline cudaError_t gpu_query_early_start(const void *any_kernel, gpu_device *facts) {
  struct cudaFuncAttributes compiled = {0};
  cudaError_t error = cudaFuncGetAttributes(&compiled, any_kernel);
  facts->starts_early = compiled.ptxVersion >= 90;
  return error;
}

static inline cudaError_t gpu_launch_early(const void *kernel, dim3 groups, dim3 threads,
                                           void **arguments, size_t shared_bytes,
                                           cudaStream_t queue) {
  cudaLaunchAttribute early = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                               .val.programmaticStreamSerializationAllowed = 1};
  cudaLaunchConfig_t launch = {groups, threads, shared_bytes, queue, &early, 1};
  return cudaLaunchKernelExC(&launch, kernel, arguments);
}
#endif

static inline cudaError_t gpu_allocate_pinned(void **memory, size_t size) {
  return cudaHostAlloc(memory, size, cudaHostAllocPortable | cudaHostAllocMapped);
}

static inline cudaError_t gpu_free_pinned(void *memory) { return cudaFreeHost(memory); }

static inline gpu_pointer gpu_query_pointer(const void *pointer) {
  struct cudaPointerAttributes attributes;
  if (cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess) {
    (void)cudaGetLastError();
    return (gpu_pointer){.kind = GPU_PAGEABLE};
  }
  gpu_memory_kind kind = attributes.type == cudaMemoryTypeDevice    ? GPU_DEVICE
                         : attributes.type == cudaMemoryTypeManaged ? GPU_MANAGED
                         : attributes.type == cudaMemoryTypeHost    ? GPU_PINNED
                                                                    : GPU_PAGEABLE;
  return (gpu_pointer){kind, attributes.device, attributes.devicePointer};
}

/* Whether gpu_query_pointer names the true device of this device memory. */
static inline bool gpu_knows_device_of(const void *pointer) {
  (void)pointer;
  return true;
}

#endif
