/* A single block is a bundle of one, with its lines side by side. */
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

typedef struct single_lines {
  zest_lines lines;
  uintptr_t offsets[ZEST_MAX_LINES];
} single_lines;

static void lay_out(single_lines *single, const zest_coding *coding, const zest_lanes *lanes,
                    const void *values, const void *spare) {
  for (unsigned line = 0; line < zest_block_values(coding->dims - 1); line++) {
    single->offsets[line] = line * coding->width / 2;
  }
  for (unsigned lane = 1; lane < lanes->count; lane++) {
    single->lines.corner[lane] = (uintptr_t)spare;
  }
  single->lines.corner[0] = (uintptr_t)values;
  single->lines.offsets[0] = single->lines.ahead_offsets = single->offsets;
  single->lines.ahead[0] = (uintptr_t)values;
}

static void analyze(const zest_engine *engine, const zest_coding *coding, const void *values,
                    zest_bundle *bundle) {
  bundle->depth = coding->width;
  if (coding->dims > 1 || zest_is_reversible(coding)) {
    const zest_lanes *lanes = zest_lanes_for(engine, coding);
    single_lines single;
    lay_out(&single, coding, lanes, values, values);
    lanes->analyze(coding, &single.lines, 1, bundle);
  } else if (coding->width == 32) {
    analyze_line(coding, 32, values, bundle);
  } else {
    analyze_line(coding, 64, values, bundle);
  }
}

ZEST_INLINE void synthesize_for_width(const zest_coding *coding, unsigned width,
                                      const zest_bundle *bundle, void *values) {
  if (coding->dims == 1) {
    synthesize_small(coding, width, 1, bundle, values);
  } else {
    synthesize_small(coding, width, 2, bundle, values);
  }
}

static void synthesize(const zest_engine *engine, const zest_coding *coding, zest_bundle *bundle,
                       void *values, void *spare) {
  if (coding->dims > 2 || zest_is_reversible(coding)) {
    const zest_lanes *lanes = zest_lanes_for(engine, coding);
    single_lines single;
    lay_out(&single, coding, lanes, values, spare);
    lanes->synthesize(coding, bundle, 1, &single.lines);
  } else if (coding->width == 32) {
    synthesize_for_width(coding, 32, bundle, values);
  } else {
    synthesize_for_width(coding, 64, bundle, values);
  }
}

/* A fixed-rate line that fits one word is over before the general route has set itself up. */
static bool is_short_line(const zest_coding *coding) {
  return coding->dims == 1 && zest_is_fixed_rate(coding) && coding->maxbits <= PEEK_BITS;
}

static void write_short_line(const zest_coding *coding, const zest_bundle *bundle, uint8_t *buffer,
                             uint64_t bit) {
  uint64_t stage[8];
  bit_writer out = {.words = stage};
  zest_block_header_code header = header_of(coding, bundle, 0);
  put(&out, header.bits, header.length);
  put_planes(&out, bundle->strings, bundle->empty[0], bundle->planes[0], coding->maxbits, 1);
  uint64_t word = out.pending << bit % 8 | (bit % 8 ? low_bits(buffer[bit / 8], bit % 8) : 0);
  memcpy(buffer + bit / 8, &word, zest_divide_up(bit % 8 + coding->maxbits, 8));
}

uint32_t zest_encode_single_block(const zest_coding *coding, const void *values, uint8_t *buffer,
                                  uint64_t capacity, uint64_t bit) {
  const zest_engine *engine = shared_engine();
  zest_bundle bundle;
  zest_output output;
  analyze(engine, coding, values, &bundle);
  if (is_short_line(coding) && zest_divide_up(bit + coding->maxbits, 8) <= capacity) {
    write_short_line(coding, &bundle, buffer, bit);
    return coding->maxbits;
  }
  zest_output_open(&output, buffer, 0, capacity, bit);
  zest_coder_for(engine, coding)->encode(coding, &bundle, 0, 1, &output);
  return zest_divide_up(zest_output_close(&output), 8) <= capacity ? bundle.bits[0] : 0;
}

static void read_short_line(const zest_coding *coding, const uint8_t *buffer, uint64_t bit,
                            zest_bundle *bundle) {
  typedef uint64_t pair __attribute__((vector_size(16)));
  uint64_t size = zest_divide_up(bit + coding->maxbits, 8);
  block_reader whole = {.bytes = buffer, .sure = size, .size = size, .careful = true};
  /* One wide store, which the unaligned loads that follow can be served from. */
  const pair copy[3] = {{peek_at(&whole, bit)}};
  memset(bundle->strings, 0, zest_block_bytes(1, 64) + 8);
  block_reader in = {.bytes = (const uint8_t *)copy, .stores = true};
  block_summary summary = get_block(in, coding, 1, bundle->strings);
  bundle->exponent[0] = summary.exponent;
  bundle->planes[0] = summary.planes;
  bundle->bits[0] = summary.bits;
}

uint32_t zest_decode_single_block(const zest_coding *coding, void *values, const uint8_t *buffer,
                                  uint64_t size, uint64_t bit) {
  const zest_engine *engine = shared_engine();
  uint8_t spare[ZEST_DEFAULT_MAXBITS / 8 + 2 * ZEST_READ_AHEAD_BYTES];
  zest_input input = {buffer, zest_min(size, UINT64_MAX / 16), bit, true, true};
  uint64_t end = 8 * input.size;
  zest_bundle bundle;
  bool known_length = zest_is_fixed_rate(coding) && bit + coding->maxbits <= end;
  if (known_length && is_short_line(coding)) {
    read_short_line(coding, buffer, bit, &bundle);
    synthesize(engine, coding, &bundle, values, spare);
    return coding->maxbits;
  }
  if (known_length) {
    /* The length is known, so a copy with room after it can take the fast path. */
    uint64_t bytes = zest_divide_up(bit % 8 + zest_block_read_bits(coding), 8);
    memset(spare + bytes, 0, ZEST_READ_AHEAD_BYTES + 1);
    memcpy(spare, buffer + bit / 8, bytes);
    input = (zest_input){spare, bytes + ZEST_READ_AHEAD_BYTES + 1, bit % 8, false, true};
  }
  zest_coder_for(engine, coding)->decode(coding, &input, &bundle, 0, 1);
  synthesize(engine, coding, &bundle, values, spare);
  return bit + bundle.bits[0] <= end ? bundle.bits[0] : 0;
}
