/* Runs a kernel's threads as coroutines, one group after another. */
#ifndef ZEST_EMULATOR_THREADS_H
#define ZEST_EMULATOR_THREADS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { EMU_WAVE = 64 };

/* What a kernel's handle points to. */
typedef struct emu_kernel {
  void (*run)(void);
  const char *name; /* contains the mangled one */
} emu_kernel;

typedef struct emu_position {
  uint32_t thread, threads, group, groups;
  const void *launch;
  size_t shared_bytes;
} emu_position;

extern emu_position emu_here;
extern uint64_t (*emu_group_memory)[];

void emu_run_kernel(const emu_kernel *kernel, const void *launch, unsigned groups, unsigned threads,
                    size_t shared_bytes);

typedef enum emu_operation { EMU_BARRIER, EMU_VOTE, EMU_SHUFFLE } emu_operation;

/* What the lanes of a wave have offered. Those that took no part vote no. */
typedef struct emu_meeting {
  uint64_t votes;
  uint32_t words[EMU_WAVE];
} emu_meeting;

void emu_meet_group(void);

/* The whole squad must come for the same operation. The wave's other squad may be anywhere. */
const emu_meeting *emu_meet_wave(emu_operation operation, uint32_t word);

#ifdef __cplusplus
}
#endif

#endif
