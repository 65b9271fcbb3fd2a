/* Writes blocks from their plane strings. A plane is the bits of the known coefficients as they
 * are, then a group: a 1, and the rest with every 1 doubled, less the last bit. Each put_planes
 * function stops when planes become verbatim or a limit is reached, and returns the plane that is
 * next. */
#ifndef ZEST_SERIAL_CODER_ENCODE_H
#define ZEST_SERIAL_CODER_ENCODE_H

#include "serial/coder/bits.h"
#include "serial/engine.h"

/* The group that takes the count of known coefficients from `known` up to `reach`. */
ZEST_INLINE void put_long_group(bit_writer *out, const uint8_t *plane, uint64_t known,
                                uint64_t reach, unsigned values) {
  put(out, 1, 1);
  while (known < reach - 1) {
    uint64_t count = zest_min(DOUBLING_BITS, reach - 1 - known);
    uint64_t part = low_bits(peek(plane, known), count);
    put(out, double_ones(part), count + count_ones(part));
    known += count;
  }
  put(out, reach < values, reach < values ? 2 : 0);
}

/* Two planes a step. `plane` is even. */
ZEST_INLINE uint64_t put_planes_1d(bit_writer *out, const uint8_t *string, uint64_t plane,
                                   uint64_t planes, uint64_t budget) {
  uint64_t known = 0;
  for (; plane + 1 < planes; plane += 2) {
    const zest_1d_code *code = &zest_coder_tables.encode_1d[known][string[plane / 2]];
    put(out, code->bits, code->length);
    known = code->known;
    if (known >= ZEST_1D_STATES || out->bit >= budget) {
      return plane + 2;
    }
  }
  if (plane < planes) {
    const zest_1d_code *code = &zest_coder_tables.encode_1d[known][string[plane / 2] & 0xf];
    put(out, code->bits, code->length - zest_min(code->known + 1, 4));
  }
  return planes;
}

ZEST_INLINE uint64_t put_planes_2d(bit_writer *out, const uint8_t *string, uint64_t plane,
                                   uint64_t planes, uint64_t budget) {
  uint64_t known = 0;
  while (plane < planes && out->bit < budget) {
    uint16_t bits;
    memcpy(&bits, string + 2 * plane++, sizeof bits);
    uint64_t rest = (uint64_t)bits >> known, reach = known + bit_length(rest);
    uint64_t code = low_bits(bits, known) | (2 * double_ones(rest) + 1) << known;
    uint64_t length = reach + count_ones(rest);
    if (reach == 16) {
      put(out, low_bits(code, length - 1), length - 1);
      break;
    }
    put(out, low_bits(code, length), length + 1);
    known = reach;
  }
  return plane;
}

ZEST_INLINE uint64_t put_planes_3d(bit_writer *out, const uint8_t *string, uint64_t plane,
                                   uint64_t planes, uint64_t budget) {
  const uint8_t *next = string + 8 * plane, *last = string + 8 * planes;
  uint64_t known = 0;
  while (next < last && out->bit < budget) {
    uint64_t bits = load_word(next), rest = bits >> known, span = bit_length(rest);
    put(out, low_bits(bits, known), known);
    next += 8;
    known += span;
    if (UNLIKELY(span > DOUBLING_BITS)) {
      put_long_group(out, next - 8, known - span, known, 64);
      if (known == 64) {
        break;
      }
      continue;
    }
    uint64_t code = 2 * double_ones(rest) + 1, length = span + count_ones(rest);
    if (known == 64) {
      put(out, low_bits(code, length - 1), length - 1);
      break;
    }
    put(out, low_bits(code, length), length + 1);
  }
  return (uint64_t)(next - string) / 8;
}

ZEST_INLINE uint64_t put_planes_4d(bit_writer *out, const uint8_t *string, uint64_t plane,
                                   uint64_t planes, uint64_t budget) {
  uint64_t known = 0;
  for (; plane < planes && known < 256 && out->bit < budget; plane++) {
    const uint8_t *bits = string + 32 * plane;
    uint64_t reach = 0;
    for (uint64_t word = 0; word < 4; word++) {
      uint64_t length = bit_length(load_word(bits + 8 * word));
      reach = zest_max(reach, (64 * word + length) & -(uint64_t)(length != 0));
    }
    for (uint64_t word = 0; word < known / 64; word++) {
      put_word(out, load_word(bits + 8 * word));
    }
    put(out, low_bits(load_word(bits + known / 64 * 8), known % 64), known % 64);
    if (reach > known) {
      put_long_group(out, bits, known, reach, 256);
      known = reach;
    } else {
      put(out, 0, 1);
    }
  }
  return plane;
}

