#include "command/transfer.h"

#include <errno.h>
#include <unistd.h>

/* Less is written in the time that a thread takes to start. */
enum { BACKGROUND_BYTES = 16 << 10 };

static void *write_fully(void *argument) {
  transfer *job = argument;
  for (size_t done = 0; done < job->size && !job->error;) {
    const char *rest = job->bytes + done;
    ssize_t count = job->offset < 0
                        ? write(job->fd, rest, job->size - done)
                        : pwrite(job->fd, rest, job->size - done, job->offset + (int64_t)done);
    job->error = count < 0 && errno != EINTR ? errno : 0;
    done += count > 0 ? (size_t)count : 0;
  }
  return NULL;
}

void transfer_start(transfer *job, bool in_background) {
  job->running = in_background && job->size >= BACKGROUND_BYTES &&
                 pthread_create(&job->thread, NULL, write_fully, job) == 0;
  if (!job->running) {
    write_fully(job);
  }
}

int transfer_wait(transfer *job) {
  if (job->running) {
    pthread_join(job->thread, NULL);
    job->running = false;
  }
  return job->error;
}
