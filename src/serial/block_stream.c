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

void zest_block_stream_open(zest_block_stream *stream, const zest_engine *engine,
                            const zest_coding *coding, const zest_source *source,
                            const zest_index *index, uint64_t blocks) {
  *stream = (zest_block_stream){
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
    stream->across = engine->lane_coders[coding->dims - 1];
  }
  if (source->size_is_bound && zest_is_fixed_rate(coding)) {
    uint64_t end = zest_divide_up(source->first_block_bit + blocks * coding->maxbits, 8);
    stream->input.size = zest_min(stream->input.size, end - source->offset);
  } else if (source->size_is_bound) {
    stream->exact_block = first_block_near_end(coding, blocks, ZEST_READ_AHEAD_BYTES);
    stream->tight_block = first_block_near_end(coding, blocks, ZEST_FREE_READ_AHEAD_BYTES);
  }
}

zest_status zest_block_stream_place(zest_block_stream *stream, uint64_t block, uint64_t bit) {
  if (bit / 8 < stream->source->offset) {
    return ZEST_ERROR_TRUNCATED;
  }
  stream->block = block;
  stream->input.bit = bit - 8 * stream->source->offset;
  return stream->input.bit > 8 * stream->input.size ? ZEST_ERROR_TRUNCATED : ZEST_OK;
}

static zest_status enter_entry(zest_block_stream *stream, uint64_t entry) {
  const zest_index *index = stream->index;
  if (entry >= index->entries ||
      !zest_index_read_page(index, entry / ZEST_INDEX_PAGE, &stream->page) ||
      !zest_index_entry_start(index, entry, &stream->entry_start) ||
      stream->entry_start > index->end) {
    return ZEST_ERROR_CORRUPT;
  }
  return zest_block_stream_place(stream, entry << index->entry_shift, stream->entry_start);
}

zest_status zest_block_stream_seek(zest_block_stream *stream, uint64_t block) {
  if (block == stream->block) {
    return ZEST_OK;
  }
  if (!stream->index) {
    return zest_block_stream_place(
        stream, block, stream->source->first_block_bit + block * stream->coding->maxbits);
  }
  uint64_t entry = block >> stream->index->entry_shift;
  zest_status status = ZEST_OK;
  if (entry != stream->block >> stream->index->entry_shift) {
    status = zest_block_stream_finish(stream);
    status = status ? status : enter_entry(stream, entry);
  }
  return status ? status : zest_block_stream_skip(stream, block - stream->block);
}

/* Whether `entry`, which is the current one, ends at `bit`. The next becomes the current one. */
static bool entry_ends_at(zest_block_stream *stream, uint64_t entry, uint64_t bit) {
  const zest_index *index = stream->index;
  if (!zest_index_closes_page(index, entry)) {
    stream->entry_start += zest_index_entry_bits(index, &stream->page, entry % ZEST_INDEX_PAGE);
  } else if (entry + 1 >= index->entries) {
    return bit == index->end;
  } else if (zest_index_read_page(index, (entry + 1) / ZEST_INDEX_PAGE, &stream->page)) {
    stream->entry_start = stream->page.start;
  } else {
    return false;
  }
  return bit == stream->entry_start;
}

/* Accounts for blocks that were read from `bit` on. The earliest fault decides the status. */
static zest_status advance(zest_block_stream *stream, uint64_t bit, const uint32_t *bits,
                           unsigned count) {
  uint64_t block = stream->block, end = 8 * (stream->source->offset + stream->input.size);
  stream->block += count;
  stream->walked = stream->walked ? stream->walked + count : NULL;
  while (stream->index && block < stream->block) {
    unsigned shift = stream->index->entry_shift;
    uint64_t entry = block >> shift, entry_end = zest_min((entry + 1) << shift, stream->blocks);
    for (uint64_t stop = zest_min(entry_end, stream->block); block < stop; block++) {
      bit += *bits++;
    }
    if (bit <= end && block == entry_end && !entry_ends_at(stream, entry, bit)) {
      return ZEST_ERROR_CORRUPT;
    }
  }
  return zest_block_stream_bit(stream) > end ? ZEST_ERROR_TRUNCATED : ZEST_OK;
}

/* Where the size is overstated, only the blocks still to come make it safe to read ahead. Those
 * before `exact_block` have enough of them. */
static uint64_t begin_reading(zest_block_stream *stream, unsigned count) {
  stream->input.exact = stream->block + count > stream->exact_block;
  stream->input.tight = stream->block + count > stream->tight_block;
  return zest_block_stream_bit(stream);
}

static bool lanes_may_read(const zest_block_stream *stream, uint64_t count, uint64_t bits) {
  return stream->across && count >= ZEST_LANE_CODER_BLOCKS && stream->exact_block == NOWHERE &&
         (stream->input.bit + bits) / 8 + ZEST_LANE_READ_AHEAD_BYTES <= stream->input.size;
}

/* Lays the claims' rooms end to end. False if the lanes may not read that far. */
static bool place_claims(const zest_block_stream *stream, unsigned count, zest_claims *claims) {
  uint32_t end = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < count; end += claims->room[i++]) {
    claims->start[i] = end;
  }
  claims->end = end;
  return lanes_may_read(stream, count, end);
}

/* Takes the next lengths from the index's current page. False if they cannot be those of 2^shift
 * blocks each. */
