#include "serial/reader.h"

#define NOWHERE UINT64_MAX

/* An overstated size may be anything, and bits must not overflow. */
#define LARGEST_SOURCE (UINT64_MAX / 16)

static bool suits_lanes(const zest_coding *coding) {
  if (zest_is_reversible(coding)) {
    return false;
  }
  return zest_is_fixed_rate(coding) ? coding->maxprec >= coding->width
                                    : coding->dims == 3 && zest_has_free_lengths(coding);
}

void zest_reader_open(zest_reader *reader, const zest_engine *engine, const zest_coding *coding,
                      const zest_source *source, const zest_index *index, uint64_t blocks) {
  *reader =
      (zest_reader){.coding = coding,
                    .coder = zest_coder_for(engine, coding),
                    .source = source,
                    .index = zest_is_fixed_rate(coding) ? NULL : index,
                    .input = {source->bytes, zest_min(source->size, LARGEST_SOURCE), 0, false},
                    .block = NOWHERE,
                    .blocks = blocks,
                    .exact_block = NOWHERE};
  if (suits_lanes(coding)) {
    reader->across = engine->lane_coders[coding->dims - 1];
  }
  if (source->size_is_bound && zest_is_fixed_rate(coding)) {
    uint64_t end = zest_divide_up(source->first_block_bit + blocks * coding->maxbits, 8);
    reader->input.size = zest_min(reader->input.size, end - source->offset);
  } else if (source->size_is_bound) {
    uint64_t cover = zest_read_ahead_bits(coding) / zest_block_min_bits(coding) + 1;
    reader->exact_block = blocks - zest_min(blocks, cover);
  }
}

zest_status zest_reader_place(zest_reader *reader, uint64_t block, uint64_t bit) {
  if (bit / 8 < reader->source->offset) {
    return ZEST_ERROR_TRUNCATED;
  }
  reader->block = block;
  reader->input.bit = bit - 8 * reader->source->offset;
  return reader->input.bit > 8 * reader->input.size ? ZEST_ERROR_TRUNCATED : ZEST_OK;
}

static zest_status enter_entry(zest_reader *reader, uint64_t entry) {
  const zest_index *index = reader->index;
  if (entry >= index->entries ||
      !zest_index_read_group(index, entry / ZEST_INDEX_GROUP, &reader->group) ||
      !zest_index_entry_start(index, entry, &reader->entry_start) ||
      reader->entry_start > index->end) {
    return ZEST_ERROR_CORRUPT;
  }
  return zest_reader_place(reader, entry << index->entry_shift, reader->entry_start);
}

zest_status zest_reader_seek(zest_reader *reader, uint64_t block) {
  if (block == reader->block) {
    return ZEST_OK;
  }
  if (!reader->index) {
    return zest_reader_place(reader, block,
                             reader->source->first_block_bit + block * reader->coding->maxbits);
  }
  uint64_t entry = block >> reader->index->entry_shift;
  zest_status status = ZEST_OK;
  if (entry != reader->block >> reader->index->entry_shift) {
    status = zest_reader_finish(reader);
    status = status ? status : enter_entry(reader, entry);
  }
  return status ? status : zest_reader_skip(reader, block - reader->block);
}

/* Whether the entry before `next` ends at `bit`. */
static bool entry_ends_at(zest_reader *reader, uint64_t next, uint64_t bit) {
  const zest_index *index = reader->index;
  if (next >= index->entries) {
    return bit == index->end;
  }
  if (next % ZEST_INDEX_GROUP) {
    reader->entry_start +=
        zest_index_entry_bits(index, &reader->group, (next - 1) % ZEST_INDEX_GROUP);
  } else if (zest_index_read_group(index, next / ZEST_INDEX_GROUP, &reader->group)) {
    reader->entry_start = reader->group.start;
  } else {
    return false;
  }
  return bit == reader->entry_start;
}

