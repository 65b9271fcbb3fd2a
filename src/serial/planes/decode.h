/* Reads whole blocks. */
#ifndef ZEST_SERIAL_PLANES_DECODE_H
#define ZEST_SERIAL_PLANES_DECODE_H

#include "serial/common/stages.h"
#include "serial/planes/decode_planes.h"

ZEST_INLINE zest_block_header peek_header(const block_reader *in, const zest_coding *coding,
                                          unsigned dims) {
  return zest_parse_block_header(coding, coding->width, dims, zest_is_reversible(coding),
                                 (uint32_t)peek_at(in, in->bit));
}

/* Returns the number of planes that follow. */
ZEST_INLINE uint64_t get_header(block_reader *in, const zest_coding *coding, unsigned dims,
                                uint32_t *exponent) {
  if (in->careful) { /* the first bit tells whether there is a second, and the two tell the rest */
    expect_bits(in, 1);
    expect_bits(in, zest_min(peek_header(in, coding, dims).length, 2));
    expect_bits(in, peek_header(in, coding, dims).length);
  }
  zest_block_header header = peek_header(in, coding, dims);
  in->bit += header.length;
  *exponent =
      header.as_patterns ? ZEST_PATTERNS : header.exponent + zest_exponent_bias(coding->width);
  return (uint32_t)header.planes;
}

typedef struct block_summary {
  uint32_t exponent;
  uint32_t planes;
  uint32_t bits;
} block_summary;

ZEST_INLINE block_summary get_block(block_reader in, const zest_coding *coding, unsigned dims,
                                    uint8_t *string) {
  block_summary block;
  uint64_t start = in.bit;
  in.budget = start + coding->maxbits;
  uint64_t planes = get_header(&in, coding, dims, &block.exponent);
  block.planes = planes ? (uint32_t)get_planes(&in, string, planes, dims) : 0;
  ZEST_ASSERT(in.bit - start <= zest_block_read_bits(coding));
  block.bits = (uint32_t)zest_max(in.bit - start, coding->minbits);
  return block;
}

/* Near the end of the input. */
static __attribute__((noinline)) block_summary get_block_carefully(const zest_coding *coding,
                                                                   const zest_input *input,
                                                                   uint64_t bit, uint8_t *string) {
  block_reader in = {input->bytes, bit, 0, input->exact ? 0 : input->size, input->size, true, true};
  switch (coding->dims) {
  case 1:
    return get_block(in, coding, 1, string);
  case 2:
    return get_block(in, coding, 2, string);
  case 3:
    return get_block(in, coding, 3, string);
  default:
    return get_block(in, coding, 4, string);
  }
}

/* Blocks that start below this bit can be read with no regard for the end of the input. */
ZEST_INLINE uint64_t safe_bits(const zest_coding *coding, const zest_input *input,
                               uint64_t read_ahead) {
  uint64_t margin = zest_block_read_bits(coding) + 8 * read_ahead;
  return input->exact || 8 * input->size < margin ? 0 : 8 * input->size - margin;
}

ZEST_INLINE void decode_blocks(const zest_coding *shared, zest_input *input, zest_bundle *bundle,
                               unsigned block, unsigned end, unsigned dims) {
  const zest_coding coding = *shared; /* which stores of bytes cannot alias */
  block_reader in = {.bytes = input->bytes, .bit = input->bit, .stores = true};
  uint64_t safe = safe_bits(&coding, input, ZEST_READ_AHEAD_BYTES);
  uint64_t pitch = zest_block_bytes(dims, coding.width);
  uint8_t *string = bundle->strings + block * pitch;
  memset(string, 0, (end - block) * pitch + 8);
  for (; block < end; block++, string += pitch) {
    block_summary summary = LIKELY(in.bit < safe)
                                ? get_block(in, &coding, dims, string)
                                : get_block_carefully(shared, input, in.bit, string);
    bundle->exponent[block] = summary.exponent;
    bundle->planes[block] = summary.planes;
    bundle->bits[block] = summary.bits;
    /* At fixed rate the next block need not wait for this one's length. */
    if (zest_is_fixed_rate(&coding)) {
      in.bit += coding.maxbits;
      __asm__("");
    } else {
      in.bit += summary.bits;
    }
  }
  input->bit = in.bit;
}

ZEST_INLINE void measure_blocks(const zest_coding *shared, zest_input *input, uint32_t *bits,
                                unsigned count, unsigned dims) {
  const zest_coding coding = *shared;
  block_reader in = {.bytes = input->bytes, .bit = input->bit};
  uint64_t safe = safe_bits(&coding, input, ZEST_READ_AHEAD_BYTES);
  uint8_t unused[ZEST_DEFAULT_MAXBITS / 8 + 8];
  for (unsigned block = 0; block < count; block++) {
    if (LIKELY(in.bit < safe)) {
      bits[block] = get_block(in, &coding, dims, unused).bits;
    } else {
      memset(unused, 0, zest_block_bytes(dims, coding.width) + 8);
      bits[block] = get_block_carefully(shared, input, in.bit, unused).bits;
    }
    in.bit += bits[block];
  }
  input->bit = in.bit;
}

#endif
