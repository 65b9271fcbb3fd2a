/* Kinds of memory, workspaces and plain copies. */
#ifndef ZEST_GPU_MEMORY_H
#define ZEST_GPU_MEMORY_H

#include "gpu/state.h"

static inline bool gpu_is_resident(gpu_memory_kind kind) {
  return kind == GPU_DEVICE || kind == GPU_MANAGED;
}

/* Refuses the memory of another device, where a kernel would fault. */
zest_status gpu_locate(zest_context *context, const void *pointer, gpu_pointer *found)
    PER_VENDOR(gpu_locate);

zest_status gpu_allocate(zest_context *context, zest_memory kind, size_t size, void **memory)
    PER_VENDOR(gpu_allocate);
zest_status gpu_release(zest_context *context, void *memory) PER_VENDOR(gpu_release);

/* These may move a workspace, and lose its contents. */
zest_status gpu_ensure_scratch(zest_context *context, size_t size) PER_VENDOR(gpu_ensure_scratch);
zest_status gpu_ensure_staging(zest_context *context, size_t size) PER_VENDOR(gpu_ensure_staging);
zest_status gpu_ensure_reserved(zest_context *context, size_t size) PER_VENDOR(gpu_ensure_reserved);
zest_status gpu_lend(zest_context *context, size_t size, void **memory) PER_VENDOR(gpu_lend);

void gpu_free_workspaces(gpu_state *state) PER_VENDOR(gpu_free_workspaces);

/* For device memory only: HIP clears host memory on the calling thread, after a wait. */
zest_status gpu_start_clear(zest_context *context, void *memory, size_t size, gpu_queue queue)
    PER_VENDOR(gpu_start_clear);

/* For memory known to be resident or pinned throughout. */
zest_status gpu_start_copy(zest_context *context, void *to, const void *from, size_t size,
                           gpu_queue queue) PER_VENDOR(gpu_start_copy);

/* Starts a copy between the device and the caller's `host` memory, which is `to` or `from`, if that
 * is pinned. False means that the caller must stage it. */
bool gpu_start_direct_copy(void *to, const void *from, const void *host, size_t size,
                           gpu_queue queue) PER_VENDOR(gpu_start_direct_copy);

/* Waits for the caller's work on the default streams. It may be using any kind of host memory:
 * callbacks reach pageable memory, and so do the kernels of some machines. */
zest_status gpu_await_caller(zest_context *context) PER_VENDOR(gpu_await_caller);

/* Synchronous, for any kinds of memory. */
zest_status gpu_copy(zest_context *context, void *to, const void *from, size_t size)
    PER_VENDOR(gpu_copy);

#endif
