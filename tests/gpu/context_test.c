/* CUDA's driver contexts. A thread that has none must be left with none, since the runtime would
 * otherwise make one on device 0, whichever device the stream is on. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <pthread.h>

#include "harness.h"

static void *driver_call(const char *name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

static bool has_context(void) {
  CUresult (*get_context)(CUcontext *);
  *(void **)&get_context = driver_call("cuCtxGetCurrent");
  CUcontext context = NULL;
  CHECK(get_context(&context) == CUDA_SUCCESS);
  return context != NULL;
}

static void *use_and_close(void *stream) {
  static const float values[64] = {1, 2, 3};
  uint8_t buffer[512];
  zest_field field = zest_field_1d(ZEST_FLOAT, 64);
  void *memory = NULL;
  CHECK_OK(zest_stream_set_rate(stream, 8));
  CHECK_OK(zest_compress(stream, &field, values, buffer, sizeof buffer, NULL));
  CHECK(!has_context());
  CHECK_OK(zest_allocate(stream, ZEST_MEMORY_DEVICE, sizeof values, &memory));
  CHECK_OK(zest_copy(stream, memory, values, sizeof values));
  CHECK_OK(zest_compress(stream, &field, memory, buffer, sizeof buffer, NULL));
  CHECK_OK(zest_free(stream, memory));
  CHECK(!has_context());
  zest_stream_close(stream);
  CHECK(!has_context());
  return NULL;
}

static void a_new_thread_is_left_without_a_context(void) {
  int count = 0;
  CHECK(cudaGetDeviceCount(&count) == cudaSuccess);
  for (int device = count - 1; device >= 0; device--) {
    zest_stream *stream = zest_stream_open();
    pthread_t thread;
    CHECK(cudaSetDevice(device) == cudaSuccess);
    CHECK_OK(zest_stream_set_execution(stream, ZEST_EXEC_CUDA));
    CHECK(!pthread_create(&thread, NULL, use_and_close, stream) && !pthread_join(thread, NULL));
  }
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(a_new_thread_is_left_without_a_context),
                                      CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, NULL};
  return run_on_policy(argc, argv, lists);
}
