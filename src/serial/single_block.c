/* A single block is a batch of one, with its rows side by side. */
#include "serial/single_block.h"

#include <stdatomic.h>
#include <string.h>

#include "serial/engine.h"
#include "serial/planes/decode.h"
#include "serial/planes/encode.h"
#include "serial/small_block.h"

static const zest_engine *shared_engine(void) {
  static _Atomic(const zest_engine *) chosen;
  const zest_engine *engine = atomic_load_explicit(&chosen, memory_order_acquire);
  if (!engine) {
    engine = zest_choose_engine();
    atomic_store_explicit(&chosen, engine, memory_order_release);
  }
  return engine;
}

typedef struct single_rows {
  zest_rows rows;
  uintptr_t offsets[ZEST_MAX_ROWS];
} single_rows;

static void lay_out(single_rows *single, const zest_coding *coding, const zest_lanes *lanes,
                    const void *values, const void *spare) {
  for (unsigned row = 0; row < zest_block_values(coding->dims - 1); row++) {
    single->offsets[row] = row * coding->width / 2;
  }
  for (unsigned lane = 1; lane < lanes->count; lane++) {
    single->rows.corner[lane] = (uintptr_t)spare;
  }
  single->rows.corner[0] = (uintptr_t)values;
  single->rows.offsets[0] = single->rows.ahead_offsets = single->offsets;
  single->rows.ahead[0] = (uintptr_t)values;
}

static void analyze(const zest_engine *engine, const zest_coding *coding, const void *values,
                    zest_batch *batch) {
  batch->depth = coding->width;
  if (coding->dims > 1 || zest_is_reversible(coding)) {
    const zest_lanes *lanes = zest_lanes_for(engine, coding);
    single_rows single;
    lay_out(&single, coding, lanes, values, values);
    lanes->analyze(coding, &single.rows, 1, batch);
  } else if (coding->width == 32) {
    analyze_line(coding, 32, values, batch);
  } else {
    analyze_line(coding, 64, values, batch);
  }
}

ZEST_INLINE void synthesize_for_width(const zest_coding *coding, unsigned width,
                                      const zest_batch *batch, void *values) {
  if (coding->dims == 1) {
    synthesize_small(coding, width, 1, batch, values);
  } else {
    synthesize_small(coding, width, 2, batch, values);
  }
}

static void synthesize(const zest_engine *engine, const zest_coding *coding, zest_batch *batch,
                       void *values, void *spare) {
  if (coding->dims > 2 || zest_is_reversible(coding)) {
    const zest_lanes *lanes = zest_lanes_for(engine, coding);
    single_rows single;
    lay_out(&single, coding, lanes, values, spare);
    lanes->synthesize(coding, batch, 1, &single.rows);
  } else if (coding->width == 32) {
    synthesize_for_width(coding, 32, batch, values);
  } else {
    synthesize_for_width(coding, 64, batch, values);
  }
}

/* A fixed-rate line that fits one word is over before the general route has set itself up. */
static bool is_short_line(const zest_coding *coding) {
  return coding->dims == 1 && zest_is_fixed_rate(coding) && coding->maxbits <= PEEK_BITS;
}

static void write_short_line(const zest_coding *coding, const zest_batch *batch, uint8_t *buffer,
                             uint64_t bit) {
  uint64_t stage[8];
  bit_writer out = {.words = stage};
  block_header header = header_of(coding, batch->exponent[0], batch->planes[0]);
  put(&out, header.bits, header.length);
  put_planes(&out, batch->strings, batch->empty[0], batch->planes[0], coding->maxbits, 1);
  uint64_t word = out.pending << bit % 8 | (bit % 8 ? low_bits(buffer[bit / 8], bit % 8) : 0);
  memcpy(buffer + bit / 8, &word, zest_divide_up(bit % 8 + coding->maxbits, 8));
}

uint32_t zest_encode_single_block(const zest_coding *coding, const void *values, uint8_t *buffer,
                                  uint64_t capacity, uint64_t bit) {
  const zest_engine *engine = shared_engine();
  zest_batch batch;
  zest_output output;
  analyze(engine, coding, values, &batch);
  if (is_short_line(coding) && zest_divide_up(bit + coding->maxbits, 8) <= capacity) {
    write_short_line(coding, &batch, buffer, bit);
    return coding->maxbits;
  }
  zest_output_open(&output, buffer, 0, capacity, bit);
  zest_coder_for(engine, coding)->encode(coding, &batch, 0, 1, &output);
  return zest_divide_up(zest_output_close(&output), 8) <= capacity ? batch.bits[0] : 0;
}

static void read_short_line(const zest_coding *coding, const uint8_t *buffer, uint64_t bit,
                            zest_batch *batch) {
  typedef uint64_t pair __attribute__((vector_size(16)));
  uint64_t size = zest_divide_up(bit + coding->maxbits, 8);
  block_reader whole = {.bytes = buffer, .sure = size, .size = size, .careful = true};
  /* One wide store, which the unaligned loads that follow can be served from. */
  const pair copy[3] = {{peek_at(&whole, bit)}};
  memset(batch->strings, 0, zest_block_bytes(1, 64) + 8);
  block_reader in = {.bytes = (const uint8_t *)copy, .stores = true};
  block_summary summary = get_block(in, coding, 1, batch->strings);
  batch->exponent[0] = summary.exponent;
  batch->planes[0] = summary.planes;
  batch->bits[0] = summary.bits;
}

uint32_t zest_decode_single_block(const zest_coding *coding, void *values, const uint8_t *buffer,
                                  uint64_t size, uint64_t bit) {
  const zest_engine *engine = shared_engine();
  uint8_t spare[ZEST_DEFAULT_MAXBITS / 8 + 2 * ZEST_READ_AHEAD_BYTES];
  zest_input input = {buffer, zest_min(size, UINT64_MAX / 16), bit, true, true};
  uint64_t end = 8 * input.size;
  zest_batch batch;
  bool known_length = zest_is_fixed_rate(coding) && bit + coding->maxbits <= end;
  if (known_length && is_short_line(coding)) {
    read_short_line(coding, buffer, bit, &batch);
    synthesize(engine, coding, &batch, values, spare);
    return coding->maxbits;
  }
  if (known_length) {
    /* The length is known, so a copy with room after it can take the fast path. */
    uint64_t bytes = zest_divide_up(bit % 8 + zest_block_read_bits(coding), 8);
    memset(spare + bytes, 0, ZEST_READ_AHEAD_BYTES + 1);
    memcpy(spare, buffer + bit / 8, bytes);
    input = (zest_input){spare, bytes + ZEST_READ_AHEAD_BYTES + 1, bit % 8, false, true};
  }
  zest_coder_for(engine, coding)->decode(coding, &input, &batch, 0, 1);
  synthesize(engine, coding, &batch, values, spare);
  return bit + batch.bits[0] <= end ? batch.bits[0] : 0;
}
