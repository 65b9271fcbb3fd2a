/* One write, which may run on a thread of its own: a file takes its bytes from one core at a time,
 * far more slowly than all cores produce them. */
#ifndef COMMAND_TRANSFER_H
#define COMMAND_TRANSFER_H

#include "common/program.h"

#include <pthread.h>

typedef struct transfer {
  int fd;
  int64_t offset; /* negative: wherever the file stands */
  const char *bytes;
  size_t size;
  int error;
  bool running;
  pthread_t thread;
} transfer;

/* The struct must not move until it has been waited for. */
void transfer_start(transfer *job, bool in_background);

/* Returns 0 or an errno. {0} counts as done. */
int transfer_wait(transfer *job);

#endif
