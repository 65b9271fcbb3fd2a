#include "core/file.h"

#include "core/dispatch.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A pipe's window grows in steps, so that a length that a damaged stream claims takes no more
 * memory than the bytes that really come. */
enum { FIRST_STEP_BYTES = 1 << 20 };

zest_status zest_check_io(zest_stream *stream, const zest_io *io, bool for_writing) {
  ZEST_REQUIRE(stream, io);
  if (for_writing ? !io->write : !io->read) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT, "The file is not open for %s.",
                     for_writing ? "writing" : "reading");
  }
  return zest_check_reserved(stream, io->reserved, sizeof io->reserved, "zest_io");
}

static zest_status explain_callback(zest_stream *stream, zest_status status, const char *verb) {
  if (status == ZEST_ERROR_IO && errno) {
    return ZEST_FAIL(stream, status, "The file could not be %s: %s.", verb, strerror(errno));
  }
  return status == ZEST_OK ? status : ZEST_FAIL_PLAINLY(stream, status);
}

zest_status zest_write_file(zest_stream *stream, const zest_io *io, uint64_t offset,
                            const void *from, size_t size) {
  errno = 0;
  zest_status status = size ? io->write(io->user, io->start + offset, from, size) : ZEST_OK;
  return explain_callback(stream, status, "written");
}

/* Reads [offset, *end), and lowers `*end` if a pipe ends first. */
static zest_status read_span(zest_file *file, uint64_t offset, uint8_t *to, uint64_t *end) {
  const zest_io *io = file->io;
  for (uint64_t at = offset; at < *end;) {
    size_t size = *end - at;
    errno = 0;
    ZEST_TRY(explain_callback(
        file->stream, io->read(io->user, io->start + at, to + (at - offset), &size), "read"));
    if (size > *end - at) {
      return ZEST_FAIL(file->stream, ZEST_ERROR_ARGUMENT,
                       "The callback `read` gave more bytes than it was asked for.");
    }
    if (!size && !file->is_pipe) {
      return ZEST_FAIL(file->stream, ZEST_ERROR_TRUNCATED,
                       "The file was to have %" PRIu64 " bytes, but has none at %" PRIu64 ".",
                       file->size, at);
    }
    if (!size) {
      file->size = *end = at;
    }
    at += size;
  }
  return ZEST_OK;
}

/* Starts the window at `begin`, keeping what it has from there on. */
static void slide_window(zest_file *file, uint64_t begin) {
  if (begin < file->window_begin || begin >= file->window_end) {
    file->window_end = begin;
  } else if (begin > file->window_begin) {
    memmove(file->window, file->window + (begin - file->window_begin), file->window_end - begin);
  }
  file->window_begin = begin;
}

static zest_status extend_window(zest_file *file, uint64_t end) {
  if (end - file->window_begin > file->capacity) {
    uint8_t *window = realloc(file->window, end - file->window_begin);
    if (!window) {
      return ZEST_FAIL_PLAINLY(file->stream, ZEST_ERROR_MEMORY);
    }
    file->window = window;
    file->capacity = end - file->window_begin;
  }
  ZEST_TRY(read_span(file, file->window_end, file->window + (file->window_end - file->window_begin),
                     &end));
  file->window_end = end;
  return ZEST_OK;
}

zest_status zest_file_measure(zest_file *file, uint64_t offset, uint64_t *size) {
  ZEST_ASSERT(!file->is_pipe || (offset >= file->released && file->released <= file->window_end));
  while (file->size == ZEST_SIZE_UNKNOWN && file->is_pipe && file->window_end < offset + *size) {
    slide_window(file, file->released);
    uint64_t step = zest_max(file->window_end - file->window_begin, FIRST_STEP_BYTES);
    ZEST_TRY(extend_window(file, zest_min(offset + *size, file->window_end + step)));
  }
  *size = zest_min(*size, file->size - zest_min(offset, file->size));
  return ZEST_OK;
}

zest_status zest_file_view(zest_file *file, uint64_t offset, uint64_t *size,
                           const uint8_t **bytes) {
  ZEST_TRY(zest_file_measure(file, offset, size));
  *bytes = NULL;
  if (!*size) {
    return ZEST_OK;
  }
  if (!file->io) {
    *bytes = file->buffer + offset;
    return ZEST_OK;
  }
  if (offset < file->window_begin || offset + *size > file->window_end) {
    ZEST_ASSERT(!file->is_pipe);
    slide_window(file, offset);
    ZEST_TRY(extend_window(file, offset + *size));
  }
  *bytes = file->window + (offset - file->window_begin);
  return ZEST_OK;
}

zest_status zest_file_copy(zest_file *file, uint64_t offset, void *to, uint64_t size) {
  ZEST_TRY(zest_file_measure(file, offset, &size));
  if (!size) {
    return ZEST_OK;
  }
  if (!file->io) {
    return zest_move(file->stream, to, file->buffer + offset, size);
  }
  if (file->is_pipe) {
    memcpy(to, file->window + (offset - file->window_begin), size);
    return ZEST_OK;
  }
  uint64_t end = offset + size;
  return read_span(file, offset, to, &end);
}

void zest_close_file(zest_file *file) { free(file->window); }