ZEST_INLINE void put_planes(bit_writer *out, const uint8_t *string, uint64_t empty, uint64_t planes,
                            uint64_t budget, unsigned dims) {
  uint64_t values = zest_block_values(dims);
  uint64_t plane = zest_min(zest_min(empty, planes), 63) & (dims == 1 ? ~1U : ~0U);
  put(out, 0, plane);
  plane = dims == 1   ? put_planes_1d(out, string, plane, planes, budget)
          : dims == 2 ? put_planes_2d(out, string, plane, planes, budget)
          : dims == 3 ? put_planes_3d(out, string, plane, planes, budget)
                      : put_planes_4d(out, string, plane, planes, budget);
  uint64_t end = zest_min(out->bit + (planes - plane) * values, budget);
  for (const uint8_t *next = string + plane * values / 8; out->bit < end; next += 8) {
    put_word(out, load_word(next));
  }
  cut_at(out, end);
}

ZEST_INLINE void put_header(bit_writer *out, const zest_coding *coding, uint64_t exponent,
                            uint64_t planes) {
  uint64_t exponent_bits = zest_exponent_bits(coding->width), bits = 0, length = 0;
  if (zest_is_reversible(coding)) {
    if (coding->floating) {
      bits = exponent == ZEST_PATTERNS ? 3 : exponent << 2 | 1;
      length = exponent == ZEST_PATTERNS ? 2 : 2 + exponent_bits;
    }
    bits |= (planes - 1) << length;
    length += zest_precision_bits(coding->width);
  } else if (coding->floating) {
    bits = exponent << 1 | 1;
    length = 1 + exponent_bits;
  }
  put(out, planes ? bits : 0, planes ? length : 1);
}

ZEST_INLINE bit_writer resume(zest_output *output) {
  return (bit_writer){(uint8_t *)output->stage, output->bit, output->stage[output->bit / 64]};
}

ZEST_INLINE void suspend(const bit_writer *out, zest_output *output) {
  store_pending(out);
  output->bit = out->bit;
}

ZEST_INLINE void pad(bit_writer *out, zest_output *output, uint64_t count) {
  if (count > ZEST_SHORT_PADDING_BITS) {
    suspend(out, output);
    zest_output_zeros(output, count);
    *out = resume(output);
    return;
  }
  for (; count >= 64; count -= 64) {
    put_word(out, 0);
  }
  put(out, 0, count);
}

ZEST_INLINE unsigned encode_blocks(const zest_coding *shared, zest_batch *batch, unsigned block,
                                   unsigned end, zest_output *output, unsigned dims) {
  const zest_coding coding = *shared; /* which stores of bytes cannot alias */
  bit_writer out = resume(output);
  for (; block < end; block++) {
    if (UNLIKELY(out.bit >= ZEST_STAGE_FULL_BITS)) {
      suspend(&out, output);
      zest_output_drain(output);
      out = resume(output);
    }
    uint64_t start = out.bit, planes = batch->planes[block];
    uint64_t ready = dims < 3 ? planes : zest_min(planes, batch->depth);
    put_header(&out, &coding, batch->exponent[block], planes);
    put_planes(&out, batch->strings + block * zest_block_bytes(dims, coding.width),
               batch->empty[block], ready, start + coding.maxbits, dims);
    uint64_t bits = out.bit - start;
    if (UNLIKELY(ready < planes && bits < coding.maxbits)) {
      cut_at(&out, start);
      break;
    }
    if (UNLIKELY(bits < coding.minbits)) {
      pad(&out, output, coding.minbits - bits);
      bits = coding.minbits;
    }
    batch->bits[block] = (uint32_t)bits;
  }
  suspend(&out, output);
  return block;
}

#endif
