#include "index_writer.h"

#include <inttypes.h>
#include <string.h>

static unsigned bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

uint64_t zest_index_bound(const zest_plan *plan) {
  unsigned entry_shift = zest_unit_shift(plan->coding.dims) + ZEST_INDEX_MAX_SPAN_SHIFT;
  unsigned width = bit_length((uint64_t)zest_block_max_bits(&plan->coding) << entry_shift);
  uint64_t groups = zest_index_groups(zest_unit_count(plan));
  return 8 * (zest_index_record_word(groups) + groups * width);
}

/* At variable rate a block has at most 16658 bits, so even a group's total is below 2^31. */
typedef struct group_entries {
  const uint32_t *bits; /* all 64: those after the last equal the shortest */
  uint32_t shortest;
  uint32_t width;
  uint32_t total;
  uint32_t sums[ZEST_INDEX_GROUP];
} group_entries;

/* With a constant shift and count, these loops become vector code. */
ZEST_INLINE void sum_units(const uint32_t *restrict unit_bits, unsigned shift,
                           uint32_t *restrict sums) {
  for (size_t entry = 0; entry < ZEST_INDEX_GROUP; entry++) {
    uint32_t sum = 0;
    for (size_t unit = 0; unit < (size_t)1 << shift; unit++) {
      sum += unit_bits[(entry << shift) + unit];
    }
    sums[entry] = sum;
  }
}

ZEST_INLINE void find_extremes(group_entries *group, unsigned count) {
  int32_t shortest = INT32_MAX;
  int32_t longest = 0;
  uint32_t total = 0;
  for (unsigned place = 0; place < count; place++) {
    int32_t bits = (int32_t)group->bits[place];
    shortest = bits < shortest ? bits : shortest;
    longest = bits > longest ? bits : longest;
    total += (uint32_t)bits;
  }
  group->shortest = (uint32_t)shortest;
  group->width = bit_length((uint32_t)(longest - shortest));
  group->total = total;
}

static void measure_last_group(const uint32_t *unit_bits, uint64_t units, unsigned shift,
                               group_entries *group) {
  unsigned count = (unsigned)zest_shift_up(units, shift);
  memset(group->sums, 0, sizeof group->sums);
  for (uint64_t unit = 0; unit < units; unit++) {
    group->sums[unit >> shift] += unit_bits[unit];
  }
  find_extremes(group, count);
  for (unsigned place = count; place < ZEST_INDEX_GROUP; place++) {
    group->sums[place] = group->shortest;
  }
}

static void measure_group(const zest_index_layout *layout, uint64_t number, group_entries *group) {
  unsigned shift = layout->span_shift;
  uint64_t first = number * ZEST_INDEX_GROUP << shift;
  const uint32_t *unit_bits = layout->unit_bits + first;
  group->bits = group->sums;
  if (number + 1 == layout->groups) {
    measure_last_group(unit_bits, layout->units - first, shift, group);
    return;
  }
  switch (shift) {
  case 0:
    group->bits = unit_bits;
    break;
  case 1:
    sum_units(unit_bits, 1, group->sums);
    break;
  case 2:
    sum_units(unit_bits, 2, group->sums);
    break;
  default:
    sum_units(unit_bits, shift, group->sums);
  }
  find_extremes(group, ZEST_INDEX_GROUP);
}

zest_status zest_lay_out_index(zest_stream *stream, const zest_plan *plan,
                               const uint32_t *unit_bits, uint64_t stream_bits,
                               zest_index_layout *layout) {
  *layout = (zest_index_layout){.unit_bits = unit_bits, .units = zest_unit_count(plan)};
  uint64_t block_bits = 0;
  for (uint64_t unit = 0; unit < layout->units; unit++) {
    block_bits += unit_bits[unit];
  }
  if (block_bits > stream_bits) {
    return ZEST_FAIL(stream, ZEST_ERROR_ARGUMENT,
                     "The stream is said to have %" PRIu64 " bits, but its pieces have %" PRIu64
                     ".",
                     stream_bits, block_bits);
  }
  layout->first_bit = stream_bits - block_bits;
  layout->span_shift = zest_index_span_shift(block_bits, layout->units);
  layout->groups = zest_index_groups(zest_shift_up(layout->units, layout->span_shift));
  uint64_t words = zest_index_record_word(layout->groups);
  for (uint64_t number = 0; number < layout->groups; number++) {
    group_entries group;
    measure_group(layout, number, &group);
    words += group.width;
  }
  if (stream_bits >> ZEST_INDEX_START_BITS || words >> ZEST_INDEX_PAYLOAD_BITS) {
    return ZEST_FAIL(stream, ZEST_ERROR_LIMIT,
                     "An index covers at most 2^56 bits of stream and has at most 2^36 words.");
  }
  layout->bytes = 8 * words;
  return ZEST_OK;
}

static void write_records(const zest_index_layout *layout, zest_writer *writer) {
  zest_index_group record = {.start = layout->first_bit,
                             .payload = zest_index_record_word(layout->groups)};
  for (uint64_t number = 0; number < layout->groups; number++) {
    group_entries group;
    uint64_t words[2];
    measure_group(layout, number, &group);
    record.shortest = group.shortest;
    record.width = group.width;
    zest_index_pack_record(&record, words);
    zest_write(writer, words, sizeof words);
    record.start += group.total;
    record.payload += group.width;
  }
}

/* Packs two entries a step. The word in hand is stored each time, so that no step branches. */
static void write_payload(const group_entries *group, zest_writer *writer) {
  uint64_t words[ZEST_INDEX_MAX_WIDTH + 1];
  uint8_t *to = (uint8_t *)words;
  uint64_t pending = 0;
  unsigned filled = 0;
  for (unsigned place = 0; place < ZEST_INDEX_GROUP; place += 2) {
    uint64_t pair = (group->bits[place] - group->shortest) |
                    (uint64_t)(group->bits[place + 1] - group->shortest) << group->width;
    pending |= pair << filled;
    filled += 2 * group->width;
    memcpy(to, &pending, sizeof pending);
    to += filled / 8;
    pending >>= filled / 8 * 8;
    filled %= 8;
  }
  zest_write(writer, words, group->width * sizeof *words);
}

void zest_write_index(const zest_index_layout *layout, zest_writer *writer) {
  zest_write_word(writer, layout->span_shift);
  write_records(layout, writer);
  for (uint64_t number = 0; number < layout->groups; number++) {
    group_entries group;
    measure_group(layout, number, &group);
    write_payload(&group, writer);
  }
}

bool zest_open_index(const zest_plan *plan, const void *bytes, uint64_t size, uint64_t span_shift,
                     uint64_t stream_bits, zest_index *index) {
  if (span_shift > ZEST_INDEX_MAX_SPAN_SHIFT || zest_is_fixed_rate(&plan->coding)) {
    return false;
  }
  unsigned entry_shift = zest_unit_shift(plan->coding.dims) + (unsigned)span_shift;
  *index = (zest_index){.bytes = bytes,
                        .words = size / 8,
                        .entries = zest_shift_up(plan->blocks, entry_shift),
                        .end = stream_bits,
                        .entry_shift = entry_shift};
  return zest_index_record_word(zest_index_groups(index->entries)) <= index->words;
}
