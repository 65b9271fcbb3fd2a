/* A GPU time loop that compresses snapshots while it goes on computing. The "solver" carries a wave
 * along z by one plane a step. Exits with 77 where there is no GPU. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <zest.h>

enum { SIDE = 128, PLANE = SIDE * SIDE, VALUES = PLANE * SIDE, STEPS = 8 };

static zest_stream *stream;

static void require(zest_status status) {
  if (status != ZEST_OK) {
    fprintf(stderr, "%s %s\n", zest_status_message(status), zest_stream_error(stream));
    exit(status == ZEST_ERROR_UNAVAILABLE ? 77 : EXIT_FAILURE);
  }
}

static void require_cuda(cudaError_t error) {
  if (error != cudaSuccess) {
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
  }
}

static void *allocate(zest_memory kind, size_t size) {
  void *memory;
  require(zest_allocate(stream, kind, size, &memory));
  return memory;
}

static void advance(float *next, const float *now, cudaStream_t solver) {
  size_t plane = PLANE * sizeof(float);
  require_cuda(cudaMemcpyAsync(next + PLANE, now, (SIDE - 1) * plane, cudaMemcpyDefault, solver));
  require_cuda(cudaMemcpyAsync(next, now + VALUES - PLANE, plane, cudaMemcpyDefault, solver));
}

int main(void) {
  zest_field field = zest_field_3d(ZEST_FLOAT, SIDE, SIDE, SIDE);
  stream = zest_stream_open();
  require(zest_stream_set_execution(stream, ZEST_EXEC_CUDA));
  require(zest_stream_set_accuracy(stream, 1e-3));
  require(zest_stream_reserve(stream, &field, 1));

  size_t bytes = zest_field_bytes(&field);
  size_t capacity = zest_compress_bound(stream, &field);
  float *states[2] = {allocate(ZEST_MEMORY_DEVICE, bytes), allocate(ZEST_MEMORY_DEVICE, bytes)};
  char *snapshots = allocate(ZEST_MEMORY_DEVICE, STEPS * capacity);
  zest_result *results = allocate(ZEST_MEMORY_PINNED, STEPS * sizeof *results);
  float *initial = allocate(ZEST_MEMORY_PINNED, bytes);
  for (int i = 0; i < VALUES; i++) {
    int z = i / PLANE;
    initial[i] = sinf((float)(i % SIDE) / 9) * cosf((float)z * 2 * (float)M_PI / SIDE);
  }
  require(zest_copy(stream, states[0], initial, bytes));

  cudaStream_t solver;
  cudaStream_t output;
  cudaEvent_t computed;
  cudaEvent_t saved;
  require_cuda(cudaStreamCreate(&solver));
  require_cuda(cudaStreamCreate(&output));
  require_cuda(cudaEventCreate(&computed));
  require_cuda(cudaEventCreate(&saved));
  for (int step = 0; step < STEPS; step++) {
    float *now = states[step % 2];
    require_cuda(cudaStreamWaitEvent(output, computed, 0));
    require(zest_compress_async(stream, &field, now, snapshots + step * capacity, capacity,
                                &results[step], output));
    /* The solver overwrites the state before this one, so it waits only for that snapshot. */
    require_cuda(cudaStreamWaitEvent(solver, saved, 0));
    require_cuda(cudaEventRecord(saved, output));
    advance(states[(step + 1) % 2], now, solver);
    require_cuda(cudaEventRecord(computed, solver));
  }
  require_cuda(cudaDeviceSynchronize());

  for (int step = 0; step < STEPS; step++) {
    require((zest_status)results[step].status);
    printf("step %d: ratio %.1f\n", step, (double)bytes / (double)results[step].size);
  }
  void *allocations[] = {states[0], states[1], snapshots, results, initial};
  for (size_t i = 0; i < sizeof allocations / sizeof *allocations; i++) {
    require(zest_free(stream, allocations[i]));
  }
  zest_stream_close(stream);
  return EXIT_SUCCESS;
}
