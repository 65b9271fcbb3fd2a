// Clears what a call starts from. Its results may be in pinned memory, which HIP's own call clears
// on the host, once it has waited for the whole queue.
#include "gpu/kernels/common/clear.cuh"

KERNEL(GPU_LARGE_GROUP, 1) clear_kernel(const gpu_clear_launch launch) {
  clear_words(launch.results);
  clear_words(launch.progress);
  clear_words(launch.notes);
}

const void *gpu_clear_kernel(void) { return KERNEL_HANDLE(clear_kernel); }
