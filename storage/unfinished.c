#include "unfinished.h"

#include "failure.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The memory must outlast HDF5's chunk cache, and the chunks that Zarr has in hand at once. */
enum { MOST_FRAMES = 2048, FEWEST_FRAMES = 16, MOST_BYTES = 64 << 20, MOST_WITNESSES = 8 };

typedef struct witness {
  size_t offset;
  uint8_t value[ZEST_LARGEST_VALUE_BYTES];
} witness;

/* A few values of its newest part rule out other chunks, with no decoding. */
typedef struct memo {
  zest_chunk_mode mode;
  zest_frame frame;
  unsigned witness_count;
  witness witnesses[MOST_WITNESSES];
  uint8_t parts[];
} memo;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static memo *memos[MOST_FRAMES]; /* by their numbers, modulo the count */
static uint64_t oldest, next;
static size_t bytes_kept;

static void take_lock(void) { pthread_mutex_lock(&lock); }
static void release_lock(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void survive_forks(void) {
  pthread_atfork(take_lock, release_lock, release_lock);
}

/* Each differs from the one before, since many chunks share a run of zeros or of missing values. */
static void choose_witnesses(memo *made, const zest_chunk_box *box, const uint8_t *values) {
  const zest_array *chunk = &made->frame.chunk;
  size_t width = zest_type_size(chunk->type);
  uint64_t count = zest_box_values(chunk, box);
  const uint8_t *last = NULL;
  for (uint64_t done = 0; done < count; done += box->size[0]) {
    size_t offset = zest_box_offset(chunk, box, done);
    for (size_t end = offset + box->size[0] * width; offset < end; offset += width) {
      if (last && memcmp(last, values + offset, width) == 0) {
        continue;
      }
      last = values + offset;
      witness *chosen = &made->witnesses[made->witness_count++];
      chosen->offset = offset;
      memcpy(chosen->value, last, width);
      if (made->witness_count == MOST_WITNESSES) {
        return;
      }
    }
  }
}

static void keep(memo *made) {
  take_lock();
  bytes_kept += made->frame.parts.size;
  while (next - oldest == MOST_FRAMES ||
         (next - oldest >= FEWEST_FRAMES && bytes_kept > MOST_BYTES)) {
    memo *forgotten = memos[oldest++ % MOST_FRAMES];
    bytes_kept -= forgotten->frame.parts.size;
    free(forgotten);
  }
  memos[next++ % MOST_FRAMES] = made;
  release_lock();
}

zest_status zest_remember_frame(zest_chunk_coder *coder, const zest_frame *frame,
                                const void *values) {
  zest_bytes rest = frame->parts;
  zest_part newest;
  if (coder->mode.goal == ZEST_CHUNK_LOSSLESS || !zest_next_part(&frame->chunk, &rest, &newest) ||
      zest_box_values(&frame->chunk, &newest.box) == zest_count_values(&frame->chunk)) {
    return ZEST_OK;
  }
  memo *made = malloc(sizeof *made + frame->parts.size);
  if (!made) {
    return CHUNK_OUT_OF_MEMORY(coder);
  }
  *made = (memo){coder->mode, .frame = *frame};
  made->frame.parts.start = memcpy(made->parts, frame->parts.start, frame->parts.size);
  choose_witnesses(made, &newest.box, values);
  keep(made);
  return ZEST_OK;
}

static bool may_be_source(const memo *kept, zest_chunk_mode mode, const zest_array *chunk,
                          const uint8_t *values) {
  bool agrees = kept->mode.goal == mode.goal && kept->mode.number == mode.number &&
                zest_same_shape(&kept->frame.chunk, chunk);
  for (unsigned number = 0; number < kept->witness_count && agrees; number++) {
    const witness *one = &kept->witnesses[number];
    agrees = memcmp(one->value, values + one->offset, zest_type_size(chunk->type)) == 0;
  }
  return agrees;
}

zest_status zest_recall_frame(zest_chunk_coder *coder, const zest_array *chunk, const void *values,
                              uint64_t *before, zest_frame *frame, void **parts) {
  bool found = false;
  *parts = NULL;
  take_lock();
  for (*before = *before < next ? *before : next; *before > oldest && !found;) {
    const memo *kept = memos[--*before % MOST_FRAMES];
    found = may_be_source(kept, coder->mode, chunk, values);
    *parts = found ? malloc(kept->frame.parts.size) : NULL;
    if (*parts) {
      *frame = kept->frame;
      frame->parts.start = memcpy(*parts, kept->parts, frame->parts.size);
    }
  }
  release_lock();
  return found && !*parts ? CHUNK_OUT_OF_MEMORY(coder) : ZEST_OK;
}
