/* What Linux tells of this process and the machine. Each answer is 0 if it cannot be had. They make
 * only the calls that a signal handler may, since one may fork. */
#ifndef ZEST_OMP_PROCESS_H
#define ZEST_OMP_PROCESS_H

#include <stdbool.h>

bool zest_is_forked_without_exec(void);
long zest_process_threads(void);

/* On the whole machine, those that have a core or wait for one just now. */
long zest_runnable_threads(void);

#endif
