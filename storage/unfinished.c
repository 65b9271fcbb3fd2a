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

/* Values that are copied to an array with other settings are meant to be coded in those. */
typedef struct memo_key {
  zest_chunk_mode mode;
  uint64_t fill;
  int64_t fit;
  int64_t non_negative;
} memo_key;

/* A few values of its newest parts rule out other chunks, with no decoding. */
typedef struct memo {
  memo_key key;
  zest_frame frame;
  unsigned witness_count;
  witness witnesses[MOST_WITNESSES];
  uint8_t parts[];
} memo;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static memo *memos[MOST_FRAMES]; /* by their numbers, modulo the count */
static uint64_t oldest, next;
static size_t bytes_kept;

static memo_key key_of(const zest_chunk_coder *coder) {
  return (memo_key){coder->mode, coder->has_fill ? coder->fill : 0,
                    zest_stream_option(coder->stream, ZEST_OPTION_FIT),
                    zest_stream_option(coder->stream, ZEST_OPTION_NON_NEGATIVE)};
}

static bool same_key(const memo_key *one, const memo_key *other) {
  return one->mode.goal == other->mode.goal && one->mode.number == other->mode.number &&
         one->fill == other->fill && one->fit == other->fit &&
         one->non_negative == other->non_negative;
}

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
  const uint8_t *last = made->witness_count ? made->witnesses[made->witness_count - 1].value : NULL;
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

/* A part that has become lossless may reach around gaps. */
static bool is_finished(zest_chunk_coder *coder, const zest_frame *frame, const zest_part *part) {
  zest_array array;
  zest_header header;
  return zest_box_values(&frame->chunk, &part->box) == zest_count_values(&frame->chunk) &&
         part->stream.start + part->stream.size == frame->parts.start + frame->parts.size &&
         zest_read_array_header(coder->stream, part->stream.start, part->stream.size, &array,
                                &header) == ZEST_OK &&
         zest_params_mode(&header.params) != ZEST_MODE_REVERSIBLE;
}

zest_status zest_remember_frame(zest_chunk_coder *coder, const zest_frame *frame,
                                const void *values) {
  zest_bytes rest = frame->parts;
  zest_part part;
  if (coder->mode.goal == ZEST_CHUNK_LOSSLESS || !zest_next_part(&frame->chunk, &rest, &part) ||
      is_finished(coder, frame, &part)) {
    return ZEST_OK;
  }
  memo *made = malloc(sizeof *made + frame->parts.size);
  if (!made) {
    return CHUNK_OUT_OF_MEMORY(coder);
  }
  *made = (memo){key_of(coder), .frame = *frame};
  made->frame.parts.start = memcpy(made->parts, frame->parts.start, frame->parts.size);
  do {
    choose_witnesses(made, &part.box, values);
  } while (made->witness_count < MOST_WITNESSES && zest_next_part(&frame->chunk, &rest, &part));
  keep(made);
  return ZEST_OK;
}

static bool may_be_source(const memo *kept, const memo_key *key, const zest_array *chunk,
                          const uint8_t *values) {
  bool agrees = same_key(&kept->key, key) && zest_same_shape(&kept->frame.chunk, chunk);
  for (unsigned number = 0; number < kept->witness_count && agrees; number++) {
    const witness *one = &kept->witnesses[number];
    agrees = memcmp(one->value, values + one->offset, zest_type_size(chunk->type)) == 0;
  }
  return agrees;
}

static bool ranks_below(zest_memo_rank one, zest_memo_rank other) {
  return one.bytes != other.bytes ? one.bytes < other.bytes : one.number < other.number;
}

zest_status zest_recall_frame(zest_chunk_coder *coder, const zest_array *chunk, const void *values,
                              zest_memo_rank *limit, zest_frame *frame, void **parts) {
  memo_key key = key_of(coder);
  zest_memo_rank best = {0};
  take_lock();
  for (uint64_t number = oldest; number < next; number++) {
    const memo *kept = memos[number % MOST_FRAMES];
    zest_memo_rank rank = {kept->frame.parts.size, number};
    if (ranks_below(best, rank) && ranks_below(rank, *limit) &&
        may_be_source(kept, &key, chunk, values)) {
      best = rank;
    }
  }
  *parts = best.bytes ? malloc(best.bytes) : NULL;
  if (*parts) {
    const memo *kept = memos[best.number % MOST_FRAMES];
    *frame = kept->frame;
    frame->parts.start = memcpy(*parts, kept->parts, best.bytes);
  }
  release_lock();
  *limit = best;
  return best.bytes && !*parts ? CHUNK_OUT_OF_MEMORY(coder) : ZEST_OK;
}
