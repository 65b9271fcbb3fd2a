#include "serial/block_runs.h"

#include "codec/losses.h"
#include "serial/decode_by_entry.h"
#include "serial/walk_across.h"

static void add_lengths(const zest_unit_lengths *lengths, unsigned dims, uint64_t first,
                        const uint32_t *bits, unsigned count) {
  unsigned shift = zest_unit_shift(dims);
  uint64_t block = lengths->phase + first, end = block + count;
  while (lengths->bits && block < end) {
    uint64_t unit = block >> shift;
    uint32_t sum = 0;
    for (uint64_t stop = zest_min((unit + 1) << shift, end); block < stop; block++) {
      sum += *bits++;
    }
    lengths->bits[unit] += sum;
  }
}

ZEST_INLINE bool are_within_bounds(const zest_coding *coding, const uint32_t *bits,
                                   unsigned count) {
  bool within = true;
  for (unsigned block = 0; block < count; block++) {
    within &=
        bits[block] >= zest_block_min_bits(coding) && bits[block] <= zest_block_max_bits(coding);
  }
  return within;
}

/* How many planes a budget will reach is known only afterwards, and transposing the others is a
 * waste. The depth is therefore a guess, raised when a block wants more and lowered now and then.
 */
enum { DEPTH_STEP = 8, BUNDLES_BETWEEN_LOWERINGS = 64 };

static unsigned first_depth(const zest_coding *coding, uint64_t blocks) {
  uint64_t typical = (coding->maxbits >> 2 * coding->dims) / DEPTH_STEP * DEPTH_STEP + 16;
  bool worth_guessing = coding->floating && blocks > ZEST_BUNDLE_BLOCKS;
  return (unsigned)(worth_guessing ? zest_min(typical, coding->width) : coding->width);
}

static bool suits_lanes(const zest_lane_coder *across, const zest_bundle *bundle, unsigned count) {
  if (!across || count < ZEST_LANE_CODER_BLOCKS) {
    return false;
  }
  if (count <= across->most_empty) {
    return true;
  }
  ZEST_ASSERT(count <= ZEST_ENCODED_CUBES);
  unsigned empty = 0;
  for (unsigned block = 0; block < ZEST_ENCODED_CUBES; block++) {
    empty += (block < count) & !bundle->planes[block];
  }
  return empty <= across->most_empty;
}

uint32_t zest_encode_run(const zest_engine *engine, const zest_encode_job *job, uint64_t first,
                         uint64_t end, zest_output *output) {
  static const uint64_t origin[4] = {0};
  zest_coding coding = job->coding;
  const zest_lanes *lanes = zest_lanes_for(engine, &coding);
  zest_analyzer *analyze = coding.fit.search ? lanes->fit : lanes->analyze;
  const zest_coder *coder = zest_coder_for(engine, &coding);
  const zest_lane_coder *across = engine->lane_coders[coding.dims - 1];
  unsigned least_depth = first_depth(&coding, end - first), calm = 0;
  uint32_t warnings = 0;
  zest_block_cursor cursor;
  zest_bundle bundle;
  zest_block_cursor_open(&cursor, &coding, &job->view, origin, lanes->count, first);
  bundle.depth = least_depth;
  while (first < end) {
    unsigned count = (unsigned)zest_min(end - first, zest_encoding_capacity(&coding));
    zest_block_cursor_clear(&cursor);
    zest_block_cursor_add(&cursor, count);
    zest_block_cursor_gather(&cursor);
    for (unsigned done = 0;; bundle.depth += DEPTH_STEP, calm = 0) {
      warnings |= analyze(&coding, &cursor.lines, count, &bundle);
      if (suits_lanes(across, &bundle, count)) {
        done = across->encode(&coding, &bundle, count, output) ? count : 0;
      } else {
        done = coder->encode(&coding, &bundle, done, count, output);
      }
      if (done == count) {
        break;
      }
    }
    if (++calm % BUNDLES_BETWEEN_LOWERINGS == 0 && bundle.depth > least_depth) {
      bundle.depth -= DEPTH_STEP;
    }
    coding.checks = zest_open_checks(coding.checks, warnings);
    ZEST_ASSERT(are_within_bounds(&coding, bundle.bits, count));
    add_lengths(&job->lengths, coding.dims, first, bundle.bits, count);
    first += count;
  }
  return warnings;
}

