/* The back ends that this machine has, their buffers, and how fast they copy. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include "bench/memory.h"
#include "common/names.h"

/* The arrays of a timed call, in one kind of memory. */
typedef struct workspace {
  buffer input; /* unused in pageable memory, where the sample itself serves */
  uint64_t input_version;
  buffer ghosted; /* the input among ghost cells */
  uint64_t ghosted_version;
  zest_field ghosted_field;
  buffer stream;
  buffer output;
} workspace;

typedef struct backend {
  zest_stream *stream; /* NULL until asked for */
  bool available;
  double setup_seconds; /* of the process's first use */
  workspace spaces[MEMORY_COUNT];
  buffer staging;
  double copy_rate; /* GB/s of reads plus writes, with `copy_threads`; 0 until measured */
  unsigned copy_threads;
  double link_rate; /* GB/s from pinned memory to the device */
} backend;

/* Start from {0}. */
typedef struct machine {
  backend backends[POLICY_COUNT];
} machine;

/* If it is not available, its stream's error says why. */
backend *machine_backend(machine *host, zest_exec policy);
workspace *machine_workspace(machine *host, zest_exec policy, memory_kind kind);

/* Both measure on first use, which overwrites the stream and output buffers. */
double machine_copy_rate(machine *host, zest_exec policy, unsigned threads);
double machine_link_rate(machine *host, zest_exec policy);

void machine_release(machine *host);

short_text processor_model(void);

#endif
