/* Buffers in each kind of memory. They are kept from case to case, because mapping or pinning half
 * a gigabyte takes far longer than compressing it. */
#ifndef BENCH_MEMORY_H
#define BENCH_MEMORY_H

#include "common/program.h"

typedef enum memory_kind {
  MEMORY_PAGEABLE,
  MEMORY_PINNED,
  MEMORY_DEVICE,
  MEMORY_COUNT
} memory_kind;

extern const char *const memory_names[MEMORY_COUNT];

/* {0} is an empty pageable buffer; the other kinds need the GPU stream that owns them. */
typedef struct buffer {
  memory_kind kind;
  zest_stream *owner;
  void *bytes;
  size_t capacity;
  struct buffer *staging; /* pinned; what device memory is loaded and checked through */
} buffer;

/* Growing loses the contents. */
void *buffer_reserve(buffer *memory, size_t size);
void buffer_release(buffer *memory);

void buffer_load(buffer *memory, const void *host, size_t size);

enum { SPOILED_BYTE = 0xa5 };

/* Overwrites the start, so that an earlier result cannot pass for a new one. */
void buffer_spoil(buffer *memory, size_t size);

bool buffer_equals(const buffer *memory, const void *host, size_t size);

/* Threads that the functions here and the omp policy use by default. */
unsigned available_threads(void);
void parallel_copy(void *to, const void *from, size_t size, unsigned threads);

#endif
