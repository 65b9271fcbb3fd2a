/* Execution policies: the table of back ends, and the loading of GPU modules. */
#include "core/dispatch.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

/* A back end is part of the library, linked in as a module, loaded from a file, or absent. */
typedef struct policy {
  const char *name;
  const zest_backend *built_in;
  zest_module_entry *linked;
  const char *file;
  const char *symbol;
} policy;

static const policy policies[] = {
    [ZEST_EXEC_SERIAL] = {.name = "serial", .built_in = &zest_serial_backend},
    [ZEST_EXEC_OMP] = {.name = "OpenMP",
#ifdef ZEST_HAVE_OPENMP
                       .built_in = &zest_omp_backend
#endif
    },
    [ZEST_EXEC_CUDA] = {.name = "CUDA",
#ifdef ZEST_LINKED_CUDA
                        .linked = zest_cuda_module,
#endif
                        .file = "libzest-cuda.so",
                        .symbol = "zest_cuda_module"},
    [ZEST_EXEC_HIP] = {.name = "HIP",
#ifdef ZEST_LINKED_HIP
                       .linked = zest_hip_module,
#endif
                       .file = "libzest-hip.so",
                       .symbol = "zest_hip_module"}};

enum { POLICIES = sizeof policies / sizeof *policies };

/* The GPU back ends that have opened in this process. Only these are asked about pointers, so a
 * program that uses no GPU never starts a runtime. */
static const zest_backend *_Atomic opened[POLICIES];

/* A module is never unloaded: its runtime keeps threads and exit handlers. */
static zest_status load_module(zest_stream *stream, const policy *wanted,
                               zest_module_entry **entry) {
  Dl_info library;
  const char *own_path = dladdr(policies, &library) ? library.dli_fname : "";
  const char *slash = strrchr(own_path, '/');
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s/zest/%s", slash ? (int)(slash - own_path) : 0, own_path,
           wanted->file);
  void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  void *symbol = module ? dlsym(module, wanted->symbol) : NULL;
  if (!symbol) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNAVAILABLE,
                     "%s is not available: its module or runtime is not installed (%s).",
                     wanted->name, dlerror());
  }
  memcpy(entry, &symbol, sizeof symbol);
  return ZEST_OK;
}

static zest_status find_backend(zest_stream *stream, zest_exec exec, const zest_backend **backend) {
  const policy *wanted = &policies[exec];
  *backend = wanted->built_in ? wanted->built_in : opened[exec];
  if (*backend) {
    return ZEST_OK;
  }
  if (!wanted->file) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNAVAILABLE,
                     "%s is not available: zest was built without it.", wanted->name);
  }
  zest_module_entry *entry = wanted->linked;
  if (!entry) {
    ZEST_TRY(load_module(stream, wanted, &entry));
  }
  *backend = entry(ZEST_MODULE_VERSION);
  if (!*backend) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNAVAILABLE,
                     "%s is not available: its module is from another version than zest %s.",
                     wanted->name, zest_version());
  }
  return ZEST_OK;
}

/* The old back end is closed only once the new one is open, so a failure changes nothing. */
static zest_status switch_backend(zest_stream *stream, zest_exec exec) {
  const zest_backend *backend;
  ZEST_TRY(find_backend(stream, exec, &backend));
  zest_context *context = &stream->context;
  void *old_state = context->state;
  context->state = NULL;
#ifdef ZEST_HAVE_OPENMP
  context->omp_would_hang = zest_omp_would_hang();
#endif
  zest_status status = zest_explain(stream, backend->open(context));
  void *new_state = context->state;
  context->state = old_state;
  ZEST_TRY(status);
  stream->backend->close(context);
  context->state = new_state;
  stream->backend = backend;
  stream->exec = exec;
  if (backend->gpu) {
    opened[exec] = backend;
  }
  return ZEST_OK;
}

zest_status zest_stream_set_execution(zest_stream *stream, zest_exec exec) {
  ZEST_REQUIRE(stream, stream);
  if ((unsigned)exec >= POLICIES) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "There is no execution policy %d.", (int)exec);
  }
  const zest_gpu_calls *gpu = stream->backend->gpu;
  if (exec == stream->exec && (!gpu || gpu->on_current_device(&stream->context))) {
    return ZEST_OK;
  }
  zest_fp_environment saved = zest_fp_use_default();
  zest_context *context = &stream->context;
  double origin = context->timed ? zest_seconds() - context->timing.setup : 0;
  zest_status status = switch_backend(stream, exec);
  if (context->timed) {
    context->timing.setup = zest_seconds() - origin;
  }
  zest_fp_restore(saved);
  return status;
}

zest_exec zest_stream_execution(const zest_stream *stream) {
  return stream ? stream->exec : ZEST_EXEC_SERIAL;
}

const char *zest_stream_processor(const zest_stream *stream) {
  return stream ? stream->backend->processor(&stream->context) : "";
}

zest_status zest_check_reach(zest_stream *stream, const void *pointer, const char *name) {
  if (stream->backend->gpu) {
    stream->context.caller_awaited = false;
    return ZEST_OK;
  }
  for (unsigned exec = ZEST_EXEC_CUDA; exec < POLICIES; exec++) {
    const zest_backend *backend = opened[exec];
    if (backend && !backend->gpu->host_can_reach(pointer)) {
      return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                       "The %s is in GPU memory, which the %s policy cannot reach: use the %s "
                       "policy, or copy it to the host.",
                       name, policies[stream->exec].name, policies[exec].name);
    }
  }
  return ZEST_OK;
}
