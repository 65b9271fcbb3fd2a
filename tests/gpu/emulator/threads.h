/* Runs a kernel's threads as coroutines, one group after another. */
#ifndef ZEST_EMULATOR_THREADS_H
#define ZEST_EMULATOR_THREADS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef void emu_kernel(const void *launch);

typedef struct emu_position {
  uint32_t thread, threads, group, groups;
  uint32_t *shared;
  size_t shared_bytes;
} emu_position;

extern emu_position emu_here;

void emu_run_kernel(emu_kernel *kernel, const void *launch, unsigned groups, unsigned threads,
                    size_t shared_bytes);

/* Barriers. The first returns whether any thread said yes, the second the word of each lane. */
bool emu_meet_group(bool yes);
const uint32_t *emu_meet_squad(uint32_t word);

#ifdef __cplusplus
}
#endif

#endif
