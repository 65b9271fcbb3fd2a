/* A report is written into its file, not renamed over it. So there is no temporary file to leave
 * behind, and the file keeps its owner, attributes and links. */
#include "bench/report_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void report_file_open(report_file *file, const char *path) {
  if (!path || strcmp(path, "-") == 0) {
    *file = (report_file){.text = path ? stdout : NULL};
    return;
  }
  *file = (report_file){.path = path};
  file->text = open_memstream(&file->held, &file->size);
  if (!file->text) {
    fail("out of memory");
  }
}

/* These return 0 or an errno. */

static int write_all(int descriptor, const report_file *file) {
  for (size_t done = 0; done < file->size;) {
    ssize_t count = write(descriptor, file->held + done, file->size - done);
    if (count < 0) {
      return errno;
    }
    done += (size_t)count;
  }
  return 0;
}

/* The room is claimed first, so that a full disk leaves the old contents. */
static int replace_contents(int descriptor, const report_file *file, off_t old_size) {
  int error = posix_fallocate(descriptor, 0, (off_t)file->size);
  off_t size = error ? old_size : (off_t)file->size;
  error = error ? error : write_all(descriptor, file);
  return ftruncate(descriptor, size) != 0 && !error ? errno : error;
}

static int write_regular_file(const report_file *file, bool is_new, off_t old_size) {
  int descriptor = open(file->path, O_WRONLY | O_CREAT, 0666);
  if (descriptor < 0) {
    return errno;
  }
  int error = replace_contents(descriptor, file, old_size);
  error = close(descriptor) != 0 && !error ? errno : error;
  char *created = error && is_new ? realpath(file->path, NULL) : NULL;
  if (created) {
    unlink(created);
    free(created);
  }
  return error;
}

/* The run is over, so a signal could only cut the report short. Blocking would not do: another
 * thread would take it. */
static int write_undisturbed(const report_file *file, bool is_new, off_t old_size) {
  struct sigaction actions[NSIG] = {0};
  for (int number = 1; number < NSIG; number++) {
    sigaction(number, &(struct sigaction){.sa_handler = SIG_IGN}, &actions[number]);
  }
  int error = write_regular_file(file, is_new, old_size);
  for (int number = 1; number < NSIG; number++) {
    sigaction(number, &actions[number], NULL);
  }
  return error;
}

static int write_pipe_or_device(const report_file *file) {
  int descriptor = open(file->path, O_WRONLY);
  if (descriptor < 0) {
    return errno;
  }
  int error = write_all(descriptor, file);
  close(descriptor);
  return error;
}

static int write_held(const report_file *file) {
  struct stat status;
  if (stat(file->path, &status) != 0) {
    return write_undisturbed(file, true, 0);
  }
  return S_ISREG(status.st_mode) ? write_undisturbed(file, false, status.st_size)
                                 : write_pipe_or_device(file);
}

void report_file_close(report_file *file, bool has_results) {
  if (!file->path) {
    return;
  }
  if (ferror(file->text) || fclose(file->text) != 0) {
    fail("out of memory");
  }
  int error = has_results ? write_held(file) : 0;
  free(file->held);
  if (error) {
    fail("cannot write %s: %s", file->path, strerror(error));
  }
}
