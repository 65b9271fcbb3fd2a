/* How a coder's failures get their sentences. */
#ifndef ZEST_STORAGE_FAILURE_H
#define ZEST_STORAGE_FAILURE_H

#include "chunk.h"

#include <stdio.h>

#define CHUNK_FAIL(coder, status, ...)                                                             \
  (snprintf((coder)->message, sizeof(coder)->message, __VA_ARGS__), (status))

#define CHUNK_OUT_OF_MEMORY(coder)                                                                 \
  CHUNK_FAIL(coder, ZEST_ERROR_MEMORY, "%s", zest_status_message(ZEST_ERROR_MEMORY))

#define CHUNK_TRY(call)                                                                            \
  do {                                                                                             \
    zest_status tried = (call);                                                                    \
    if (tried != ZEST_OK) {                                                                        \
      return tried;                                                                                \
    }                                                                                              \
  } while (0)

/* Takes the sentence of a library call that has failed. */
static inline zest_status zest_relay(zest_chunk_coder *coder, zest_status status) {
  return status == ZEST_OK ? status
                           : CHUNK_FAIL(coder, status, "%s", zest_stream_error(coder->stream));
}

#endif
