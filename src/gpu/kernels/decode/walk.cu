// Finds the blocks of a variable-rate stream that has no index.
//
// The stream is cut into segments, and a block boundary is guessed near the start of each. Each is
// parsed from its guess to the next. The first starts on a true boundary, so if each ends where the
// next starts, all are on the serial decoder's path. Where breaks remain after some mending, the
// entries are found again by a slower method that makes no guesses. So guesses decide only how long
// the walk takes.
#include "gpu/kernels/decode/walk_guess.cuh"
#include "gpu/kernels/decode/walk_mark.cuh"
#include "gpu/kernels/decode/walk_settle.cuh"
#include "gpu/kernels/decode/walk_trace.cuh"

const void *gpu_walk_kernel(gpu_walker kind) {
  const void *const kernels[GPU_WALKERS] = {
      KERNEL_HANDLE(guess_kernel), KERNEL_HANDLE(settle_kernel), KERNEL_HANDLE(judge_kernel),
      KERNEL_HANDLE(trace_kernel), KERNEL_HANDLE(mark_kernel)};
  return kernels[kind];
}
