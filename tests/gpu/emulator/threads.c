/* Each squad runs as far as it can before the next starts, and the order alternates, so a missing
 * barrier shows as a wrong result. */
#include "emulator/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "gpu/launch/codec.h"

enum { STACK_BYTES = 256 << 10, JUNK = 0x5a };

typedef enum waiting { RUNNABLE, FOR_SQUAD, FOR_GROUP, FINISHED } waiting;

typedef struct coroutine {
  ucontext_t context;
  waiting state;
  uint32_t offered;
  _Alignas(16) char stack[STACK_BYTES];
} coroutine;

emu_position emu_here;

static coroutine coroutines[GPU_GROUP_4D];
static ucontext_t scheduler;
static emu_kernel *running_kernel;
static const void *running_launch;
static uint32_t squad_words[GPU_SQUAD];
static bool group_said_yes;

static void wait_as(waiting state, uint32_t offered) {
  coroutine *self = &coroutines[emu_here.thread];
  self->state = state;
  self->offered = offered;
  swapcontext(&self->context, &scheduler);
}

bool emu_meet_group(bool yes) {
  wait_as(FOR_GROUP, yes);
  return group_said_yes;
}

const uint32_t *emu_meet_squad(uint32_t word) {
  wait_as(FOR_SQUAD, word);
  return squad_words;
}

static void run_thread(void) {
  for (;;) {
    running_kernel(running_launch);
    wait_as(FINISHED, 0);
  }
}

static void run_squad(unsigned first, unsigned reversal) {
  for (unsigned meeting = GPU_SQUAD; meeting;) {
    for (unsigned lane = 0; lane < GPU_SQUAD; lane++) {
      emu_here.thread = first + (lane ^ reversal % GPU_SQUAD);
      if (coroutines[emu_here.thread].state != FINISHED) {
        swapcontext(&scheduler, &coroutines[emu_here.thread].context);
      }
    }
    meeting = 0;
    for (unsigned lane = 0; lane < GPU_SQUAD; lane++) {
      meeting += coroutines[first + lane].state == FOR_SQUAD;
      squad_words[lane] = coroutines[first + lane].offered;
    }
    if (meeting % GPU_SQUAD) {
      fputs("emulator: only part of a squad reached a squad operation\n", stderr);
      abort();
    }
  }
}

static void run_group(void) {
  for (unsigned thread = 0; thread < emu_here.threads; thread++) {
    coroutines[thread].state = RUNNABLE;
  }
  for (unsigned turn = emu_here.group, meeting = 1; meeting; turn++) {
    unsigned reversal = turn % 2 * (emu_here.threads - 1);
    for (unsigned first = 0; first < emu_here.threads; first += GPU_SQUAD) {
      run_squad(reversal ? emu_here.threads - GPU_SQUAD - first : first, reversal);
    }
    meeting = 0;
    group_said_yes = false;
    for (unsigned thread = 0; thread < emu_here.threads; thread++) {
      meeting += coroutines[thread].state == FOR_GROUP;
      group_said_yes |= coroutines[thread].offered != 0;
    }
  }
}

static void start_coroutine(coroutine *thread) {
  getcontext(&thread->context);
  thread->context.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = STACK_BYTES};
  makecontext(&thread->context, run_thread, 0);
  /* AddressSanitizer would clear the whole stack's shadow at every switch. */
  thread->context.uc_stack = (stack_t){0};
}

void emu_run_kernel(emu_kernel *kernel, const void *launch, unsigned groups, unsigned threads,
                    size_t shared_bytes) {
  static unsigned started;
  while (started < threads) {
    start_coroutine(&coroutines[started++]);
  }
  running_kernel = kernel;
  running_launch = launch;
  emu_here = (emu_position){.threads = threads,
                            .groups = groups,
                            .shared = malloc(shared_bytes + 1),
                            .shared_bytes = shared_bytes};
  for (; emu_here.shared && emu_here.group < groups; emu_here.group++) {
    memset(emu_here.shared, JUNK, shared_bytes);
    run_group();
  }
  free(emu_here.shared);
}
