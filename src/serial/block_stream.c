#include "serial/block_stream.h"

#include <string.h>

#define NOWHERE UINT64_MAX

/* An overstated size may be anything, and bits must not overflow. */
#define LARGEST_SOURCE (UINT64_MAX / 16)

static bool suits_lanes(const zest_coding *coding) {
  if (zest_is_reversible(coding)) {
    return false;
  }
  return zest_is_fixed_rate(coding) ? coding->maxprec >= coding->width
                                    : zest_has_free_lengths(coding);
}

/* From this block on, those that follow may not fill that many bytes. */
static uint64_t first_block_near_end(const zest_coding *coding, uint64_t blocks, uint64_t bytes) {
  return blocks - zest_min(blocks, 8 * bytes / zest_block_min_bits(coding) + 1);
}

void zest_block_stream_open(zest_block_stream *reader, const zest_engine *engine,
                            const zest_coding *coding, const zest_source *source,
                            const zest_index *index, uint64_t blocks) {
  *reader = (zest_block_stream){
      .coding = coding,
      .coder = zest_coder_for(engine, coding),
      .source = source,
      .index = zest_is_fixed_rate(coding) ? NULL : index,
      .input = {source->bytes, zest_min(source->size, LARGEST_SOURCE), 0, false, false},
      .block = NOWHERE,
      .blocks = blocks,
      .exact_block = NOWHERE,
      .tight_block = NOWHERE};
  if (suits_lanes(coding)) {
    reader->across = engine->lane_coders[coding->dims - 1];
  }
  if (source->size_is_bound && zest_is_fixed_rate(coding)) {
    uint64_t end = zest_divide_up(source->first_block_bit + blocks * coding->maxbits, 8);
    reader->input.size = zest_min(reader->input.size, end - source->offset);
  } else if (source->size_is_bound) {
    reader->exact_block = first_block_near_end(coding, blocks, ZEST_READ_AHEAD_BYTES);
    reader->tight_block = first_block_near_end(coding, blocks, ZEST_FREE_READ_AHEAD_BYTES);
  }
}

zest_status zest_block_stream_place(zest_block_stream *reader, uint64_t block, uint64_t bit) {
  if (bit / 8 < reader->source->offset) {
    return ZEST_ERROR_TRUNCATED;
  }
  reader->block = block;
  reader->input.bit = bit - 8 * reader->source->offset;
  return reader->input.bit > 8 * reader->input.size ? ZEST_ERROR_TRUNCATED : ZEST_OK;
}

static zest_status enter_entry(zest_block_stream *reader, uint64_t entry) {
  const zest_index *index = reader->index;
  if (entry >= index->entries ||
      !zest_index_read_page(index, entry / ZEST_INDEX_PAGE, &reader->group) ||
      !zest_index_entry_start(index, entry, &reader->entry_start) ||
      reader->entry_start > index->end) {
    return ZEST_ERROR_CORRUPT;
  }
  return zest_block_stream_place(reader, entry << index->entry_shift, reader->entry_start);
}

zest_status zest_block_stream_seek(zest_block_stream *reader, uint64_t block) {
  if (block == reader->block) {
    return ZEST_OK;
  }
  if (!reader->index) {
    return zest_block_stream_place(
        reader, block, reader->source->first_block_bit + block * reader->coding->maxbits);
  }
  uint64_t entry = block >> reader->index->entry_shift;
  zest_status status = ZEST_OK;
  if (entry != reader->block >> reader->index->entry_shift) {
    status = zest_block_stream_finish(reader);
    status = status ? status : enter_entry(reader, entry);
  }
  return status ? status : zest_block_stream_skip(reader, block - reader->block);
}

/* Whether the entry before `next` ends at `bit`. */
static bool entry_ends_at(zest_block_stream *reader, uint64_t next, uint64_t bit) {
  const zest_index *index = reader->index;
  if (next >= index->entries) {
    return bit == index->end;
  }
  if (next % ZEST_INDEX_PAGE) {
    reader->entry_start +=
        zest_index_entry_bits(index, &reader->group, (next - 1) % ZEST_INDEX_PAGE);
  } else if (zest_index_read_page(index, next / ZEST_INDEX_PAGE, &reader->group)) {
    reader->entry_start = reader->group.start;
  } else {
    return false;
  }
  return bit == reader->entry_start;
}

/* Accounts for blocks that were read from `bit` on. The earliest fault decides the status. */
static zest_status advance(zest_block_stream *reader, uint64_t bit, const uint32_t *bits,
                           unsigned count) {
  uint64_t block = reader->block, end = 8 * (reader->source->offset + reader->input.size);
  reader->block += count;
  reader->walked = reader->walked ? reader->walked + count : NULL;
  while (reader->index && block < reader->block) {
    unsigned shift = reader->index->entry_shift;
    uint64_t entry = block >> shift, entry_end = zest_min((entry + 1) << shift, reader->blocks);
    for (uint64_t stop = zest_min(entry_end, reader->block); block < stop; block++) {
      bit += *bits++;
    }
    if (bit <= end && block == entry_end && !entry_ends_at(reader, entry + 1, bit)) {
      return ZEST_ERROR_CORRUPT;
    }
  }
  return zest_block_stream_bit(reader) > end ? ZEST_ERROR_TRUNCATED : ZEST_OK;
}

/* Where the size is overstated, only the blocks still to come make it safe to read ahead. Those
 * before `exact_block` have enough of them. */
static uint64_t begin_reading(zest_block_stream *reader, unsigned count) {
  reader->input.exact = reader->block + count > reader->exact_block;
  reader->input.tight = reader->block + count > reader->tight_block;
  return zest_block_stream_bit(reader);
}

