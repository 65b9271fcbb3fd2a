#include "bench/machine.h"

#include "bench/stopwatch.h"

#include <stdio.h>
#include <string.h>

/* Large enough to leave the caches. */
enum { DEVICE_COPY_BYTES = 512 << 20, HOST_COPY_BYTES = 256 << 20, LINK_COPY_BYTES = 128 << 20 };

backend *machine_backend(machine *host, zest_exec policy) {
  backend *end = &host->backends[policy];
  if (end->stream) {
    return end;
  }
  end->stream = open_stream();
  double start = seconds_now();
  end->available = zest_stream_set_execution(end->stream, policy) == ZEST_OK;
  end->setup_seconds = seconds_now() - start;
  end->staging = (buffer){.kind = MEMORY_PINNED, .owner = end->stream};
  for (memory_kind kind = MEMORY_PINNED; kind < MEMORY_COUNT; kind++) {
    buffer empty = {.kind = kind, .owner = end->stream, .staging = &end->staging};
    end->spaces[kind] =
        (workspace){.input = empty, .ghosted = empty, .stream = empty, .output = empty};
  }
  return end;
}

workspace *machine_workspace(machine *host, zest_exec policy, memory_kind kind) {
  return &machine_backend(host, kind == MEMORY_PAGEABLE ? ZEST_EXEC_SERIAL : policy)->spaces[kind];
}

typedef struct copy_job {
  buffer *to;
  buffer *from;
  size_t size;
  unsigned threads;
} copy_job;

static void copy_once(void *argument) {
  const copy_job *job = argument;
  zest_stream *owner = job->to->owner;
  if (owner) {
    require(owner, zest_copy(owner, job->to->bytes, job->from->bytes, job->size));
  } else {
    parallel_copy(job->to->bytes, job->from->bytes, job->size, job->threads);
  }
}

static double measure_copy(copy_job job) {
  static const effort brief = {.least = 3, .most = 21, .seconds = 0.05};
  buffer_reserve(job.to, job.size);
  buffer_reserve(job.from, job.size);
  buffer_spoil(job.to, job.size);
  buffer_spoil(job.from, job.size);
  return 1e-9 * (double)job.size / median_seconds(copy_once, &job, &brief);
}

double machine_copy_rate(machine *host, zest_exec policy, unsigned threads) {
  backend *end = machine_backend(host, policy);
  if (end->copy_rate == 0 || end->copy_threads != threads) {
    bool gpu = is_gpu(policy);
    workspace *space = machine_workspace(host, policy, gpu ? MEMORY_DEVICE : MEMORY_PAGEABLE);
    size_t size = gpu ? DEVICE_COPY_BYTES : HOST_COPY_BYTES;
    end->copy_rate = 2 * measure_copy((copy_job){&space->output, &space->stream, size, threads});
    end->copy_threads = threads;
  }
  return end->copy_rate;
}

double machine_link_rate(machine *host, zest_exec policy) {
  backend *end = machine_backend(host, policy);
  if (end->link_rate == 0) {
    end->link_rate =
        measure_copy((copy_job){&end->spaces[MEMORY_DEVICE].output,
                                &end->spaces[MEMORY_PINNED].stream, LINK_COPY_BYTES, 1});
  }
  return end->link_rate;
}

void machine_release(machine *host) {
  for (backend *end = host->backends; end < host->backends + POLICY_COUNT; end++) {
    for (workspace *space = end->spaces; space < end->spaces + MEMORY_COUNT; space++) {
      buffer_release(&space->input);
      buffer_release(&space->ghosted);
      buffer_release(&space->stream);
      buffer_release(&space->output);
    }
    buffer_release(&end->staging);
    zest_stream_close(end->stream);
  }
}

short_text processor_model(void) {
  short_text model = {"unknown"};
  FILE *info = fopen("/proc/cpuinfo", "r");
  if (!info) {
    return model;
  }
  char line[2 * TEXT_BYTES];
  while (fgets(line, sizeof line, info) &&
         sscanf(line, "model name : %127[^\n]", model.text) != 1) {
  }
  fclose(info);
  return model;
}
