/* What a stream keeps on its GPU, and how runtime failures become statuses. */
#ifndef ZEST_GPU_STATE_H
#define ZEST_GPU_STATE_H

#include ZEST_GPU_RUNTIME

#include "backend/gpu_calls.h"
#include "gpu/launch/codec.h"

typedef GPU(Error_t) gpu_error;
typedef GPU(Stream_t) gpu_queue;
typedef GPU(Event_t) gpu_event;

/* One chunk uploads while another is coded and a third downloads. */
enum { GPU_SLOTS = 3, GPU_WARM_SLOT_BYTES = 2 << 20, GPU_BOUNCE_BYTES = 64 << 10 };

typedef enum gpu_stage { GPU_UPLOAD, GPU_KERNELS, GPU_DOWNLOAD, GPU_STAGES } gpu_stage;

/* The first slot's queue is the calling thread's own default stream, which follows the legacy one
 * too. So what starts there comes after the caller's work on either, at no cost. */
typedef struct gpu_slot {
  gpu_queue queue;
  gpu_event coded;
  gpu_event stage_bounds[GPU_STAGES][2];
  unsigned timed_stages;
} gpu_slot;

typedef struct gpu_arena {
  char *bytes;
  size_t size;
} gpu_arena;

/* Pinned, so that kernels report to the host without a copy. */
typedef struct gpu_mailbox {
  zest_result results[GPU_SLOTS];
  uint64_t count;
  uint8_t first_bytes[GPU_SLOTS];
  uint8_t bounce[GPU_BOUNCE_BYTES];
} gpu_mailbox;

/* Workspace of the asynchronous calls. A captured graph may point into one that has been outgrown,
 * so none is freed before the stream is closed. */
typedef struct gpu_reservation {
  gpu_arena arena;
  struct gpu_reservation *outgrown;
} gpu_reservation;

/* Two areas for the progress of synchronous calls. Each call takes the one that is zeroed and
 * clears the other as it goes, which spares a launch. */
enum { GPU_BLANK_WORDS = 24 << 10 };

typedef struct gpu_blanks {
  uint64_t *words;
  gpu_words stale; /* what the last call used */
} gpu_blanks;

/* The tiles of one launch for a batch of different shapes. */
typedef struct gpu_tiling {
  uint64_t blocks; /* in a tile; 0 if there is no such launch */
  uint64_t count;
  const gpu_tile_place *places;
} gpu_tiling;

typedef enum gpu_tiled { GPU_ENCODING, GPU_INDEXING, GPU_DECODING, GPU_TILINGS } gpu_tiled;

typedef struct gpu_shapes {
  gpu_shape *table; /* in device memory, followed by the tiles' places; or NULL */
  gpu_tiling tilings[GPU_TILINGS];
  uint64_t start_bit_count;
  /* Of the job that they were made for. */
  uint64_t tie;
  uint64_t header[3];
  bool indexed;
} gpu_shapes;

typedef struct gpu_state {
  int ordinal;
  const gpu_device *device;
  gpu_slot slots[GPU_SLOTS];
  gpu_mailbox *mailbox;
  gpu_arena scratch; /* device memory of the synchronous calls */
  gpu_arena lent;    /* device memory of the API */
  bool on_loan;      /* the API is using that */
  gpu_arena staging; /* pinned */
  gpu_blanks blanks;
  gpu_news news; /* with the next stamp; its notes follow the blanks */
  gpu_reservation *reserved;
  gpu_shapes shapes;
} gpu_state;

static inline gpu_state *gpu_state_of(const zest_context *context) { return context->state; }

/* The device memory that a job may work in. */
static inline uint64_t gpu_job_memory(const zest_context *context) {
  const gpu_state *state = gpu_state_of(context);
  return context->device_memory - (state->on_loan ? state->lent.size : 0);
}

static inline gpu_news gpu_take_stamps(const zest_context *context, uint64_t fields) {
  gpu_news *news = &gpu_state_of(context)->news;
  news->stamp += fields;
  return (gpu_news){news->notes, news->stamp - fields};
}

zest_status gpu_fail(zest_context *context, zest_status status, const char *format, ...)
    PER_VENDOR(gpu_fail) __attribute__((format(printf, 3, 4)));

/* `action` completes "could not ...". */
zest_status gpu_check(zest_context *context, gpu_error error, const char *action)
    PER_VENDOR(gpu_check);

#define TRY(call)                                                                                  \
  do {                                                                                             \
    zest_status try_status = (call);                                                               \
    if (try_status != ZEST_OK) {                                                                   \
      return try_status;                                                                           \
    }                                                                                              \
  } while (0)

#define TRY_GPU(context, call, action) TRY(gpu_check(context, call, action))

/* Bracket a stage's work on the slot's queue, for ZEST_OPTION_TIMING. */
void gpu_begin_stage(zest_context *context, gpu_slot *slot, gpu_stage stage)
    PER_VENDOR(gpu_begin_stage);
void gpu_end_stage(zest_context *context, gpu_slot *slot, gpu_stage stage)
    PER_VENDOR(gpu_end_stage);

/* Waits for the work that has been put on the slot's queue. */
zest_status gpu_finish(zest_context *context, gpu_slot *slot) PER_VENDOR(gpu_finish);

#endif
