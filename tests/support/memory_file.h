/* A file in memory, behind the callbacks of a zest_io. A promise that the library breaks aborts. */
#ifndef ZEST_TESTS_MEMORY_FILE_H
#define ZEST_TESTS_MEMORY_FILE_H

#include "zest.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef struct memory_file {
  uint8_t *bytes; /* a writer's are released with free */
  size_t size;
  bool is_pipe;
  size_t most_at_once; /* a read gives no more than this, unless it is 0 */
  long calls_left;     /* the call that takes this from 1 to 0 fails */

  uint64_t position;
  uint64_t bytes_read;
  size_t largest_transfer;
} memory_file;

static inline bool begin_transfer(memory_file *file, uint64_t offset, size_t size) {
  if (file->is_pipe && offset != file->position) {
    abort();
  }
  file->largest_transfer = size > file->largest_transfer ? size : file->largest_transfer;
  errno = ENOSPC;
  return --file->calls_left != 0;
}

static inline zest_status read_memory(void *user, uint64_t offset, void *to, size_t *size) {
  memory_file *file = user;
  if (offset > file->size || (!file->is_pipe && *size > file->size - offset)) {
    abort();
  }
  if (!begin_transfer(file, offset, *size)) {
    return ZEST_ERROR_IO;
  }
  *size = *size < file->size - offset ? *size : file->size - offset;
  *size = file->most_at_once && *size > file->most_at_once ? file->most_at_once : *size;
  if (*size) {
    memcpy(to, file->bytes + offset, *size);
  }
  file->position = offset + *size;
  file->bytes_read += *size;
  return ZEST_OK;
}

static inline zest_status write_memory(void *user, uint64_t offset, const void *from, size_t size) {
  memory_file *file = user;
  if (!begin_transfer(file, offset, size)) {
    return ZEST_ERROR_IO;
  }
  if (offset + size > file->size) {
    file->size = offset + size;
    file->bytes = realloc(file->bytes, file->size);
  }
  if (!file->bytes) {
    abort();
  }
  memcpy(file->bytes + offset, from, size);
  file->position = offset + size;
  return ZEST_OK;
}

static inline zest_io io_for_reading(memory_file *file) {
  file->position = 0;
  return (zest_io){
      .user = file, .read = read_memory, .size = file->is_pipe ? ZEST_SIZE_UNKNOWN : file->size};
}

static inline zest_io io_for_writing(memory_file *file) {
  return (zest_io){.user = file, .read = file->is_pipe ? NULL : read_memory, .write = write_memory};
}

#endif
