/* zest beside a program's own use of the GPU runtime. Compiled once for each vendor. */
#include ZEST_GPU_RUNTIME

#include <math.h>
#include <pthread.h>
#include <sys/mman.h>

#include "calls.h"

#define CHECK_GPU(call) CHECK((call) == GPU(Success))

/* ROCm 5's headers for the NVIDIA platform give C no graph calls, but there the handles are CUDA's.
 */
#ifdef __HIP_PLATFORM_NVIDIA__
#define GRAPHS(name) cuda##name
#else
#define GRAPHS(name) GPU(name)
#endif
#define CHECK_GRAPHS(call) CHECK((call) == GRAPHS(Success))

static GPU(Stream_t) open_queue(void) {
  GPU(Stream_t) queue = NULL;
  CHECK_GPU(GPU(StreamCreateWithFlags)(&queue, GPU(StreamNonBlocking)));
  return queue;
}

/* A capture fails if anything in it allocates or waits. The replay is given other values. */
static void check_graph(sample *given) {
  given->settings.magnitude = fmax(given->settings.magnitude, 1); /* which a replay is given */
  make_asynchronous(given);
  calls made = prepare_calls(subject, given);
  GPU(Stream_t) queue = open_queue();
  GRAPHS(Graph_t) graph = NULL;
  GRAPHS(GraphExec_t) replay = NULL;
  CHECK_GRAPHS(GRAPHS(StreamBeginCapture)(queue, GRAPHS(StreamCaptureModeGlobal)));
  CHECK_OK(enqueue_calls(subject, &made, queue));
  CHECK_GRAPHS(GRAPHS(StreamEndCapture)(queue, &graph));
  CHECK_GRAPHS(GRAPHS(GraphInstantiateWithFlags)(&replay, graph, 0));

  blob untouched = new_blob(made.buffer.size);
  for (unsigned run = 0; run < 2; run++) {
    set_number(&given->values, random_below(&given->random, given->values.count), run);
    CHECK_OK(zest_copy(subject, made.input.bytes, given->values.memory.bytes, made.input.size));
    CHECK_OK(zest_copy(subject, made.buffer.bytes, untouched.bytes, untouched.size));
    CHECK_GRAPHS(GRAPHS(GraphLaunch)(replay, queue));
    CHECK_GPU(GPU(StreamSynchronize)(queue));
  }
  check_calls(&made);
  free(untouched.bytes);
  CHECK_GRAPHS(GRAPHS(GraphExecDestroy)(replay));
  CHECK_GRAPHS(GRAPHS(GraphDestroy)(graph));
  CHECK_GPU(GPU(StreamDestroy)(queue));
}

static void captured_graphs_replay(void) {
  for_each_sample(100, ANY, check_graph);
  for_each_sample(6, ANY | LARGE, check_graph);
}

typedef struct worker {
  pthread_t thread;
  zest_stream *stream;
  GPU(Stream_t) queue;
  calls made;
  bool failed;
} worker;

static void *work(void *argument) {
  worker *self = argument;
  for (unsigned repeat = 0; repeat < 20; repeat++) {
    self->failed |= enqueue_calls(self->stream, &self->made, self->queue) != ZEST_OK;
  }
  self->failed |= GPU(StreamSynchronize)(self->queue) != GPU(Success);
  return NULL;
}

static void check_two_threads(sample *given) {
  worker workers[2];
  make_asynchronous(given);
  for (unsigned i = 0; i < 2; i++) {
    workers[i] = (worker){.stream = zest_stream_open(), .queue = open_queue()};
    CHECK_OK(zest_stream_set_execution(workers[i].stream, zest_stream_execution(subject)));
    CHECK(configure(workers[i].stream, &given->settings, given->values.field.type));
    workers[i].made = prepare_calls(workers[i].stream, given);
  }
  for (unsigned i = 0; i < 2; i++) {
    CHECK(pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0);
  }
  for (unsigned i = 0; i < 2; i++) {
    CHECK(pthread_join(workers[i].thread, NULL) == 0 && !workers[i].failed);
    check_calls(&workers[i].made);
    zest_stream_close(workers[i].stream);
    CHECK_GPU(GPU(StreamDestroy)(workers[i].queue));
  }
}

static void two_threads_use_two_streams(void) {
  for_each_sample(8, ANY | LARGE, check_two_threads);
}

/* Compresses from `input`, and decodes through `buffer` into `output`, which has the input's
 * layout. */
