/* ZEST_ASSERT states what zest's own code guarantees. Bad input never trips it: that gets a status.
 *
 * It is checked only where ZEST_CHECK_INVARIANTS is defined, as in the sanitized and fuzz builds.
 * Kernels are checked in the emulator. */
#ifndef ZEST_CODEC_INVARIANT_H
#define ZEST_CODEC_INVARIANT_H

#if defined(ZEST_CHECK_INVARIANTS) && !defined(__CUDACC__) && !defined(__HIP__)

#ifdef NDEBUG
#error "ZEST_CHECK_INVARIANTS needs a build without NDEBUG"
#endif

#include <assert.h>

#define ZEST_ASSERT(condition) assert(condition)

#else

/* Still compiled, so that it cannot go stale, but never evaluated. */
#define ZEST_ASSERT(condition) ((void)sizeof(!(condition)))

#endif

#endif
