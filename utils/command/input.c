#include "command/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 20 };

double file_seconds;

/* Negative offsets read in order. Returns -errno on failure. */
static int64_t read_fully(int fd, int64_t offset, char *bytes, size_t size) {
  size_t done = 0;
  while (done < size) {
    ssize_t count = offset < 0 ? read(fd, bytes + done, size - done)
                               : pread(fd, bytes + done, size - done, offset + (int64_t)done);
    if (count == 0) {
      break;
    }
    if (count < 0 && errno != EINTR) {
      return -errno;
    }
    done += count > 0 ? (size_t)count : 0;
  }
  return (int64_t)done;
}

/* One core cannot copy out of the page cache as fast as all of them compress. */
static int64_t read_in_parallel(int fd, uint64_t offset, char *bytes, size_t size) {
  int64_t total = 0;
  int64_t failure = 0;
#pragma omp parallel for schedule(static) reduction(+ : total) reduction(min : failure) if (size / sizeof(float) >= PARALLEL_VALUES)
  for (size_t at = 0; at < size; at += CHUNK_BYTES) {
    int64_t count =
        read_fully(fd, (int64_t)(offset + at), bytes + at, smaller(CHUNK_BYTES, size - at));
    total += count;
    failure = count < failure ? count : failure;
  }
  return failure ? failure : total;
}

static int64_t read_pipe(input *file, uint64_t offset, char *bytes, size_t size) {
  size_t again = offset < file->head_size ? smaller(size, file->head_size - offset) : 0;
  if (again) {
    memcpy(bytes, file->head + offset, again);
  }
  if (again < size && offset + again != file->size) {
    return offset + again > file->size ? 0 : -ESPIPE;
  }
  int64_t count = read_fully(file->fd, -1, bytes + again, size - again);
  file->size += count > 0 ? (uint64_t)count : 0;
  return count < 0 ? count : count + (int64_t)again;
}

size_t input_read(input *file, uint64_t offset, void *bytes, size_t size) {
  double start = seconds_now();
  int64_t count = file->seekable ? read_in_parallel(file->fd, file->start + offset, bytes, size)
                                 : read_pipe(file, offset, bytes, size);
  if (count < 0) {
    fail("cannot read %s: %s", file->name, strerror((int)-count));
  }
  file_seconds += seconds_now() - start;
  return (size_t)count;
}

void input_read_all(input *file, uint64_t offset, void *bytes, size_t size) {
  if (input_read(file, offset, bytes, size) != size) {
    fail("%s is cut short", file->name);
  }
}

input input_open(const char *path) {
  bool standard = strcmp(path, "-") == 0;
  input file = {.name = standard ? "standard input" : path,
                .fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC)};
  struct stat status;
  if (file.fd < 0 || fstat(file.fd, &status) != 0) {
    fail("cannot read %s: %s", file.name, strerror(errno));
  }
  if (isatty(file.fd)) {
    fail("%s is a terminal; give a file or a pipe", file.name);
  }
  file.seekable = S_ISREG(status.st_mode);
  if (file.seekable) {
    file.start = smaller((uint64_t)lseek(file.fd, 0, SEEK_CUR), (uint64_t)status.st_size);
    file.size = (uint64_t)status.st_size - file.start;
    posix_fadvise(file.fd, 0, 0, POSIX_FADV_SEQUENTIAL);
  } else {
    fcntl(file.fd, F_SETPIPE_SZ, CHUNK_BYTES); /* only for speed, so it may fail */
  }
  file.head_size = input_read(&file, 0, file.head, sizeof file.head);
  return file;
}

void input_close(input *file) {
  close(file->fd);
  file->fd = -1;
}

bool input_starts_with(const input *file, const char *magic) {
  return file->head_size >= strlen(magic) && memcmp(file->head, magic, strlen(magic)) == 0;
}
