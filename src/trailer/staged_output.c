#include "trailer/staged_output.h"

#include "core/dispatch.h"
#include "core/file.h"

#include <stdlib.h>
#include <string.h>

/* Each copy to a GPU, and each write, has a cost of its own. */
enum { STAGING_BYTES = 4 << 20 };

zest_status zest_staged_open(zest_stream *stream, zest_destination to, size_t size,
                             zest_staged_output *output) {
  *output =
      (zest_staged_output){.stream = stream, .to = to, .capacity = zest_min(size, STAGING_BYTES)};
  if (!to.io && !stream->backend->gpu) {
    return ZEST_OK;
  }
  output->staging = malloc(output->capacity);
  return output->staging ? ZEST_OK : ZEST_FAIL_PLAINLY(stream, ZEST_ERROR_MEMORY);
}

static void flush(zest_staged_output *output) {
  zest_destination *to = &output->to;
  if (output->status == ZEST_OK && output->staged) {
    output->status =
        to->io
            ? zest_write_file(output->stream, to->io, to->offset, output->staging, output->staged)
            : zest_move(output->stream, to->bytes + to->offset, output->staging, output->staged);
  }
  to->offset += output->staged;
  output->staged = 0;
}

void zest_staged_pass(zest_staged_output *output, size_t size) {
  if (output->hash) {
    zest_hash_add(output->hash, output->to.bytes + output->to.offset, size);
  }
  output->to.offset += size;
}

void zest_staged_write(zest_staged_output *output, const void *bytes, size_t size) {
  if (size && !output->staging) {
    memcpy(output->to.bytes + output->to.offset, bytes, size);
    zest_staged_pass(output, size);
    return;
  }
  if (output->hash) {
    zest_hash_add(output->hash, bytes, size);
  }
  for (size_t done = 0; done < size;) {
    if (output->staged == output->capacity) {
      flush(output);
    }
    size_t part = zest_min(size - done, output->capacity - output->staged);
    memcpy(output->staging + output->staged, (const uint8_t *)bytes + done, part);
    output->staged += part;
    done += part;
  }
}

void zest_staged_zeros(zest_staged_output *output, size_t size) {
  static const uint8_t zeros[8];
  zest_staged_write(output, zeros, zest_min(size, sizeof zeros));
}

zest_status zest_staged_close(zest_staged_output *output) {
  flush(output);
  free(output->staging);
  return output->status;
}
