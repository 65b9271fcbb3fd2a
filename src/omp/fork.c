/* A forked process has none of its parent's threads, but GNU OpenMP still waits for them, whoever
 * started them. No call tells whether there were any, and ending them before each fork would lose
 * the program's threadprivate data. So OpenMP is not used where the parent had any other thread. */
#include <pthread.h>
#include <stdatomic.h>

#include "backend/backend.h"
#include "omp/process.h"

static atomic_bool parent_had_threads;
static atomic_bool threads_are_lost;

static void before_fork(void) { parent_had_threads = zest_process_threads() != 1; }

static void in_child(void) { threads_are_lost = threads_are_lost || parent_had_threads; }

/* Of a fork before zest was loaded, only the fact is known. */
__attribute__((constructor)) static void watch_forks(void) {
  threads_are_lost = zest_is_forked_without_exec();
  pthread_atfork(before_fork, NULL, in_child);
}

bool zest_omp_would_hang(void) { return threads_are_lost; }
