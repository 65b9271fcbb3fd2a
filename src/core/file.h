/* The bytes of a stream that is being read: a whole buffer, or a caller's file, which is seen
 * through a window. Offsets count from the stream's first byte. */
#ifndef ZEST_CORE_FILE_H
#define ZEST_CORE_FILE_H

#include "core/stream.h"

typedef struct zest_file {
  zest_stream *stream;
  const uint8_t *buffer; /* in any memory */
  const zest_io *io;     /* NULL for a buffer */
  uint64_t size;         /* ZEST_SIZE_UNKNOWN until a pipe has ended */
  bool is_pipe;

  uint8_t *window;
  size_t capacity;
  uint64_t window_begin;
  uint64_t window_end;
  uint64_t released; /* a pipe's bytes are kept from here on */
} zest_file;

static inline zest_file zest_file_in_buffer(zest_stream *stream, const void *buffer, size_t size) {
  return (zest_file){.stream = stream, .buffer = buffer, .size = size};
}

static inline zest_file zest_file_of_io(zest_stream *stream, const zest_io *io) {
  return (zest_file){
      .stream = stream, .io = io, .size = io->size, .is_pipe = io->size == ZEST_SIZE_UNKNOWN};
}

void zest_close_file(zest_file *file);

/* Lowers `*size` to what the file has from `offset` on. A pipe is read that far. */
zest_status zest_file_measure(zest_file *file, uint64_t offset, uint64_t *size);

/* The same, and points at those bytes. Those of a window last until the next call. */
zest_status zest_file_view(zest_file *file, uint64_t offset, uint64_t *size, const uint8_t **bytes);

/* Copies to host memory. What lies beyond the file's end is left as it is. */
zest_status zest_file_copy(zest_file *file, uint64_t offset, void *to, uint64_t size);

/* Refuses callbacks that cannot read, or that cannot write. */
zest_status zest_check_io(zest_stream *stream, const zest_io *io, bool for_writing);

zest_status zest_write_file(zest_stream *stream, const zest_io *io, uint64_t offset,
                            const void *from, size_t size);

#endif
