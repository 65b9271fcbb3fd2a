/* Writes blocks from their plane strings. A plane is the bits of the known coefficients as they
 * are, then a search: a 1, and the rest with every 1 doubled, less the last bit. Each put_planes
 * function stops when planes become verbatim or a limit is reached, and returns the plane that is
 * next. */
#ifndef ZEST_SERIAL_PLANES_ENCODE_H
#define ZEST_SERIAL_PLANES_ENCODE_H

#include "serial/common/stages.h"
#include "serial/planes/bits.h"

/* The search that takes the count of known coefficients from `known` up to `reach`. */
ZEST_INLINE void put_long_search(bit_writer *out, const uint8_t *plane, uint64_t known,
                                 uint64_t reach, unsigned values) {
  uint64_t count = zest_min(DOUBLING_BITS, reach - 1 - known);
  uint64_t part = low_bits(peek(plane, known), count);
  put(out, 2 * double_ones(part) + 1, count + count_ones(part) + 1);
  for (known += count; known < reach - 1; known += count) {
    count = zest_min(DOUBLING_BITS, reach - 1 - known);
    part = low_bits(peek(plane, known), count);
    put(out, double_ones(part), count + count_ones(part));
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

/* Where this loop codes 3D blocks it is half of the time, so the two unusual kinds of plane share
 * nothing with it. */
ZEST_INLINE uint64_t put_planes_3d(bit_writer *out, const uint8_t *string, uint64_t plane,
                                   uint64_t planes, uint64_t budget) {
  const uint8_t *next = string + 8 * plane, *last = string + 8 * planes;
  for (uint64_t known = 0; next < last && out->bit < budget;) {
    uint64_t bits = load_word(next), rest = bits >> known;
    put(out, low_bits(bits, known), known);
    next += 8;
    if (UNLIKELY(rest >= (uint64_t)1 << DOUBLING_BITS)) {
      __asm__("" : "+r"(out->bit));
      put_long_search(out, next - 8, known, bit_length(bits), 64);
      known = bit_length(bits);
      if (known == 64) {
        break;
      }
    } else if (UNLIKELY((int64_t)bits < 0)) {
      __asm__("" : "+r"(out->bit), "+r"(rest));
      uint64_t length = 63 - known + count_ones(rest);
      put(out, low_bits(2 * double_ones(rest) + 1, length), length);
      break;
    } else {
      uint64_t span = bit_length(rest), length = span + count_ones(rest);
      put(out, low_bits(2 * double_ones(rest) + 1, length), length + 1);
      known += span;
    }
  }
  return (uint64_t)(next - string) / 8;
}

ZEST_INLINE uint64_t put_planes_4d(bit_writer *out, const uint8_t *string, uint64_t plane,
                                   uint64_t planes, uint64_t budget) {
  uint64_t known = 0;
  for (; plane < planes && known < 256 && out->bit < budget; plane++) {
    const uint8_t *bits = string + 32 * plane;
    uint64_t reach = 0;
    for (uint64_t part = 0; part < 4; part++) {
      uint64_t length = bit_length(load_word(bits + 8 * part));
      reach = zest_max(reach, (64 * part + length) & -(uint64_t)(length != 0));
    }
    for (uint64_t part = 0; part < known / 64; part++) {
      put_word(out, load_word(bits + 8 * part));
    }
    put(out, low_bits(load_word(bits + known / 64 * 8), known % 64), known % 64);
    if (reach > known) {
      put_long_search(out, bits, known, reach, 256);
      known = reach;
    } else {
      put(out, 0, 1);
    }
  }
  return plane;
}

/* Leaves the writer at `end`, from either side. It copies five words, and then four at a time: more
 * than is needed is cheaper than a loop whose length cannot be predicted. */
ZEST_INLINE void put_verbatim(bit_writer *out, const uint8_t *bits, uint64_t end) {
  uint64_t shift = out->bit % 64, place = out->place;
  out->words[place] = out->pending | load_word(bits) << shift;
  do {
    four_words earlier, later;
    ZEST_ASSERT(place + 4 < ZEST_STAGE_WORDS);
    memcpy(&earlier, bits, sizeof earlier);
    memcpy(&later, bits + 8, sizeof later);
    later = earlier >> 1 >> (63 - shift) | later << shift;
    memcpy(out->words + place + 1, &later, sizeof later);
    bits += sizeof later;
    place += 4;
  } while (place < end / 64);
  resume_at(out, end);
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
  put_verbatim(out, string + plane * values / 8,
               zest_min(out->bit + (planes - plane) * values, budget));
}

ZEST_INLINE zest_block_header_code header_of(const zest_coding *coding, const zest_bundle *bundle,
                                             size_t block) {
  return zest_code_block_header(coding, coding->width, zest_is_reversible(coding),
                                bundle->exponent[block], bundle->planes[block]);
}

ZEST_INLINE bit_writer resume(zest_output *output) {
  return (bit_writer){output->stage, output->bit, output->bit / 64,
                      output->stage[output->bit / 64]};
}

ZEST_INLINE void suspend(const bit_writer *out, zest_output *output) {
  ZEST_ASSERT(out->place < ZEST_STAGE_WORDS);
  store_pending(out);
  output->bit = out->bit;
}

/* Makes room on the stage for one block, and asks for the memory that it will be drained to. */
ZEST_INLINE void make_room(bit_writer *out, zest_output *output, unsigned dims) {
  uintptr_t destination = (uintptr_t)output->buffer + output->byte + out->bit / 8;
  for (unsigned cache_line = 0; cache_line < (dims < 3 ? 0 : dims == 3 ? 2 : 8); cache_line++) {
    __builtin_prefetch((const void *)(destination + 64 * cache_line));
  }
  if (UNLIKELY(out->bit >= ZEST_STAGE_FULL_BITS)) {
    suspend(out, output);
    zest_output_drain(output);
    *out = resume(output);
  }
}

/* Ends the block that began at `start`, and returns its length. */
ZEST_INLINE uint32_t pad(bit_writer *out, zest_output *output, uint64_t start, uint64_t minbits) {
  if (LIKELY(out->bit - start >= minbits)) {
    return (uint32_t)(out->bit - start);
  }
  uint64_t count = start + minbits - out->bit;
  if (count > ZEST_SHORT_PADDING_BITS) {
    suspend(out, output);
    zest_output_zeros(output, count);
    *out = resume(output);
    return (uint32_t)minbits;
  }
  for (; count >= 64; count -= 64) {
    put_word(out, 0);
  }
  put(out, 0, count);
  return (uint32_t)minbits;
}

ZEST_INLINE unsigned encode_blocks(const zest_coding *shared, zest_bundle *bundle, unsigned block,
                                   unsigned end, zest_output *output, unsigned dims) {
  const zest_coding coding = *shared; /* which stores of bytes cannot alias */
  bit_writer out = resume(output);
  for (; block < end; block++) {
    make_room(&out, output, dims);
    uint64_t start = out.bit, planes = bundle->planes[block];
    uint64_t ready = dims < 3 ? planes : zest_min(planes, bundle->depth);
    zest_block_header_code header = header_of(&coding, bundle, block);
    put(&out, header.bits, header.length);
    if (UNLIKELY(!planes)) {
      bundle->bits[block] = pad(&out, output, start, coding.minbits);
      continue;
    }
    put_planes(&out, bundle->strings + block * zest_block_bytes(dims, coding.width),
               bundle->empty[block], ready, start + coding.maxbits, dims);
    if (UNLIKELY(ready < planes && out.bit - start < coding.maxbits)) {
      resume_at(&out, start);
      break;
    }
    bundle->bits[block] = pad(&out, output, start, coding.minbits);
  }
  suspend(&out, output);
  return block;
}

#endif
