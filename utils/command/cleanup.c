#include "command/cleanup.h"

#include "common/program.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* One for -z and one for -o. */
static const char *_Atomic unfinished[2];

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

void cleanup_install(void) {
  static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
  for (size_t at = 0; at < COUNT_OF(endings); at++) {
    struct sigaction action;
    sigaction(endings[at], NULL, &action);
    if (action.sa_handler != SIG_IGN) { /* as under nohup */
      sigaction(endings[at], &(struct sigaction){.sa_handler = end_by_signal}, NULL);
    }
  }
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  atexit(remove_unfinished);
}

/* Listed first, so that the file never exists unlisted. */
int cleanup_create(char *path_template) {
  atomic_store(&unfinished[atomic_load(&unfinished[0]) != NULL], path_template);
  return mkostemp(path_template, O_CLOEXEC);
}

void cleanup_forget(const char *path) {
  for (size_t slot = 0; slot < COUNT_OF(unfinished); slot++) {
    if (atomic_load(&unfinished[slot]) == path) {
      atomic_store(&unfinished[slot], NULL);
    }
  }
}
