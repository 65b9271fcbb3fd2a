// The kernels that fit 32-bit values at a fixed rate.
#include "gpu/kernels/encode/fit_rate.cuh"

const void *gpu_rate_fitter_32(unsigned dims) { return fit_rate_kernel_handle<u32>(dims); }
