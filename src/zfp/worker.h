/* A zfp_stream is copied by value and handed between threads, so it cannot own a zest stream.
 * Instead each thread keeps one for each policy that it uses, until it ends. */
#ifndef ZEST_ZFP_WORKER_H
#define ZEST_ZFP_WORKER_H

#include <stdbool.h>

#include "zest.h"
#include "zfp.h"

/* The calling thread's zest stream for this policy, or NULL if the policy cannot run. */
zest_stream *zest_zfp_worker(zfp_exec_policy policy);

/* The policy of a new stream. If ZEST_EXEC names none, it is one that cannot run. */
zfp_exec_policy zest_zfp_default_policy(void);

/* zfp's calls cannot say why they fail, nor warn, so these print under ZEST_VERBOSE. */
void zest_zfp_report(const char *sentence);
bool zest_zfp_succeeded(const zest_stream *worker, zest_status status);

#endif
