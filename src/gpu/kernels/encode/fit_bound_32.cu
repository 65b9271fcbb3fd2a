// The kernels that fit 32-bit values to a bound.
#include "gpu/kernels/encode/fit_bound.cuh"

const void *gpu_bound_fitter_32(unsigned dims, zest_fit_search search) {
  return fit_bound_kernel_handle<u32>(dims, search);
}
