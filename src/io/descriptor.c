/* A file descriptor as a zest_io. */
#include "zest.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

enum { IN_ORDER = -1 };

static zest_status read_some(void *user, off_t offset, void *to, size_t *size) {
  int descriptor = (int)(intptr_t)user;
  ssize_t count = TEMP_FAILURE_RETRY(offset == IN_ORDER ? read(descriptor, to, *size)
                                                        : pread(descriptor, to, *size, offset));
  *size = count < 0 ? 0 : (size_t)count;
  return count < 0 ? ZEST_ERROR_IO : ZEST_OK;
}

static zest_status read_at(void *user, uint64_t offset, void *to, size_t *size) {
  return read_some(user, (off_t)offset, to, size);
}

/* Only a writer asks for no bytes, to learn whether it can go back. */
static zest_status read_in_order(void *user, uint64_t offset, void *to, size_t *size) {
  (void)offset;
  return *size ? read_some(user, IN_ORDER, to, size) : ZEST_ERROR_UNSUPPORTED;
}

static zest_status read_appended(void *user, uint64_t offset, void *to, size_t *size) {
  return *size ? read_at(user, offset, to, size) : ZEST_ERROR_UNSUPPORTED;
}

static zest_status write_in_order(void *user, uint64_t offset, const void *from, size_t size) {
  (void)offset;
  for (size_t done = 0; done < size;) {
    ssize_t count =
        TEMP_FAILURE_RETRY(write((int)(intptr_t)user, (const char *)from + done, size - done));
    if (count < 0) {
      return ZEST_ERROR_IO;
    }
    done += (size_t)count;
  }
  return ZEST_OK;
}

/* Not pwrite: the descriptor is to stand after the stream, where the caller's next bytes go. */
static zest_status write_at(void *user, uint64_t offset, const void *from, size_t size) {
  return lseek((int)(intptr_t)user, (off_t)offset, SEEK_SET) < 0
             ? ZEST_ERROR_IO
             : write_in_order(user, offset, from, size);
}

/* A descriptor that is not open, or not for the purpose, fails when it is first used. */
zest_io zest_descriptor_io(int descriptor) {
  zest_io io = {.user = (void *)(intptr_t)descriptor,
                .read = read_in_order,
                .write = write_in_order,
                .size = ZEST_SIZE_UNKNOWN};
  struct stat status;
  off_t start = lseek(descriptor, 0, SEEK_CUR);
  if (start >= 0 && fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    bool appends = fcntl(descriptor, F_GETFL) & O_APPEND;
    io.read = appends ? read_appended : read_at;
    io.write = appends ? write_in_order : write_at;
    io.start = (uint64_t)start;
    io.size = status.st_size > start ? (uint64_t)(status.st_size - start) : 0;
  }
  return io;
}
