#include <stdatomic.h>
#include <stdlib.h>

#include "codec/invariant.h"
#include "omp/jobs.h"
#include "omp/waiting.h"
#include "serial/planes/bits.h"

enum { MOST_SCRATCH_BYTES = 48 << 20, SCRATCH_SLACK = 64, SLOTS_A_THREAD = 2 };

/* At variable rate a chunk's place is known only when all before it are coded. Until then it waits
 * in a ring of slots, so that one slow thread does not hold up the others. */
typedef struct slot {
  _Atomic uint64_t lap; /* of the ring, in which it can next be used */
  uint64_t bits;        /* of a chunk that waits, or 0 */
} slot;

typedef struct encoding {
  const zest_engine *engine;
  const zest_encode_job *job;
  uint64_t blocks;
  uint64_t chunk;
  uint64_t phase; /* the first chunk is this much shorter, so that no two share a unit */
  _Atomic uint32_t warnings;

  slot *slots;
  uint64_t slot_count;
  uint8_t *scratch;
  size_t scratch_pitch;

  zest_lock lock;  /* for the slots' bits and what follows */
  uint64_t placed; /* chunks */
  uint64_t bit;
  uint8_t open_byte; /* the bits below `bit` in its byte, which no chunk has stored yet */
} encoding;

static uint64_t chunk_start(const encoding *work, uint64_t number) {
  return number ? zest_min(number * work->chunk - work->phase, work->blocks) : 0;
}

static uint64_t chunk_count(const encoding *work) {
  return zest_divide_up(work->blocks + work->phase, work->chunk);
}

/* A byte that two chunks share belongs to the first, which codes a few blocks more to fill it. */
static zest_status encode_fixed_chunk(void *shared, uint64_t number) {
  encoding *work = shared;
  const zest_encode_job *job = work->job;
  uint64_t first = chunk_start(work, number), end = chunk_start(work, number + 1);
  uint64_t bits = job->coding.maxbits;
  uint64_t start_bit = job->start_bit + first * bits, end_bit = job->start_bit + end * bits;
  zest_output output;
  zest_output_open(&output, job->buffer, number ? zest_divide_up(start_bit, 8) : 0,
                   zest_divide_up(end_bit, 8), start_bit);
  uint32_t warnings = zest_encode_run(work->engine, job, first, end, &output);
  uint64_t further = zest_min(end + zest_divide_up(-end_bit % 8, bits), work->blocks);
  if (further > end) {
    zest_encode_job unmeasured = *job;
    unmeasured.lengths.bits = NULL;
    zest_encode_run(work->engine, &unmeasured, end, further, &output);
  }
  zest_output_close(&output);
  atomic_fetch_or(&work->warnings, warnings);
  return ZEST_OK;
}

/* Stores the bytes that `bits` bits from `start` complete, as far as the buffer reaches. */
static void place_chunk(const zest_encode_job *job, const uint8_t *restrict coded, uint64_t start,
                        uint64_t bits, uint8_t open_byte) {
  uint64_t byte = start / 8, end = zest_min((start + bits) / 8, job->capacity);
  uint64_t shift = 8 - start % 8;
  uint8_t *restrict buffer = job->buffer;
  if (byte >= end) {
    return;
  }
  buffer[byte++] = (uint8_t)(open_byte | coded[0] << start % 8);
  for (; byte + 8 <= end; byte += 8, coded += 8) {
    store_word(buffer + byte, load_word(coded) >> shift | load_word(coded + 1) << (8 - shift));
  }
  for (; byte < end; byte++, coded++) {
    buffer[byte] = (uint8_t)(load_word(coded) >> shift);
  }
}

static uint8_t *scratch_of(const encoding *work, const slot *held) {
  return work->scratch + (size_t)(held - work->slots) * work->scratch_pitch;
}

/* Called with the lock, which is let go while a chunk is copied. */
static void place_waiting_chunks(encoding *work) {
  for (slot *next; (next = &work->slots[work->placed % work->slot_count])->bits;) {
    const uint8_t *coded = scratch_of(work, next);
    uint64_t start = work->bit, bits = next->bits, left_open = (start + bits) % 8;
    uint8_t open_byte = work->open_byte;
    work->open_byte = (uint8_t)(left_open > bits ? open_byte | (uint64_t)coded[0] << start % 8
                                                 : peek(coded, bits - left_open));
    work->bit += bits;
    work->placed++;
    next->bits = 0;
    zest_drop_lock(&work->lock);
    place_chunk(work->job, coded, start, bits, open_byte);
    atomic_fetch_add(&next->lap, 1);
    zest_take_lock(&work->lock);
  }
}

