#include "command/attributes.h"

#include "common/program.h"

#include <linux/limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static mode_t new_file_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

static void copy_extended_attributes(int fd, const char *path) {
  char *names = resize_memory(NULL, XATTR_LIST_MAX);
  char *value = resize_memory(NULL, XATTR_SIZE_MAX);
  fremovexattr(fd,
               "system.posix_acl_access"); /* one from the folder, which the old file may lack */
  ssize_t length = listxattr(path, names, XATTR_LIST_MAX);
  for (ssize_t at = 0; at < length; at += (ssize_t)strlen(names + at) + 1) {
    ssize_t size = getxattr(path, names + at, value, XATTR_SIZE_MAX);
    if (size >= 0) {
      fsetxattr(fd, names + at, value, (size_t)size, 0);
    }
  }
  free(names);
  free(value);
}

void inherit_attributes(int fd, const char *path) {
  struct stat old;
  if (stat(path, &old) != 0) {
    fchmod(fd, new_file_mode());
    return;
  }
  /* The group apart, since a user may change that but not the owner. */
  bool has_group = fchown(fd, (uid_t)-1, old.st_gid) == 0;
  bool has_owner = fchown(fd, old.st_uid, (gid_t)-1) == 0;
  copy_extended_attributes(fd, path);
  fchmod(fd, old.st_mode & (has_group && has_owner ? 07777 : 0777));
}