static bool lanes_may_read(const zest_block_stream *reader, uint64_t count, uint64_t bits) {
  return reader->across && count >= ZEST_LANE_CODER_BLOCKS && reader->exact_block == NOWHERE &&
         (reader->input.bit + bits) / 8 + ZEST_READ_AHEAD_BYTES <= reader->input.size;
}

/* Takes the next lengths from a walk, or else from the index's current group. False if they cannot
 * be those of 2^shift blocks each, or the lanes may not read that far. */
static bool claim(const zest_block_stream *reader, unsigned count, unsigned shift,
                  zest_claims *claims) {
  unsigned place = (reader->block >> shift) % ZEST_INDEX_PAGE;
  *claims = (zest_claims){0};
  for (unsigned i = 0; i < count; i++) {
    uint32_t bits = reader->walked
                        ? reader->walked[i]
                        : zest_index_entry_bits(reader->index, &reader->group, place + i);
    if (bits > (uint32_t)ZEST_DEFAULT_MAXBITS << shift) {
      return false;
    }
    claims->start[i] = claims->end;
    claims->room[i] = bits;
    claims->end += bits;
  }
  return lanes_may_read(reader, count, claims->end);
}

/* The entries that are left in the index's current group. */
static unsigned entries_in_reach(const zest_block_stream *reader) {
  return ZEST_INDEX_PAGE - (reader->block >> reader->index->entry_shift) % ZEST_INDEX_PAGE;
}

static bool decode_fixed_across(zest_block_stream *reader, zest_batch *batch, unsigned count) {
  uint64_t bits = (uint64_t)count * reader->coding->maxbits;
  if (!lanes_may_read(reader, count, bits) ||
      !reader->across->decode(reader->coding, &reader->input, NULL, batch, count)) {
    return false;
  }
  reader->input.bit += bits;
  return true;
}

static bool decode_claimed_across(zest_block_stream *reader, zest_batch *batch, unsigned count) {
  bool known = reader->walked ||
               (reader->index && !reader->index->entry_shift && count <= entries_in_reach(reader));
  zest_claims claims;
  if (!known || !reader->across || !claim(reader, count, 0, &claims)) {
    return false;
  }
  reader->across->decode(reader->coding, &reader->input, &claims, batch, count);
  if (memcmp(batch->bits, claims.room, count * sizeof *claims.room) != 0) {
    return false;
  }
  reader->input.bit += claims.end;
  return true;
}

static bool decode_across(zest_block_stream *reader, zest_batch *batch, unsigned count) {
  return zest_is_fixed_rate(reader->coding) ? decode_fixed_across(reader, batch, count)
                                            : decode_claimed_across(reader, batch, count);
}

unsigned zest_block_stream_claim_entries(const zest_block_stream *reader, uint64_t blocks,
                                         zest_claims *claims) {
  unsigned shift = reader->index->entry_shift;
  if (reader->block >> shift << shift != reader->block) {
    return 0;
  }
  unsigned most = (unsigned)zest_min(entries_in_reach(reader), zest_batch_capacity(reader->coding));
  unsigned entries = (unsigned)zest_min(blocks >> shift, most);
  return claim(reader, entries, shift, claims) ? entries : 0;
}

zest_status zest_block_stream_pass_entries(zest_block_stream *reader, const zest_claims *claims,
                                           unsigned entries) {
  unsigned shift = reader->index->entry_shift;
  uint64_t entry = reader->block >> shift, bit = zest_block_stream_bit(reader);
  reader->block += (uint64_t)entries << shift;
  reader->input.bit += claims->end;
  for (unsigned i = 0; i < entries; i++) {
    if (!entry_ends_at(reader, ++entry, bit + claims->start[i])) {
      return ZEST_ERROR_CORRUPT;
    }
  }
  return ZEST_OK;
}

zest_status zest_block_stream_decode(zest_block_stream *reader, zest_batch *batch, unsigned first,
                                     unsigned end) {
  uint64_t bit = begin_reading(reader, end - first);
  if (first || !decode_across(reader, batch, end)) {
    reader->coder->decode(reader->coding, &reader->input, batch, first, end);
  }
  return advance(reader, bit, batch->bits + first, end - first);
}

zest_status zest_block_stream_measure(zest_block_stream *reader, uint32_t *bits, unsigned count) {
  uint64_t bit = begin_reading(reader, count);
  if (reader->walked) {
    for (unsigned i = 0; i < count; i++) {
      bits[i] = reader->walked[i];
      reader->input.bit += bits[i];
    }
  } else {
    reader->coder->measure(reader->coding, &reader->input, bits, count);
  }
  return advance(reader, bit, bits, count);
}

zest_status zest_block_stream_skip(zest_block_stream *reader, uint64_t count) {
  zest_status status = ZEST_OK;
  while (count && !status) {
    uint32_t bits[ZEST_BATCH_BLOCKS];
    unsigned step = (unsigned)zest_min(count, ZEST_BATCH_BLOCKS);
    status = zest_block_stream_measure(reader, bits, step);
    count -= step;
  }
  return status;
}

zest_status zest_block_stream_finish(zest_block_stream *reader) {
  if (!reader->index || reader->block == NOWHERE) {
    return ZEST_OK;
  }
  unsigned shift = reader->index->entry_shift;
  uint64_t end = zest_min(zest_shift_up(reader->block, shift) << shift, reader->blocks);
  return zest_block_stream_skip(reader, end - reader->block);
}
