#include "placement.h"

#include <sys/mman.h>
#include <unistd.h>

static size_t page_bytes(void) { return (size_t)sysconf(_SC_PAGESIZE); }

static void map_between_guards(placed *made, bool at_end) {
  size_t page = page_bytes();
  made->allocated = (made->size / page + 1) * page;
  uint8_t *pages =
      mmap(NULL, made->allocated + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + page, made->allocated, PROT_READ | PROT_WRITE)) {
    abort();
  }
  made->allocation = pages + page;
  made->bytes = made->allocation + (at_end ? made->allocated - made->size : 0);
}

/* Without a margin at the end, a GPU's memory checker sees reads beyond it. */
static void allocate_by_runtime(uint64_t *random, placed *made, size_t alignment) {
  size_t before = one_in(random, 2) ? 0 : alignment * random_below(random, 19);
  made->allocated = before + made->size + (one_in(random, 2) ? 0 : 64);
  zest_memory kind = made->kind == PINNED ? ZEST_MEMORY_PINNED : ZEST_MEMORY_DEVICE;
  void *allocation;
  if (!CHECK_OK(zest_allocate(subject, kind, made->allocated, &allocation))) {
    abort();
  }
  made->allocation = allocation;
  made->bytes = made->allocation + before;
}

placed place(uint64_t *random, blob contents, size_t alignment, memory_kind kind) {
  static const memory_kind kinds[] = {DEVICE, DEVICE, DEVICE, PINNED, PAGEABLE};
  static const char *const names[] = {"", "pinned", "device", "pageable", "pageable"};
  /* A state of its own keeps the test's later choices the same on every policy. */
  uint64_t state = random_bits(random);
  placed made = {.size = contents.size, .kind = kind ? kind : kinds[random_below(&state, 5)]};
  if (!on_gpu() || made.kind >= PAGEABLE) {
    map_between_guards(&made, made.kind == BEFORE_GUARD_PAGE || !one_in(&state, 3));
    made.kind = PAGEABLE;
  } else {
    allocate_by_runtime(&state, &made, alignment);
  }
  size_t before = (size_t)(made.bytes - made.allocation);
  blob image = new_blob(made.allocated);
  memcpy(image.bytes + before, contents.bytes, contents.size);
  CHECK_OK(zest_copy(made.kind == PAGEABLE ? reference : subject, made.allocation, image.bytes,
                     image.size));
  free(image.bytes);
  note(" %s+%zu", names[made.kind], before % 256);
  return made;
}

placed place_empty(uint64_t *random, size_t size, memory_kind kind) {
  blob empty = new_blob(size);
  placed made = place(random, empty, 1, kind);
  free(empty.bytes);
  return made;
}

void take_back(placed *memory, uint8_t *to) {
  size_t before = (size_t)(memory->bytes - memory->allocation);
  size_t end = before + memory->size;
  blob image = new_blob(memory->allocated);
  CHECK_OK(zest_copy(memory->kind == PAGEABLE ? reference : subject, image.bytes,
                     memory->allocation, image.size));
  CHECK(is_untouched(image.bytes, before));
  CHECK(is_untouched(image.bytes + end, image.size - end));
  if (to) {
    memcpy(to, image.bytes + before, memory->size);
  }
  free(image.bytes);
  if (memory->kind == PAGEABLE) {
    munmap(memory->allocation - page_bytes(), memory->allocated + 2 * page_bytes());
  } else {
    CHECK_OK(zest_free(subject, memory->allocation));
  }
}
