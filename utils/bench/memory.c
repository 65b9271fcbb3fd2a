#include "bench/memory.h"

#include <stdlib.h>
#include <string.h>
#ifdef _OPENMP
#include <omp.h>
#endif

enum { PAGE_BYTES = 4096, CHUNK_BYTES = 1 << 20 };

/* A GPU's runtime copies pageable memory with one thread, at a fraction of the link's speed. */
enum { STAGING_BYTES = 32 << 20 };

const char *const memory_names[] = {"pageable", "pinned", "device"};

unsigned available_threads(void) {
#ifdef _OPENMP
  return (unsigned)omp_get_max_threads();
#else
  return 1;
#endif
}

void parallel_copy(void *to, const void *from, size_t size, unsigned threads) {
  size_t share = divide_up(size, threads);
#pragma omp parallel for schedule(static) num_threads(threads) if (size > CHUNK_BYTES)
  for (size_t at = 0; at < size; at += share) {
    memcpy((char *)to + at, (const char *)from + at, smaller(share, size - at));
  }
}

void buffer_release(buffer *memory) {
  if (memory->kind == MEMORY_PAGEABLE) {
    free(memory->bytes);
  } else if (memory->bytes) {
    require(memory->owner, zest_free(memory->owner, memory->bytes));
  }
  memory->bytes = NULL;
  memory->capacity = 0;
}

void *buffer_reserve(buffer *memory, size_t size) {
  if (size <= memory->capacity) {
    return memory->bytes;
  }
  buffer_release(memory);
  if (memory->kind != MEMORY_PAGEABLE) {
    zest_memory kind = memory->kind == MEMORY_DEVICE ? ZEST_MEMORY_DEVICE : ZEST_MEMORY_PINNED;
    require(memory->owner, zest_allocate(memory->owner, kind, size, &memory->bytes));
  } else if (posix_memalign(&memory->bytes, PAGE_BYTES, size) != 0) {
    fail("out of memory: %zu bytes are needed", size);
  }
  memory->capacity = size;
  return memory->bytes;
}

void buffer_load(buffer *memory, const void *host, size_t size) {
  buffer_reserve(memory, size);
  if (memory->kind != MEMORY_DEVICE) {
    parallel_copy(memory->bytes, host, size, available_threads());
    return;
  }
  char *staged = buffer_reserve(memory->staging, STAGING_BYTES);
  for (size_t at = 0; at < size; at += STAGING_BYTES) {
    size_t length = smaller(STAGING_BYTES, size - at);
    parallel_copy(staged, (const char *)host + at, length, available_threads());
    require(memory->owner, zest_copy(memory->owner, (char *)memory->bytes + at, staged, length));
  }
}

/* One page crosses the link; the device doubles it from there. */
static void spoil_device(buffer *memory, size_t size) {
  char page[PAGE_BYTES];
  char *bytes = memory->bytes;
  memset(page, SPOILED_BYTE, sizeof page);
  require(memory->owner, zest_copy(memory->owner, bytes, page, smaller(size, sizeof page)));
  for (size_t done = sizeof page; done < size; done *= 2) {
    require(memory->owner,
            zest_copy(memory->owner, bytes + done, bytes, smaller(done, size - done)));
  }
}

void buffer_spoil(buffer *memory, size_t size) {
  if (memory->kind == MEMORY_DEVICE) {
    spoil_device(memory, size);
    return;
  }
#pragma omp parallel for schedule(static) if (size > CHUNK_BYTES)
  for (size_t at = 0; at < size; at += CHUNK_BYTES) {
    memset((char *)memory->bytes + at, SPOILED_BYTE, smaller(CHUNK_BYTES, size - at));
  }
}

static bool parallel_equal(const char *one, const char *other, size_t size) {
  bool equal = true;
#pragma omp parallel for schedule(static) reduction(&& : equal) if (size > CHUNK_BYTES)
  for (size_t at = 0; at < size; at += CHUNK_BYTES) {
    equal = equal && memcmp(one + at, other + at, smaller(CHUNK_BYTES, size - at)) == 0;
  }
  return equal;
}

bool buffer_equals(const buffer *memory, const void *host, size_t size) {
  if (memory->kind != MEMORY_DEVICE) {
    return parallel_equal(memory->bytes, host, size);
  }
  char *staged = buffer_reserve(memory->staging, STAGING_BYTES);
  bool equal = true;
  for (size_t at = 0; at < size && equal; at += STAGING_BYTES) {
    size_t length = smaller(STAGING_BYTES, size - at);
    require(memory->owner, zest_copy(memory->owner, staged, (char *)memory->bytes + at, length));
    equal = parallel_equal(staged, (const char *)host + at, length);
  }
  return equal;
}
