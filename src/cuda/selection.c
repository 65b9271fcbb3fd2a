/* A thread's choice of device, as the driver sees it. The runtime cannot tell "device 0" from "none
 * yet", and selecting device 0 again would make a context there, of hundreds of MiB. */
#include <cuda.h>
#include <dlfcn.h>
#include <pthread.h>

#include "cuda/runtime.h"

static CUresult (*get_context)(CUcontext *context);
static CUresult (*set_context)(CUcontext context);

/* The module does not link the driver, so that it loads where there is none. */
static void find_driver_calls(void) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW);
  if (driver) {
    *(void **)&get_context = dlsym(driver, "cuCtxGetCurrent");
    *(void **)&set_context = dlsym(driver, "cuCtxSetCurrent");
  }
}

cudaError_t gpu_get_selection(gpu_selection *current) {
  static pthread_once_t found = PTHREAD_ONCE_INIT;
  pthread_once(&found, find_driver_calls);
  CUcontext context = NULL;
  *current = (gpu_selection){0};
  if (!get_context || !set_context || get_context(&context) != CUDA_SUCCESS) {
    return cudaErrorInitializationError;
  }
  *current = (gpu_selection){.made = context != NULL, .context = context};
  return context ? cudaGetDevice(&current->device) : cudaSuccess;
}

void gpu_restore_selection(const gpu_selection *earlier) { (void)set_context(earlier->context); }