/* Chunks start in order, so those that this one may wait for are already running. */
static zest_status encode_variable_chunk(void *shared, uint64_t number) {
  encoding *work = shared;
  slot *held = &work->slots[number % work->slot_count];
  for (unsigned looks = 0; atomic_load(&held->lap) != number / work->slot_count; looks++) {
    zest_wait_a_little(looks);
  }
  uint8_t *coded = scratch_of(work, held);
  zest_output output;
  zest_output_open(&output, coded, 0, work->scratch_pitch, 0);
  atomic_fetch_or(&work->warnings,
                  zest_encode_run(work->engine, work->job, chunk_start(work, number),
                                  chunk_start(work, number + 1), &output));
  uint64_t bits = zest_output_close(&output);
  ZEST_ASSERT(bits && zest_divide_up(bits, 8) + 8 <= work->scratch_pitch);
  store_word(coded + zest_divide_up(bits, 8), 0);

  zest_take_lock(&work->lock);
  held->bits = bits;
  place_waiting_chunks(work);
  zest_drop_lock(&work->lock);
  return ZEST_OK;
}

/* Chunks shrink if the scratch would be too large. It shares one allocation with the slots. */
static bool allocate_slots(encoding *work, unsigned threads) {
  const zest_coding *coding = &work->job->coding;
  unsigned unit_shift = zest_unit_shift(coding->dims);
  uint64_t block_bytes = zest_divide_up(zest_block_max_bits(coding), 8);
  work->slot_count = (uint64_t)threads * SLOTS_A_THREAD;
  uint64_t most_units = (MOST_SCRATCH_BYTES / work->slot_count / block_bytes) >> unit_shift;
  work->chunk = zest_max(zest_min(work->chunk >> unit_shift, most_units), 1) << unit_shift;
  work->scratch_pitch = work->chunk * block_bytes + SCRATCH_SLACK;
  work->slots = malloc(work->slot_count * (sizeof(slot) + work->scratch_pitch));
  if (!work->slots) {
    return false;
  }
  for (uint64_t i = 0; i < work->slot_count; i++) {
    atomic_init(&work->slots[i].lap, 0);
    work->slots[i].bits = 0;
  }
  work->scratch = (uint8_t *)(work->slots + work->slot_count);
  return true;
}

static zest_status encode_variable(encoding *work, zest_team team) {
  const zest_encode_job *job = work->job;
  if (!allocate_slots(work, team.threads)) {
    return ZEST_ERROR_MEMORY;
  }
  work->bit = job->start_bit;
  if (work->bit % 8 && work->bit / 8 < job->capacity) {
    work->open_byte = (uint8_t)low_bits(job->buffer[work->bit / 8], work->bit % 8);
  }
  zest_run_tasks(team, chunk_count(work), encode_variable_chunk, work);
  ZEST_ASSERT(work->placed == chunk_count(work));
  free(work->slots);
  if (zest_divide_up(work->bit, 8) > job->capacity) {
    return ZEST_ERROR_CAPACITY;
  }
  if (work->bit % 8) {
    job->buffer[work->bit / 8] = work->open_byte;
  }
  return ZEST_OK;
}

zest_status zest_omp_encode(const zest_engine *engine, zest_team team, const zest_encode_job *job,
                            zest_outcome *outcome) {
  encoding work = {.engine = engine,
                   .job = job,
                   .blocks = zest_block_count(job->view.size),
                   .chunk = team.chunk,
                   .phase = job->lengths.bits ? job->lengths.phase : 0};
  zest_status status;
  if (zest_is_fixed_rate(&job->coding)) {
    work.bit = job->start_bit + work.blocks * job->coding.maxbits;
    status = zest_run_tasks(team, chunk_count(&work), encode_fixed_chunk, &work);
  } else {
    status = encode_variable(&work, team);
  }
  *outcome = (zest_outcome){work.bit, atomic_load(&work.warnings)};
  return status;
}
