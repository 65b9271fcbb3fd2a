#include "command/cleanup.h"

#include "common/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* One for -z, one for -o, and one for a scratch file until it has lost its name. */
static const char *_Atomic unfinished[3];

static void remove_unfinished(void) {
  for (size_t slot = 0; slot < COUNT_OF(unfinished); slot++) {
    const char *path = atomic_load(&unfinished[slot]);
    if (path) {
      unlink(path);
    }
  }
}

static void end_by_signal(int number) {
  remove_unfinished();
  signal(number, SIG_DFL);
  raise(number);
}

static bool ends_program(int number) {
  static const int others[] = {SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH};
  for (size_t at = 0; at < COUNT_OF(others); at++) {
    if (others[at] == number) {
      return false;
    }
  }
  return true;
}

void cleanup_install(void) {
  for (int number = 1; number <= SIGRTMAX; number++) {
    /* One that is ignored, as under nohup, or handled, as by a profiler, stays so. */
    struct sigaction action;
    if (ends_program(number) && sigaction(number, NULL, &action) == 0 &&
        action.sa_handler == SIG_DFL) {
      sigaction(number, &(struct sigaction){.sa_handler = end_by_signal}, NULL);
    }
  }
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  atexit(remove_unfinished);
}

/* Listed first, so that the file never exists unlisted. */
int cleanup_create(char *path_template) {
  size_t slot = 0;
  while (slot + 1 < COUNT_OF(unfinished) && atomic_load(&unfinished[slot])) {
    slot++;
  }
  atomic_store(&unfinished[slot], path_template);
  return mkostemp(path_template, O_CLOEXEC);
}

void cleanup_forget(const char *path) {
  for (size_t slot = 0; slot < COUNT_OF(unfinished); slot++) {
    if (atomic_load(&unfinished[slot]) == path) {
      atomic_store(&unfinished[slot], NULL);
    }
  }
}
