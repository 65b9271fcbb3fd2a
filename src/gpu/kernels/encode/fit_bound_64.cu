// The kernels that fit 64-bit values to a bound.
#include "gpu/kernels/encode/fit_bound.cuh"

const void *gpu_bound_fitter_64(unsigned dims, zest_fit_search search) {
  return fit_bound_kernel_handle<u64>(dims, search);
}
