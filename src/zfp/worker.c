#include "worker.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { POLICIES = zfp_exec_hip + 1 };

static pthread_once_t started = PTHREAD_ONCE_INIT;
static zfp_exec_policy default_policy;
static bool verbose;
static pthread_key_t closer;
static bool has_closer;
static _Thread_local zest_stream *workers[POLICIES];

static void close_workers(void *of_thread) {
  zest_stream **streams = of_thread;
  for (unsigned policy = 0; policy < POLICIES; policy++) {
    zest_stream_close(streams[policy]);
    streams[policy] = NULL;
  }
}

static zfp_exec_policy policy_named(const char *name) {
  static const char *const names[POLICIES] = {"serial", "omp", "cuda", "hip"};
  unsigned policy = 0;
  while (policy < POLICIES && strcasecmp(name, names[policy]) != 0) {
    policy++;
  }
  return (zfp_exec_policy)policy;
}

static void start(void) {
  const char *policy = getenv("ZEST_EXEC");
  const char *verbosity = getenv("ZEST_VERBOSE");
  default_policy = policy && *policy ? policy_named(policy) : zfp_exec_serial;
  verbose = verbosity && *verbosity && strcmp(verbosity, "0") != 0;
  has_closer = pthread_key_create(&closer, close_workers) == 0;
}

zfp_exec_policy zest_zfp_default_policy(void) {
  pthread_once(&started, start);
  return default_policy;
}

void zest_zfp_report(const char *sentence) {
  pthread_once(&started, start);
  if (verbose) {
    fprintf(stderr, "libzfp (zest): %s\n", sentence);
  }
}

bool zest_zfp_succeeded(const zest_stream *worker, zest_status status) {
  if (status != ZEST_OK) {
    zest_zfp_report(zest_stream_error(worker));
  }
  return status == ZEST_OK;
}

static zest_stream *open_worker(void) {
  pthread_once(&started, start);
  bool will_close = has_closer && pthread_setspecific(closer, workers) == 0;
  zest_stream *worker = will_close ? zest_stream_open() : NULL;
  if (!worker) {
    zest_zfp_report(zest_status_message(ZEST_ERROR_MEMORY));
  }
  return worker;
}

zest_stream *zest_zfp_worker(zfp_exec_policy policy) {
  if ((unsigned)policy >= POLICIES) {
    zest_zfp_report("The execution policy, or ZEST_EXEC, is not serial, omp, cuda or hip.");
    return NULL;
  }
  zest_stream *worker = workers[policy];
  if (!worker) {
    worker = workers[policy] = open_worker();
  }
  /* This costs nothing unless it is the first time, or the caller has moved to another GPU. */
  bool ready =
      worker && zest_zfp_succeeded(worker, zest_stream_set_execution(worker, (zest_exec)policy));
  return ready ? worker : NULL;
}