/* Accounts for blocks that were read from `bit` on. The earliest fault decides the status. */
static zest_status advance(zest_reader *reader, uint64_t bit, const uint32_t *bits,
                           unsigned count) {
  uint64_t block = reader->block, end = 8 * (reader->source->offset + reader->input.size);
  reader->block += count;
  reader->walked = reader->walked ? reader->walked + count : NULL;
  for (unsigned i = 0; reader->index && i < count; i++) {
    unsigned shift = reader->index->entry_shift;
    bit += bits[i];
    block++;
    if (bit <= end && (block >> shift << shift == block || block == reader->blocks) &&
        !entry_ends_at(reader, zest_shift_up(block, shift), bit)) {
      return ZEST_ERROR_CORRUPT;
    }
  }
  return zest_reader_bit(reader) > end ? ZEST_ERROR_TRUNCATED : ZEST_OK;
}

/* Where the size is overstated, only the blocks still to come make it safe to read ahead. Those
 * before `exact_block` have enough of them. */
static uint64_t begin_reading(zest_reader *reader, unsigned count) {
  reader->input.exact = reader->block + count > reader->exact_block;
  return zest_reader_bit(reader);
}

/* The bits that the next blocks are said to take, with each one's in `bits` at variable rate; 0 if
 * nothing says. */
static uint64_t claim_lengths(const zest_reader *reader, uint32_t *bits, unsigned count) {
  unsigned place = reader->block % ZEST_INDEX_GROUP;
  uint64_t total = 0;
  if (zest_is_fixed_rate(reader->coding)) {
    return (uint64_t)count * reader->coding->maxbits;
  }
  if (!reader->walked &&
      (!reader->index || reader->index->entry_shift || place + count > ZEST_INDEX_GROUP)) {
    return 0;
  }
  for (unsigned i = 0; i < count; i++) {
    bits[i] = reader->walked ? reader->walked[i]
                             : zest_index_entry_bits(reader->index, &reader->group, place + i);
    if (!bits[i] || bits[i] > ZEST_DEFAULT_MAXBITS) {
      return 0;
    }
    total += bits[i];
  }
  return total;
}

static bool decode_across(zest_reader *reader, zest_batch *batch, unsigned count) {
  if (!reader->across || count < ZEST_LANE_CODER_BLOCKS || reader->exact_block != NOWHERE) {
    return false;
  }
  uint64_t bits = claim_lengths(reader, batch->bits, count), after = reader->input.bit + bits;
  if (!bits || after / 8 + ZEST_READ_AHEAD_BYTES > reader->input.size ||
      !reader->across->decode(reader->coding, &reader->input, batch, count)) {
    return false;
  }
  reader->input.bit = after;
  return true;
}

zest_status zest_reader_decode(zest_reader *reader, zest_batch *batch, unsigned first,
                               unsigned end) {
  uint64_t bit = begin_reading(reader, end - first);
  if (first || !decode_across(reader, batch, end)) {
    reader->coder->decode(reader->coding, &reader->input, batch, first, end);
  }
  return advance(reader, bit, batch->bits + first, end - first);
}

zest_status zest_reader_measure(zest_reader *reader, uint32_t *bits, unsigned count) {
  uint64_t bit = begin_reading(reader, count);
  if (reader->walked) {
    reader->input.bit += claim_lengths(reader, bits, count);
  } else {
    reader->coder->measure(reader->coding, &reader->input, bits, count);
  }
  return advance(reader, bit, bits, count);
}

zest_status zest_reader_skip(zest_reader *reader, uint64_t count) {
  zest_status status = ZEST_OK;
  while (count && !status) {
    uint32_t bits[ZEST_BATCH_BLOCKS];
    unsigned step = (unsigned)zest_min(count, ZEST_BATCH_BLOCKS);
    status = zest_reader_measure(reader, bits, step);
    count -= step;
  }
  return status;
}

zest_status zest_reader_finish(zest_reader *reader) {
  if (!reader->index || reader->block == NOWHERE) {
    return ZEST_OK;
  }
  unsigned shift = reader->index->entry_shift;
  uint64_t end = zest_min(zest_shift_up(reader->block, shift) << shift, reader->blocks);
  return zest_reader_skip(reader, end - reader->block);
}
