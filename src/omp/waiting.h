/* How one thread waits for another. OpenMP's own locks and barriers spin for milliseconds, and so
 * keep from the awaited thread the very core that it may need. */
#ifndef ZEST_OMP_WAITING_H
#define ZEST_OMP_WAITING_H

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

/* Call it between looks at what is awaited, with their number so far. A thread that is running
 * answers within the spins and yields. After them it has probably lost its core, and sleeping lets
 * the system move it to this one. */
static inline void zest_wait_a_little(unsigned looks) {
  enum { SPINS = 2000, YIELDS = 1000, NAP_NANOSECONDS = 20000 };
  if (looks >= SPINS + YIELDS) {
    nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
  } else if (looks >= SPINS) {
    sched_yield();
  }
}

/* Free when zeroed. */
typedef atomic_bool zest_lock;

static inline void zest_take_lock(zest_lock *lock) {
  for (unsigned looks = 0; atomic_load(lock) || atomic_exchange(lock, true); looks++) {
    zest_wait_a_little(looks);
  }
}

static inline void zest_drop_lock(zest_lock *lock) { atomic_store(lock, false); }

#endif