static void check_in_memory(sample *given, const uint8_t *input, uint8_t *buffer, uint8_t *output) {
  const array *values = &given->values;
  round_trip due = reference_trip(given);
  zest_result result;
  memset(output, UNTOUCHED, values->memory.size);
  CHECK_OK(zest_compress(subject, &values->field, input + values->first, buffer, due.stream.size,
                         &result));
  CHECK(same_blobs((blob){buffer, result.size}, due.stream));
  CHECK_OK(
      zest_decompress(subject, &values->field, output + values->first, buffer, result.size, NULL));
  CHECK(same_blobs((blob){output, values->memory.size}, due.decoded.memory));
  free_trip(&due);
}

static size_t room_for(const sample *given) {
  enum { PAGES = 1 << 16 };
  return (given->values.memory.size + zest_compress_bound(subject, &given->values.field)) / PAGES *
             PAGES +
         PAGES;
}

static void check_managed(sample *given) {
  size_t room = room_for(given);
  uint8_t *memory;
  if (CHECK_GPU(GPU(MallocManaged)((void **)&memory, 3 * room, GPU(MemAttachGlobal)))) {
    memcpy(memory, given->values.memory.bytes, given->values.memory.size);
    check_in_memory(given, memory, memory + room, memory + 2 * room);
    CHECK_GPU(GPU(Free)(memory));
  }
}

static void managed_memory_works(void) { for_each_sample(30, ANY, check_managed); }

/* Every other stretch is registered, so chunks start in, end in and span registrations. */
static void check_partly_registered(sample *given) {
  enum { STRETCH = 1 << 16 };
  size_t room = room_for(given);
  uint8_t *memory =
      mmap(NULL, 3 * room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(memory, given->values.memory.bytes, given->values.memory.size);
  CHECK(mprotect(memory, room, PROT_READ) == 0);
  check_in_memory(given, memory, memory + room, memory + 2 * room);
  CHECK(mprotect(memory, room, PROT_READ | PROT_WRITE) == 0);
  size_t step = 2 * STRETCH * (1 + room / (32 * STRETCH));
  for (size_t at = 0; at < 3 * room; at += step) {
    CHECK_GPU(
        GPU(HostRegister)(memory + at, step / 2 < 3 * room - at ? step / 2 : 3 * room - at, 0));
  }
  check_in_memory(given, memory, memory + room, memory + 2 * room);
  for (size_t at = 0; at < 3 * room; at += step) {
    CHECK_GPU(GPU(HostUnregister)(memory + at));
  }
  munmap(memory, 3 * room);
}

static void read_only_and_partly_registered_memory_works(void) {
  for_each_sample(12, ANY | LARGE, check_partly_registered);
}

static size_t free_device_memory(void) {
  size_t free_bytes = 0;
  size_t total;
  CHECK_GPU(GPU(MemGetInfo)(&free_bytes, &total));
  return free_bytes;
}

static void device_memory_stays_within_its_limit(void) {
  enum { LIMIT = 8 << 20, RUNTIME_GRANULES = 4 << 20 };
  zest_field field = zest_field_3d(ZEST_FLOAT, 512, 512, 256);
  array values = new_array(field);
  zest_stream *stream = zest_stream_open();
  zest_result result;
  CHECK_OK(zest_stream_set_precision(stream, 12));
  CHECK_OK(zest_stream_set_option(stream, ZEST_OPTION_INDEX, 1));
  CHECK_OK(zest_stream_set_option(stream, ZEST_OPTION_DEVICE_MEMORY, LIMIT));
  blob buffer = new_blob(zest_compress_bound(stream, &field));
  size_t before = free_device_memory();
  CHECK_OK(zest_stream_set_execution(stream, zest_stream_execution(subject)));
  CHECK_OK(zest_compress(stream, &field, array_data(&values), buffer.bytes, buffer.size, &result));
  CHECK_OK(zest_decompress(stream, &field, array_data(&values), buffer.bytes, result.size, NULL));
  CHECK(free_device_memory() + LIMIT + RUNTIME_GRANULES >= before);
  zest_stream_close(stream);
  free(buffer.bytes);
  free_array(&values);
}

int main(int argc, char **argv) {
  static const CU_TestInfo tests[] = {TEST(captured_graphs_replay),
                                      TEST(two_threads_use_two_streams),
                                      TEST(managed_memory_works),
                                      TEST(read_only_and_partly_registered_memory_works),
                                      TEST(device_memory_stays_within_its_limit),
                                      CU_TEST_INFO_NULL};
  static const CU_TestInfo *const lists[] = {tests, NULL};
  return run_on_policy(argc, argv, lists);
}
