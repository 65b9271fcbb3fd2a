/* Pinned and device memory, for callers that do not link a GPU runtime themselves. */
#include "core/dispatch.h"

static zest_status require_gpu(zest_stream *stream) {
  if (!stream->backend->gpu) {
    return ZEST_FAIL(stream, ZEST_ERROR_UNSUPPORTED,
                     "Pinned and device memory need the CUDA or HIP policy.");
  }
  return ZEST_OK;
}

zest_status zest_allocate(zest_stream *stream, zest_memory kind, size_t size, void **memory) {
  ZEST_REQUIRE(stream, memory);
  *memory = NULL;
  if (kind != ZEST_MEMORY_PINNED && kind != ZEST_MEMORY_DEVICE) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "There is no kind of memory %d.", (int)kind);
  }
  ZEST_TRY(require_gpu(stream));
  return zest_explain(
      stream, stream->backend->gpu->allocate(&stream->context, kind, zest_max(size, 1), memory));
}

zest_status zest_free(zest_stream *stream, void *memory) {
  ZEST_REQUIRE(stream, stream);
  if (!memory) {
    return ZEST_OK;
  }
  ZEST_TRY(require_gpu(stream));
  return zest_explain(stream, stream->backend->gpu->release(&stream->context, memory));
}

zest_status zest_copy(zest_stream *stream, void *to, const void *from, size_t size) {
  ZEST_REQUIRE(stream, stream);
  ZEST_TRY(zest_check_buffer(stream, to, size));
  ZEST_TRY(zest_check_buffer(stream, from, size));
  return zest_move(stream, to, from, size);
}
