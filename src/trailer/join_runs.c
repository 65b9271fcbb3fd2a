#include "trailer/join_runs.h"

enum { TEXT_HELD_BYTES = 1 << 16 };

/* A heap of the lists that still have runs, with the earliest run on top. */
typedef struct queue {
  zest_run_cursor *cursors;
  size_t count;
} queue;

static void sift_down(const queue *heap, size_t parent) {
  zest_run_cursor *cursors = heap->cursors;
  for (size_t child; (child = 2 * parent + 1) < heap->count; parent = child) {
    child += child + 1 < heap->count && cursors[child + 1].run.start < cursors[child].run.start;
    if (cursors[parent].run.start <= cursors[child].run.start) {
      return;
    }
    zest_run_cursor later = cursors[parent];
    cursors[parent] = cursors[child];
    cursors[child] = later;
  }
}

static void pass_text_on(zest_runs_builder *joined, zest_staged_output *text) {
  if (text) {
    zest_staged_write(text, joined->text.items, joined->text.bytes);
  }
  joined->text_passed += joined->text.bytes;
  joined->text.bytes = 0;
}

static zest_status drain(queue *heap, zest_runs_builder *joined, zest_staged_output *text) {
  zest_run_cursor *first = heap->cursors;
  for (size_t parent = heap->count / 2; parent-- > 0;) {
    sift_down(heap, parent);
  }
  while (heap->count) {
    ZEST_TRY(zest_runs_add(joined, first->run));
    if (joined->text.bytes >= TEXT_HELD_BYTES) {
      pass_text_on(joined, text);
    }
    zest_next_run(first);
    ZEST_ASSERT(!first->damaged);
    if (!first->has_run) {
      *first = heap->cursors[--heap->count];
    }
    sift_down(heap, 0);
  }
  ZEST_TRY(zest_runs_finish(joined));
  pass_text_on(joined, text);
  return ZEST_OK;
}

zest_status zest_join_runs(const zest_runs_builder *lists, size_t count, zest_runs_builder *joined,
                           zest_staged_output *text) {
  queue heap = {.cursors = malloc(count * sizeof *heap.cursors)};
  if (!heap.cursors) {
    return ZEST_ERROR_MEMORY;
  }
  for (size_t number = 0; number < count; number++) {
    heap.cursors[heap.count] = zest_first_run(&lists[number].missing);
    heap.count += heap.cursors[heap.count].has_run;
  }
  zest_status status = drain(&heap, joined, text);
  free(heap.cursors);
  return status;
}
