// Clears the results of an asynchronous call. They may be in pinned memory, which HIP's own call
// clears on the host, once it has waited for the whole queue.
#include "gpu/kernels/common/bits.cuh"

KERNEL(GPU_SMALLEST_GROUP, 1) clear_kernel(const gpu_clear_launch launch) {
  u64 word = (u64)group_index() * group_size() + thread_index();
  if (word < launch.count) {
    launch.words[word] = 0;
  }
}

const void *gpu_clear_kernel(void) { return KERNEL_HANDLE(clear_kernel); }
