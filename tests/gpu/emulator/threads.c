/* Each wave runs as far as it can before the next starts, and the order alternates, so a missing
 * barrier shows as a wrong result. Every other pair of turns a wave's two squads run apart, as they
 * do after they have diverged, and always on NVIDIA. */
#include "emulator/threads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#include "gpu/launch/codec.h"

enum { STACK_BYTES = 256 << 10, JUNK = 0x5a };

typedef enum waiting { RUNNABLE, FOR_WAVE, FOR_GROUP, FINISHED } waiting;

typedef struct coroutine {
  ucontext_t context;
  waiting state;
  emu_operation operation;
  uint32_t offered;
  _Alignas(16) char stack[STACK_BYTES];
} coroutine;

emu_position emu_here;
uint64_t (*emu_group_memory)[];

static coroutine coroutines[GPU_GROUP_4D];
static ucontext_t scheduler;
static const emu_kernel *running_kernel;
static emu_meeting meeting;

static void wait_as(waiting state) {
  coroutine *self = &coroutines[emu_here.thread];
  self->state = state;
  swapcontext(&self->context, &scheduler);
}

void emu_meet_group(void) { wait_as(FOR_GROUP); }

const emu_meeting *emu_meet_wave(emu_operation operation, uint32_t word) {
  coroutines[emu_here.thread].operation = operation;
  coroutines[emu_here.thread].offered = word;
  wait_as(FOR_WAVE);
  return &meeting;
}

static void run_thread(void) {
  for (;;) {
    running_kernel->run();
    wait_as(FINISHED);
  }
}

static bool are_together(const coroutine *one, const coroutine *other) {
  return one->state == FOR_WAVE ? other->state == FOR_WAVE && one->operation == other->operation
                                : other->state != FOR_WAVE;
}

/* False if none of these threads waits for its wave. */
static bool hold_meeting(unsigned first, unsigned lanes) {
  bool held = false;
  meeting.votes = 0;
  for (unsigned thread = first; thread < first + lanes; thread++) {
    coroutine *lane = &coroutines[thread];
    if (!are_together(lane, lane - thread % GPU_SQUAD)) {
      fputs("emulator: only part of a squad reached a squad operation\n", stderr);
      abort();
    }
    if (lane->state == FOR_WAVE) {
      held = true;
      meeting.votes |= (uint64_t)(lane->operation == EMU_VOTE && lane->offered)
                       << thread % EMU_WAVE;
      meeting.words[thread % EMU_WAVE] = lane->offered;
    }
  }
  return held;
}

/* Runs a wave or a squad until it waits for its group. */
static void run_in_step(unsigned first, unsigned lanes, bool backwards) {
  do {
    for (unsigned lane = 0; lane < lanes; lane++) {
      emu_here.thread = first + (backwards ? lanes - 1 - lane : lane);
      coroutine *thread = &coroutines[emu_here.thread];
      if (thread->state == RUNNABLE || thread->state == FOR_WAVE) {
        swapcontext(&scheduler, &thread->context);
      }
    }
  } while (hold_meeting(first, lanes));
}

/* False if all threads have finished. */
static bool pass_barrier(void) {
  bool passed = false;
  for (coroutine *thread = coroutines; thread < coroutines + emu_here.threads; thread++) {
    if (thread->state == FOR_GROUP) {
      thread->state = RUNNABLE;
      passed = true;
    }
  }
  return passed;
}

static void run_group(void) {
  for (unsigned thread = 0; thread < emu_here.threads; thread++) {
    coroutines[thread].state = RUNNABLE;
  }
  unsigned turn = emu_here.group;
  do {
    bool backwards = turn % 2;
    unsigned lanes = turn / 2 % 2 ? GPU_SQUAD : EMU_WAVE;
    for (unsigned first = 0; first < emu_here.threads; first += lanes) {
      run_in_step(backwards ? emu_here.threads - lanes - first : first, lanes, backwards);
    }
    turn++;
  } while (pass_barrier());
}

static void start_coroutine(coroutine *thread) {
  getcontext(&thread->context);
  thread->context.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = STACK_BYTES};
  makecontext(&thread->context, run_thread, 0);
  /* AddressSanitizer would clear the whole stack's shadow at every switch. */
  thread->context.uc_stack = (stack_t){0};
}

void emu_run_kernel(const emu_kernel *kernel, const void *launch, unsigned groups, unsigned threads,
                    size_t shared_bytes) {
  static unsigned started;
  while (started < threads) {
    start_coroutine(&coroutines[started++]);
  }
  running_kernel = kernel;
  emu_here = (emu_position){
      .threads = threads, .groups = groups, .launch = launch, .shared_bytes = shared_bytes};
  emu_group_memory = malloc(shared_bytes + 1);
  for (; emu_group_memory && emu_here.group < groups; emu_here.group++) {
    memset(emu_group_memory, JUNK, shared_bytes);
    run_group();
  }
  free(emu_group_memory);
}
