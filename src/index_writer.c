#include "index_writer.h"

#include <inttypes.h>

static unsigned bit_length(uint64_t value) { return value ? 64 - __builtin_clzll(value) : 0; }

uint64_t zest_index_bound(const zest_plan *plan) {
  unsigned entry_shift = zest_unit_shift(plan->coding.dims) + ZEST_INDEX_MAX_SPAN_SHIFT;
  unsigned width = bit_length((uint64_t)zest_block_max_bits(&plan->coding) << entry_shift);
  uint64_t groups = zest_index_groups(zest_unit_count(plan));
  return 8 * (zest_index_record_word(groups) + groups * width);
}

typedef struct group_entries {
  uint32_t bits[ZEST_INDEX_GROUP];
  unsigned count;
  uint32_t shortest;
  uint32_t width;
  uint64_t total;
} group_entries;

static void measure_group(const zest_index_layout *layout, uint64_t number, group_entries *group) {
  uint64_t span = (uint64_t)1 << layout->span_shift;
  uint64_t unit = number * ZEST_INDEX_GROUP * span;
  uint32_t longest = 0;
  group->shortest = UINT32_MAX;
  group->total = 0;
  for (group->count = 0; group->count < ZEST_INDEX_GROUP && unit < layout->units; group->count++) {
    uint32_t bits = 0;
    for (uint64_t end = zest_min(unit + span, layout->units); unit < end; unit++) {
      bits += layout->unit_bits[unit];
    }
    group->bits[group->count] = bits;
    group->total += bits;
    group->shortest = (uint32_t)zest_min(group->shortest, bits);
    longest = (uint32_t)zest_max(longest, bits);
  }
  group->width = bit_length(longest - group->shortest);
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

static void write_payload(const group_entries *group, zest_writer *writer) {
  uint64_t words[ZEST_INDEX_MAX_WIDTH] = {0};
  for (unsigned place = 0; place < group->count; place++) {
    uint64_t excess = group->bits[place] - group->shortest;
    unsigned bit = place * group->width;
    words[bit / 64] |= excess << bit % 64;
    if (bit % 64 + group->width > 64) {
      words[bit / 64 + 1] |= excess >> (64 - bit % 64);
    }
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
