/* Reads blocks into zeroed plane strings. Each get_planes function stops when planes become
 * verbatim or a limit is reached, and returns the plane that is next. */
#ifndef ZEST_SERIAL_CODER_DECODE_H
#define ZEST_SERIAL_CODER_DECODE_H

#include "serial/coder/bits.h"
#include "serial/engine.h"

/* The flags are constants wherever a reader is made, so each use is compiled for one kind. */
typedef struct block_reader {
  const uint8_t *bytes;
  uint64_t bit;
  uint64_t budget;
  uint64_t size;       /* for a careful reader: later bytes are zeros */
  uint64_t loose_size; /* and these it may read before it needs them */
  bool careful;
  bool stores; /* or only finds the block's length */
} block_reader;

/* `count` is at most PEEK_BITS. */
ZEST_INLINE uint64_t look(const block_reader *in, uint64_t count) {
  uint64_t first = in->bit / 8, word = 0;
  if (!in->careful || first + 8 <= in->loose_size) {
    return low_bits(peek(in->bytes, in->bit), count);
  }
  uint64_t end = zest_min((in->bit + count + 7) / 8, in->size);
  if (LIKELY(end >= 8 && end > first)) { /* the word that ends there needs no loop */
    return low_bits(load_word(in->bytes + end - 8) >> (in->bit + 64 - 8 * end), count);
  }
  for (uint64_t byte = end; byte > first; byte--) {
    word = word << 8 | in->bytes[byte - 1];
  }
  return low_bits(word >> in->bit % 8, count);
}

ZEST_INLINE uint64_t take(block_reader *in, uint64_t count) {
  uint64_t value = look(in, count);
  in->bit += count;
  return value;
}

/* Adds at most PEEK_BITS bits to a string that is zero from `place` on. */
ZEST_INLINE void deposit(const block_reader *in, uint8_t *string, uint64_t place, uint64_t bits) {
  if (in->stores) {
    store_word(string + place / 8, string[place / 8] | bits << place % 8);
  }
}

/* Copies bits from the stream to the end of a string, up to the budget, and returns their count. */
ZEST_INLINE uint64_t get_verbatim(block_reader *in, uint8_t *string, uint64_t place,
                                  uint64_t count) {
  enum { STEP = PEEK_BITS / 8 * 8 };
  count = zest_min(count, in->budget - in->bit);
  uint64_t end = in->bit + count;
  if (in->stores && (in->careful || place % 8)) {
    for (; in->bit < end; place += STEP) {
      deposit(in, string, place, take(in, zest_min(STEP, end - in->bit)));
    }
  } else if (in->stores) {
    for (string += place / 8; in->bit + 64 <= end; in->bit += 64, string += 8) {
      store_word(string, peek_word(in->bytes, in->bit));
    }
    store_word(string, low_bits(peek_word(in->bytes, in->bit), end - in->bit));
  }
  in->bit = end;
  return count;
}

/* In a group every 1 is followed by a bit that says whether another 1 is to come. The group's first
 * bit does the same, so a window gets a 1 put before it, which stands for the last known
 * coefficient. A subtraction then carries through every run of ones at once and marks the first of
 * each pair; the first 0 in second place ends the group. */
typedef struct group_window {
  uint64_t ones; /* the firsts of pairs, up to the stop */
  uint64_t stops;
} group_window;

ZEST_INLINE group_window parse_window(uint64_t window) {
  uint64_t marks = ((window << 1 | ODD_BITS) - window) ^ ODD_BITS, stops = marks & ~window;
  return (group_window){marks & window & (stops - 1), stops};
}

/* Reads a group of any length into the plane at bit `start` of the string, and returns the new
 * count of known coefficients. */
ZEST_INLINE uint64_t get_group(block_reader *in, uint8_t *string, uint64_t start, uint64_t known,
                               uint64_t values) {
  for (uint64_t paired = 1;;) {
    bool bytewise = in->careful && in->bit / 8 + 8 > in->loose_size;
    uint64_t room = zest_min(in->budget - in->bit, bytewise ? 8 - in->bit % 8 : PEEK_BITS - 2);
    group_window group = parse_window(look(in, room) << 1 | paired);
    uint64_t length = trailing_zeros(group.stops | (uint64_t)1 << room);
    uint64_t stopped = group.stops >> length & 1, unpaired = group.ones >> length;
    uint64_t searching = 1 ^ (stopped | unpaired), found = drop_followers(group.ones) >> 1;
    uint64_t span = length - count_ones(group.ones) + unpaired;
    if (known + span + searching >= values) { /* the last coefficient's 1 is not written */
      span = values - 1 - known;
      found = low_bits(found, span);
      in->bit += paired + span + count_ones(found);
      deposit(in, string, start + known, found | (uint64_t)1 << span);
      return values;
    }
    in->bit += length;
    if (stopped | (in->bit == in->budget)) {
      deposit(in, string, start + known, found | searching << span);
      return known + span;
    }
    deposit(in, string, start + known, found);
    known += span;
    paired = unpaired;
  }
}

