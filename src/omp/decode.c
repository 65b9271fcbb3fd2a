#include "codec/invariant.h"
#include "omp/crowding.h"
#include "omp/jobs.h"
#include "omp/resync.h"
#include "omp/waiting.h"

typedef struct decoding {
  const zest_engine *engine;
  const zest_decode_job *job;
  uint64_t blocks; /* of the box */
  uint64_t chunk;
  uint64_t end_bit;

  /* Where nothing may be read ahead, threads take turns to walk over the chunk that they will do.
   * If they have too few cores for that to pay, one takes all the rest. */
  zest_lock lock;
  zest_block_stream scout;
  zest_status scouted;
  uint64_t scouted_blocks;
  zest_pace pace;
} decoding;

static void open_stream(const decoding *work, zest_block_stream *stream) {
  const zest_decode_job *job = work->job;
  zest_block_stream_open(stream, work->engine, &job->coding, &job->source, job->index,
                         zest_block_count(job->field_size));
}

static zest_status decode_up_to(decoding *work, zest_block_stream *stream, uint64_t first,
                                uint64_t end) {
  zest_status status = zest_decode_run(work->engine, work->job, first, end, stream);
  if (end == work->blocks) {
    work->end_bit = zest_block_stream_bit(stream);
  }
  return status;
}

static zest_status seek_and_decode(void *shared, uint64_t number) {
  decoding *work = shared;
  zest_block_stream stream;
  open_stream(work, &stream);
  return decode_up_to(work, &stream, number * work->chunk,
                      zest_min((number + 1) * work->chunk, work->blocks));
}

static zest_status decode_stretch(void *shared, zest_boundary start, uint64_t end) {
  zest_block_stream stream;
  open_stream(shared, &stream);
  stream.walked = start.lengths;
  zest_status status = zest_block_stream_place(&stream, start.block, start.bit);
  return status ? status : decode_up_to(shared, &stream, start.block, end);
}

static zest_status scout_and_decode(void *shared, uint64_t number) {
  (void)number;
  decoding *work = shared;
  zest_take_lock(&work->lock);
  int64_t since = zest_thread_time();
  zest_block_stream stream = work->scout;
  uint64_t first = work->scouted_blocks;
  bool give_up = first >= work->blocks / ZEST_TRIAL_SHARE && zest_is_too_slow_to_walk(&work->pace);
  uint64_t end = give_up ? work->blocks : zest_min(first + work->chunk, work->blocks);
  work->scouted_blocks = end;
  if (!work->scouted && end < work->blocks) {
    work->scouted = zest_block_stream_skip(&work->scout, work->chunk);
  }
  zest_status status = work->scouted;
  zest_drop_lock(&work->lock);
  if (!status && first < end) {
    ZEST_ASSERT(stream.block == first);
    status = decode_up_to(work, &stream, first, end);
  }
  zest_add_work(&work->pace, &since);
  return status;
}

zest_status zest_omp_decode(const zest_engine *engine, zest_team team, const zest_decode_job *job,
                            zest_outcome *outcome) {
  decoding work = {
      .engine = engine, .job = job, .blocks = zest_blocks_to_decode(job), .chunk = team.chunk};
  uint64_t chunks = zest_divide_up(work.blocks, work.chunk);
  zest_status status;
  if (zest_is_fixed_rate(&job->coding) || job->index) {
    status = zest_run_tasks(team, chunks, seek_and_decode, &work);
  } else if (job->source.size_is_bound) {
    open_stream(&work, &work.scout);
    work.scouted = zest_block_stream_seek(&work.scout, 0);
    work.pace.start = zest_wall_time();
    status = zest_run_tasks(team, chunks, scout_and_decode, &work);
  } else {
    zest_walk_job walk = {.coding = job->coding, .blocks = work.blocks, .source = job->source};
    status = zest_resynchronize(engine, team, &walk, decode_stretch, &work);
  }
  *outcome = (zest_outcome){work.end_bit, 0};
  return status;
}

typedef struct walking {
  const zest_engine *engine;
  const zest_walk_job *job;
  uint64_t end_bit;
} walking;

/* The first block from `block` on that starts a unit; no two stretches then add to one length. */
static uint64_t next_unit(const zest_walk_job *job, uint64_t block) {
  unsigned shift = zest_unit_shift(job->coding.dims), phase = job->lengths.phase;
  return block ? zest_min((zest_shift_up(block + phase, shift) << shift) - phase, job->blocks) : 0;
}

static zest_status walk_stretch(void *shared, zest_boundary start, uint64_t end) {
  walking *work = shared;
  const zest_walk_job *job = work->job;
  if (!job->lengths.bits && end < job->blocks) {
    return ZEST_OK;
  }
  zest_block_stream stream;
  zest_block_stream_open(&stream, work->engine, &job->coding, &job->source, NULL, job->blocks);
  stream.walked = start.lengths;
  zest_status status = zest_block_stream_place(&stream, start.block, start.bit);
  status =
      status ? status : zest_block_stream_skip(&stream, next_unit(job, start.block) - start.block);
  status = status ? status : zest_walk_run(&stream, next_unit(job, end), &job->lengths);
  if (end == job->blocks) {
    work->end_bit = zest_block_stream_bit(&stream);
  }
  return status;
}

zest_status zest_omp_walk(const zest_engine *engine, zest_team team, const zest_walk_job *job,
                          zest_outcome *outcome) {
  walking work = {engine, job, 0};
  zest_status status = zest_resynchronize(engine, team, job, walk_stretch, &work);
  *outcome = (zest_outcome){work.end_bit, 0};
  return status;
}
