/* Preloaded, this is a disk that takes writes and then cannot keep them. */
#include <errno.h>

__attribute__((visibility("default"))) int fsync(int fd) {
  (void)fd;
  errno = EIO;
  return -1;
}