ZEST_INLINE uint64_t get_any_planes(block_reader *in, uint8_t *string, uint64_t plane,
                                    uint64_t planes, uint64_t values) {
  for (uint64_t known = 0; plane < planes && known < values - 1 && in->bit < in->budget; plane++) {
    get_verbatim(in, string, plane * values, known);
    known = get_group(in, string, plane * values, known, values);
  }
  return plane;
}

/* How far a careful reader may look: each of the planes to come takes more than `known` bits. */
ZEST_INLINE uint64_t sure_end(const block_reader *in, uint64_t planes, uint64_t known) {
  return zest_min((in->bit + planes * (known + 1) + 7) / 8 * 8, in->budget);
}

/* A group that ends within that reach is read at once; the others are left to get_group. */
ZEST_INLINE uint64_t get_planes_carefully(block_reader *in, uint8_t *string, uint64_t plane,
                                          uint64_t planes, uint64_t values) {
  for (uint64_t known = 0; plane < planes && known < values - 1 && in->bit < in->budget; plane++) {
    uint64_t sure = sure_end(in, planes - plane, known);
    get_verbatim(in, string, plane * values, known);
    uint64_t room = zest_min(sure - in->bit, PEEK_BITS - 1);
    group_window group = parse_window(look(in, room) << 1 | 1);
    uint64_t length = trailing_zeros(group.stops), reach = known + length - count_ones(group.ones);
    if (LIKELY(length <= room && reach < values)) {
      deposit(in, string, plane * values + known, drop_followers(group.ones) >> 1);
      in->bit += length;
      known = reach;
    } else if (in->bit < in->budget) {
      known = get_group(in, string, plane * values, known, values);
    }
  }
  return plane;
}

/* A careful reader first takes the bits that it may not see as zeros. If the step then reaches
 * them, the block has another byte, which completes the window. */
ZEST_INLINE const zest_1d_step *step_1d(const block_reader *in, uint64_t planes, uint64_t known) {
  const zest_1d_step *steps = zest_coder_tables.decode_1d[known];
  uint64_t room = zest_min(in->budget - in->bit, ZEST_1D_WINDOW);
  if (in->careful && planes < ZEST_1D_WINDOW) {
    uint64_t visible = zest_min(sure_end(in, planes, known) - in->bit, room);
    const zest_1d_step *step = &steps[look(in, visible) | (uint64_t)1 << room];
    if (step->length[zest_min(planes, ZEST_1D_STEP_PLANES) - 1] <= visible) {
      return step;
    }
  }
  return &steps[look(in, room) | (uint64_t)1 << room];
}

/* Up to four planes a step. */
ZEST_INLINE uint64_t get_planes_1d(block_reader *in, uint8_t *string, uint64_t plane,
                                   uint64_t planes) {
  bit_writer out = {string, 4 * plane, 0};
  uint64_t known = 0;
  while (plane < planes && known < ZEST_1D_STATES && in->bit < in->budget) {
    const zest_1d_step *step = step_1d(in, planes - plane, known);
    uint64_t count = zest_min(step->count, planes - plane);
    if (in->stores) {
      put(&out, low_bits(step->planes, 4 * count), 4 * count);
    }
    in->bit += step->length[zest_min(planes - plane, ZEST_1D_STEP_PLANES) - 1];
    plane += count;
    known = step->known;
  }
  if (in->stores) {
    store_pending(&out);
  }
  return plane;
}