uint64_t zest_blocks_to_decode(const zest_decode_job *job) {
  uint64_t blocks = 1;
  for (unsigned axis = 0; axis < 4; axis++) {
    blocks *= zest_blocks_touched(job->origin[axis], job->view.size[axis]);
  }
  return blocks;
}

/* The number in the whole field of the cursor's next block. */
static uint64_t field_block(const zest_decode_job *job, const zest_block_cursor *cursor) {
  uint64_t block = 0;
  for (unsigned axis = job->coding.dims; axis--;) {
    block = block * zest_blocks_along(job->field_size[axis]) + job->origin[axis] / 4 +
            cursor->place[axis];
  }
  return block;
}

/* Reads `count` blocks, a strip at a time if the box leaves gaps between strips. */
static zest_status decode_bundle(const zest_decode_job *job, const zest_lanes *lanes,
                                 zest_block_stream *stream, zest_block_cursor *cursor,
                                 zest_bundle *bundle, unsigned count, bool gaps) {
  zest_status status = ZEST_OK;
  zest_block_cursor_clear(cursor);
  while (cursor->count < count && !status) {
    unsigned first = cursor->count;
    unsigned run =
        gaps ? (unsigned)zest_min(count - first, zest_block_cursor_strip_left(cursor)) : count;
    status = zest_block_stream_seek(stream, field_block(job, cursor));
    status = status ? status : zest_block_stream_decode(stream, bundle, first, first + run);
    zest_block_cursor_add(cursor, run);
  }
  if (!status) {
    zest_block_cursor_prepare(cursor);
    lanes->synthesize(&job->coding, bundle, count, &cursor->lines);
    zest_block_cursor_scatter(cursor);
  }
  return status;
}

zest_status zest_decode_run(const zest_engine *engine, const zest_decode_job *job, uint64_t first,
                            uint64_t end, zest_block_stream *stream) {
  const zest_coding *coding = &job->coding;
  const zest_lanes *lanes = zest_lanes_for(engine, coding);
  bool gaps = zest_blocks_to_decode(job) != stream->blocks;
  zest_block_cursor cursor;
  zest_bundle bundle;
  zest_block_cursor_open(&cursor, coding, &job->view, job->origin, lanes->count, first);
  uint64_t next_try = !gaps && zest_entries_suit_lanes(stream) ? first : end;
  zest_walk_across walk;
  zest_walk_across_open(&walk, stream);
  zest_status status = ZEST_OK;
  for (uint64_t done = 0; first < end && !status; first += done) {
    done = 0;
    if (first >= next_try) {
      status = zest_block_stream_seek(stream, first);
      status = status ? status
                      : zest_decode_entries(lanes, stream, &cursor, &bundle, end - first, &done);
      next_try = first + (done ? done : (uint64_t)ZEST_BUNDLE_BLOCKS << stream->index->entry_shift);
    }
    if (!status && !done) {
      done = zest_min(end - first, zest_bundle_capacity(coding));
      zest_walk_across_step(&walk, stream, gaps ? 0 : end);
      status = decode_bundle(job, lanes, stream, &cursor, &bundle, (unsigned)done, gaps);
    }
  }
  zest_walk_across_close(&walk, stream);
  return status ? status : zest_block_stream_finish(stream);
}

zest_status zest_walk_run(zest_block_stream *stream, uint64_t end,
                          const zest_unit_lengths *lengths) {
  zest_walk_across walk;
  zest_walk_across_open(&walk, stream);
  zest_status status = ZEST_OK;
  while (stream->block < end && !status) {
    uint32_t bits[ZEST_BUNDLE_BLOCKS];
    uint64_t first = stream->block;
    unsigned count = (unsigned)zest_min(end - first, ZEST_BUNDLE_BLOCKS);
    zest_walk_across_step(&walk, stream, end);
    status = zest_block_stream_measure(stream, bits, count);
    if (!status) {
      add_lengths(lengths, stream->coding->dims, first, bits, count);
    }
  }
  zest_walk_across_close(&walk, stream);
  return status;
}