static bool claim_indexed(const zest_block_stream *stream, unsigned count, unsigned shift,
                          zest_claims *claims) {
  unsigned place = (stream->block >> shift) % ZEST_INDEX_PAGE;
  *claims = (zest_claims){0};
  for (unsigned i = 0; i < count; i++) {
    claims->room[i] = zest_index_entry_bits(stream->index, &stream->page, place + i);
    if (claims->room[i] > (uint32_t)ZEST_DEFAULT_MAXBITS << shift) {
      return false;
    }
  }
  return place_claims(stream, count, claims);
}

static bool claim_walked(const zest_block_stream *stream, unsigned count, zest_claims *claims) {
  if (count < ZEST_BUNDLE_BLOCKS) {
    *claims = (zest_claims){0};
  }
  for (size_t i = 0; i < count; i++) {
    claims->room[i] = stream->walked[i];
  }
  return place_claims(stream, count, claims);
}

/* The entries that are left in the index's current page. */
static unsigned entries_in_reach(const zest_block_stream *stream) {
  return ZEST_INDEX_PAGE - (stream->block >> stream->index->entry_shift) % ZEST_INDEX_PAGE;
}

/* False unless a walk or the index gives each block's length. */
static bool claim_blocks(const zest_block_stream *stream, unsigned count, zest_claims *claims) {
  if (stream->walked) {
    return claim_walked(stream, count, claims);
  }
  return stream->index && !stream->index->entry_shift && count <= entries_in_reach(stream) &&
         claim_indexed(stream, count, 0, claims);
}

static bool decode_fixed_across(zest_block_stream *stream, zest_bundle *bundle, unsigned count) {
  uint64_t bits = (uint64_t)count * stream->coding->maxbits;
  if (!lanes_may_read(stream, count, bits) ||
      !stream->across->decode(stream->coding, &stream->input, NULL, bundle, count)) {
    return false;
  }
  stream->input.bit += bits;
  return true;
}

static bool decode_claimed_across(zest_block_stream *stream, zest_bundle *bundle, unsigned count) {
  zest_claims claims;
  if (!stream->across || !claim_blocks(stream, count, &claims)) {
    return false;
  }
  stream->across->decode(stream->coding, &stream->input, &claims, bundle, count);
  if (memcmp(bundle->bits, claims.room, count * sizeof *claims.room) != 0) {
    return false;
  }
  stream->input.bit += claims.end;
  return true;
}

static bool decode_across(zest_block_stream *stream, zest_bundle *bundle, unsigned count) {
  return zest_is_fixed_rate(stream->coding) ? decode_fixed_across(stream, bundle, count)
                                            : decode_claimed_across(stream, bundle, count);
}

unsigned zest_block_stream_claim_entries(const zest_block_stream *stream, uint64_t blocks,
                                         zest_claims *claims) {
  unsigned shift = stream->index->entry_shift;
  if (stream->block >> shift << shift != stream->block) {
    return 0;
  }
  unsigned most =
      (unsigned)zest_min(entries_in_reach(stream), zest_bundle_capacity(stream->coding));
  unsigned entries = (unsigned)zest_min(blocks >> shift, most);
  return claim_indexed(stream, entries, shift, claims) ? entries : 0;
}

zest_status zest_block_stream_pass_entries(zest_block_stream *stream, const zest_claims *claims,
                                           unsigned entries) {
  unsigned shift = stream->index->entry_shift;
  uint64_t entry = stream->block >> shift, bit = zest_block_stream_bit(stream);
  stream->block += (uint64_t)entries << shift;
  stream->input.bit += claims->end;
  for (unsigned i = 0; i < entries; i++) {
    if (!entry_ends_at(stream, entry + i, bit + claims->start[i])) {
      return ZEST_ERROR_CORRUPT;
    }
  }
  return ZEST_OK;
}

zest_status zest_block_stream_decode(zest_block_stream *stream, zest_bundle *bundle, unsigned first,
                                     unsigned end) {
  uint64_t bit = begin_reading(stream, end - first);
  if (first || !decode_across(stream, bundle, end)) {
    stream->coder->decode(stream->coding, &stream->input, bundle, first, end);
  }
  return advance(stream, bit, bundle->bits + first, end - first);
}

zest_status zest_block_stream_measure(zest_block_stream *stream, uint32_t *bits, unsigned count) {
  uint64_t bit = begin_reading(stream, count);
  if (stream->walked) {
    for (unsigned i = 0; i < count; i++) {
      bits[i] = stream->walked[i];
      stream->input.bit += bits[i];
    }
  } else {
    stream->coder->measure(stream->coding, &stream->input, bits, count);
  }
  return advance(stream, bit, bits, count);
}

zest_status zest_block_stream_skip(zest_block_stream *stream, uint64_t count) {
  zest_status status = ZEST_OK;
  while (count && !status) {
    uint32_t bits[ZEST_BUNDLE_BLOCKS];
    unsigned step = (unsigned)zest_min(count, ZEST_BUNDLE_BLOCKS);
    status = zest_block_stream_measure(stream, bits, step);
    count -= step;
  }
  return status;
}

zest_status zest_block_stream_finish(zest_block_stream *stream) {
  if (!stream->index || stream->block == NOWHERE) {
    return ZEST_OK;
  }
  unsigned shift = stream->index->entry_shift;
  uint64_t end = zest_min(zest_shift_up(stream->block, shift) << shift, stream->blocks);
  return zest_block_stream_skip(stream, end - stream->block);
}