/* For 2D and 3D, where a plane fits a word and a group nearly always fits one window. */
ZEST_INLINE uint64_t get_word_planes(block_reader *in, uint8_t *string, uint64_t plane,
                                     uint64_t planes, uint64_t values) {
  for (uint64_t known = 0; plane < planes; plane++) {
    uint64_t start = in->bit, flag = start + known;
    group_window group = parse_window(peek(in->bytes, flag) << 1 | 1);
    uint64_t length = trailing_zeros(group.stops), reach = known + length - count_ones(group.ones);
    uint64_t bits = values < PEEK_BITS ? peek(in->bytes, start) : peek_word(in->bytes, start);
    if (LIKELY(reach < values && flag + length <= in->budget &&
               (values < PEEK_BITS / 2 || length < PEEK_BITS))) {
      bits = low_bits(bits, known) | drop_followers(group.ones) >> 1 << known;
      if (in->stores) {
        memcpy(string + plane * values / 8, &bits, values / 8);
      }
      in->bit = flag + length;
      known = reach;
      continue;
    }
    in->bit = zest_min(flag, in->budget);
    if (in->stores) {
      store_word(string + plane * values / 8, low_bits(bits, in->bit - start));
    }
    known = get_group(in, string, plane * values, known, values);
    if (known == values || in->bit == in->budget) {
      return plane + 1;
    }
  }
  return plane;
}

/* Returns the number of planes that were reached. */
ZEST_INLINE uint64_t get_planes(block_reader *in, uint8_t *string, uint64_t planes, unsigned dims) {
  uint64_t values = zest_block_values(dims);
  uint64_t most = zest_min(zest_min(planes, in->budget - in->bit), PEEK_BITS);
  uint64_t plane =
      zest_min(trailing_zeros(in->careful ? look(in, most) : peek(in->bytes, in->bit)), most);
  in->bit += plane;
  plane = dims == 1     ? get_planes_1d(in, string, plane, planes)
          : in->careful ? get_planes_carefully(in, string, plane, planes, values)
          : dims == 4   ? get_any_planes(in, string, plane, planes, values)
                        : get_word_planes(in, string, plane, planes, values);
  uint64_t rest = get_verbatim(in, string, plane * values, (planes - plane) * values);
  return plane + (rest + values - 1) / values;
}

/* Returns the number of planes that follow. */
ZEST_INLINE uint64_t get_header(block_reader *in, const zest_coding *coding, unsigned dims,
                                uint32_t *exponent) {
  unsigned width = coding->width;
  *exponent = 0;
  if (coding->floating && UNLIKELY(!take(in, 1))) {
    return 0;
  }
  if (zest_is_reversible(coding)) {
    if (coding->floating) {
      *exponent = take(in, 1) ? ZEST_PATTERNS : (uint32_t)take(in, zest_exponent_bits(width));
    }
    return take(in, zest_precision_bits(width)) + 1;
  }
  if (!coding->floating) {
    return zest_min(coding->maxprec, width);
  }
  *exponent = (uint32_t)take(in, zest_exponent_bits(width));
  int wanted = zest_planes_wanted((int)*exponent - zest_exponent_bias(width), coding->minexp, dims);
  return zest_planes_coded(wanted, coding->maxprec, width);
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
  block.bits = (uint32_t)zest_max(in.bit - start, coding->minbits);
  return block;
}

/* Near the end of the input. One copy serves 1D, and another the rest. */
static __attribute__((noinline)) block_summary get_block_carefully(const zest_coding *coding,
                                                                   const zest_input *input,
                                                                   uint64_t bit, uint8_t *string) {
  block_reader in = {input->bytes, bit, 0, input->size, input->exact ? 0 : input->size, true, true};
  return coding->dims == 1 ? get_block(in, coding, 1, string)
                           : get_block(in, coding, coding->dims, string);
}

/* Blocks that start below this bit can be read with no regard for the end of the input. */
ZEST_INLINE uint64_t safe_bits(const zest_coding *coding, const zest_input *input) {
  uint64_t margin = zest_block_content_bits(coding) + 8 * ZEST_READ_AHEAD_BYTES;
  return input->exact || 8 * input->size < margin ? 0 : 8 * input->size - margin;
}

ZEST_INLINE void decode_blocks(const zest_coding *shared, zest_input *input, zest_batch *batch,
                               unsigned block, unsigned end, unsigned dims) {
  const zest_coding coding = *shared; /* which stores of bytes cannot alias */
  block_reader in = {.bytes = input->bytes, .bit = input->bit, .stores = true};
  uint64_t safe = safe_bits(&coding, input), pitch = zest_block_bytes(dims, coding.width);
  uint8_t *string = batch->strings + block * pitch;
  memset(string, 0, (end - block) * pitch + 8);
  for (; block < end; block++, string += pitch) {
    block_summary summary = LIKELY(in.bit < safe)
                                ? get_block(in, &coding, dims, string)
                                : get_block_carefully(shared, input, in.bit, string);
    batch->exponent[block] = summary.exponent;
    batch->planes[block] = summary.planes;
    batch->bits[block] = summary.bits;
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
  uint64_t safe = safe_bits(&coding, input);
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
