/* Results must not depend on the caller's rounding, flush-to-zero or trap settings, so each thread
 * that computes switches to the defaults and back. On x86 the control register is written directly:
 * fesetenv takes longer than coding a block. */
#ifndef ZEST_BACKEND_FP_ENVIRONMENT_H
#define ZEST_BACKEND_FP_ENVIRONMENT_H

#include <stdint.h>

#if defined(__x86_64__)

typedef uint32_t zest_fp_environment;

static inline void zest_fp_restore(zest_fp_environment saved) {
  __asm__ volatile("ldmxcsr %0" : : "m"(saved) : "memory");
}

static inline zest_fp_environment zest_fp_use_default(void) {
  enum { ALL_MASKED = 0x1f80, STICKY_FLAGS = 0x3f };
  zest_fp_environment saved;
  __asm__ volatile("stmxcsr %0" : "=m"(saved));
  if ((saved & ~STICKY_FLAGS) != ALL_MASKED) {
    zest_fp_restore(ALL_MASKED);
  }
  return saved;
}

#else

#include <fenv.h>

typedef fenv_t zest_fp_environment;

static inline void zest_fp_restore(zest_fp_environment saved) { fesetenv(&saved); }

static inline zest_fp_environment zest_fp_use_default(void) {
  zest_fp_environment saved;
  fegetenv(&saved);
  fesetenv(FE_DFL_ENV);
  return saved;
}

#endif

#endif
