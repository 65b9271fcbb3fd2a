#include "omp/process.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Words count from 0, in the process's statistics from the end of its name, which may hold spaces.
 */
enum { STAT_FLAGS = 7, STAT_THREADS = 18, LOAD_RUNNABLE = 3, FORKED_WITHOUT_EXEC = 0x40 };

static long number_in(const char *path, unsigned word) {
  int earlier_error = errno;
  char text[512] = "";
  int file = open(path, O_RDONLY | O_CLOEXEC);
  bool known = file >= 0 && read(file, text, sizeof text - 1) > 0;
  if (file >= 0) {
    close(file);
  }
  errno = earlier_error;
  const char *name_end = strrchr(text, ')');
  const char *at = name_end ? name_end : text;
  for (; *at && word; at++) {
    word -= *at == ' ';
  }
  long number = 0;
  for (; known && *at >= '0' && *at <= '9'; at++) {
    number = 10 * number + (*at - '0');
  }
  return number;
}

bool zest_is_forked_without_exec(void) {
  return number_in("/proc/self/stat", STAT_FLAGS) & FORKED_WITHOUT_EXEC;
}

long zest_process_threads(void) { return number_in("/proc/self/stat", STAT_THREADS); }

long zest_runnable_threads(void) { return number_in("/proc/loadavg", LOAD_RUNNABLE); }
