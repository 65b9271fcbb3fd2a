#include "omp/resync.h"

#include <stdlib.h>

#include "codec/invariant.h"
#include "omp/crowding.h"

enum {
  SEGMENTS_A_THREAD = 2,
  BOUNDARIES_A_SEGMENT = 64,
  /* Reading a thread's clock is a system call, too dear at every boundary of a shorter segment. */
  WATCHED_SEGMENT_BITS = 1 << 20,
  /* Parses take up to about 100 KB to meet, which a segment must dwarf. */
  LONGEST_SEGMENT_BITS = 16 << 20,
  PROBE_BUNDLES = 8,
  MOST_KEPT_LENGTHS = 1 << 22
};

/* A parse from `entry` to one of a segment's boundaries, or past them all. */
typedef struct bridge {
  uint64_t entry;
  zest_boundary exit; /* blocks count from the entry */
  unsigned meets;     /* that boundary's place, or the number of boundaries */
} bridge;

typedef struct segment {
  zest_boundary
      boundaries[BOUNDARIES_A_SEGMENT + 1]; /* blocks count from the segment's first bit */
  unsigned count;
  uint16_t *lengths; /* of its first blocks */
  bridge guess;      /* from the last boundary of the segment before */
} segment;

typedef struct search {
  const zest_walk_job *job;
  const zest_coder *coder;
  zest_team team;
  zest_stretch_task *task;
  void *shared;

  zest_boundary known; /* the furthest true boundary */
  uint64_t segment_bits;
  uint64_t kept_lengths; /* for each segment; only in 3D, where they speed up decoding */
  segment *segments;
  zest_boundary *starts; /* of this round's stretches, then the end of the last */
  size_t stretches;

  zest_pace pace; /* of all rounds' parsing */
  int64_t parsing_time;
  _Atomic int64_t trial_bits; /* to be parsed before that is judged */
  atomic_bool given_up;
} search;

static uint64_t source_bits(const search *work) {
  return 8 * (work->job->source.offset + work->job->source.size);
}

/* Returns the bit after the bundle. */
static uint64_t measure(const search *work, uint64_t bit, uint32_t bits[ZEST_BUNDLE_BLOCKS]) {
  const zest_source *source = &work->job->source;
  zest_input input = {source->bytes, source->size, bit - 8 * source->offset, false, false};
  work->coder->measure(&work->job->coding, &input, bits, ZEST_BUNDLE_BLOCKS);
  return input.bit + 8 * source->offset;
}

/* Stays where it is, and returns false, if the bundle would end beyond the source. `kept` may be
 * NULL.
 */
static bool pass_bundle(const search *work, zest_boundary *at, uint16_t *kept) {
  uint32_t bits[ZEST_BUNDLE_BLOCKS];
  uint64_t after = measure(work, at->bit, bits);
  if (after > source_bits(work)) {
    return false;
  }
  if (kept && at->block + ZEST_BUNDLE_BLOCKS <= work->kept_lengths) {
    for (unsigned i = 0; i < ZEST_BUNDLE_BLOCKS; i++) {
      kept[at->block + i] = (uint16_t)bits[i];
    }
  }
  at->block += ZEST_BUNDLE_BLOCKS;
  at->bit = after;
  return true;
}

static void judge_parsing(search *work) {
  if (atomic_load(&work->trial_bits) < 0 && zest_is_too_slow_to_walk(&work->pace)) {
    work->given_up = true;
  }
}

static void count_parsing(search *work, uint64_t bits, int64_t *since) {
  zest_add_work(&work->pace, since);
  work->trial_bits -= (int64_t)bits;
  judge_parsing(work);
}

static zest_status parse_segment(void *shared, uint64_t number) {
  search *work = shared;
  segment *part = &work->segments[number];
  uint64_t begin = work->known.bit + number * work->segment_bits;
  zest_boundary at = {.bit = begin};
  part->boundaries[0] = at;
  part->count = 1;
  uint64_t counted = work->segment_bits < WATCHED_SEGMENT_BITS ? BOUNDARIES_A_SEGMENT : 1;
  int64_t since = zest_thread_time();
  for (uint64_t boundary = 1; boundary <= BOUNDARIES_A_SEGMENT && !work->given_up; boundary++) {
    while (at.bit < begin + boundary * work->segment_bits / BOUNDARIES_A_SEGMENT &&
           pass_bundle(work, &at, part->lengths)) {
    }
    if (at.bit > part->boundaries[part->count - 1].bit) {
      part->boundaries[part->count++] = at;
    }
    if (boundary % counted == 0) {
      count_parsing(work, counted * work->segment_bits / BOUNDARIES_A_SEGMENT, &since);
    }
  }
  return ZEST_OK;
}

static bridge build_bridge(const search *work, const segment *part, uint64_t entry) {
  bridge found = {entry, {.bit = entry}, 0};
  uint32_t bits[ZEST_BUNDLE_BLOCKS];
  for (;; found.exit.block++) {
    while (found.meets < part->count && part->boundaries[found.meets].bit < found.exit.bit) {
      found.meets++;
    }
    if (found.meets == part->count || part->boundaries[found.meets].bit == found.exit.bit) {
      return found;
    }
    if (found.exit.block % ZEST_BUNDLE_BLOCKS == 0) {
      measure(work, found.exit.bit, bits);
    }
    found.exit.bit += bits[found.exit.block % ZEST_BUNDLE_BLOCKS];
  }
}

static zest_status guess_bridge(void *shared, uint64_t number) {
  search *work = shared;
  segment *part = &work->segments[number];
  uint64_t entry = number ? part[-1].boundaries[part[-1].count - 1].bit : work->known.bit;
  part->guess = build_bridge(work, part, entry);
  return ZEST_OK;
}

static bool is_finished(const search *work) {
  return work->known.block >= work->job->blocks || work->known.bit > source_bits(work);
}

static void end_stretch(search *work) {
  if (work->known.block > work->starts[work->stretches].block) {
    ZEST_ASSERT(work->stretches <
                (size_t)work->team.threads * SEGMENTS_A_THREAD * (BOUNDARIES_A_SEGMENT + 1) + 2);
    work->starts[++work->stretches] = work->known;
  }
}

static void reach(search *work, uint64_t blocks, uint64_t bit) {
  work->known = (zest_boundary){work->known.block + blocks, bit, NULL};
}

static void cross_segment(search *work, const segment *part) {
  bridge way = part->guess.entry == work->known.bit ? part->guess
                                                    : build_bridge(work, part, work->known.bit);
  bool kept = part->boundaries[part->count - 1].block <= work->kept_lengths;
  const zest_boundary *last = &part->boundaries[part->count - 1],
                      *boundary = &part->boundaries[way.meets];
  reach(work, way.exit.block, way.exit.bit);
  end_stretch(work);
  for (; boundary < last && !is_finished(work); boundary++) {
    if (kept && work->known.block == work->starts[work->stretches].block) {
      work->starts[work->stretches].lengths = part->lengths + boundary->block;
    }
    reach(work, boundary[1].block - boundary->block, boundary[1].bit);
    if (boundary + 1 == last ||
        work->known.block - work->starts[work->stretches].block >= work->team.chunk) {
      end_stretch(work);
    }
  }
}

static zest_status run_stretch(void *shared, uint64_t number) {
  search *work = shared;
  uint64_t end = zest_min(work->starts[number + 1].block, work->job->blocks);
  return work->task(work->shared, work->starts[number], end);
}

/* The bits that the remaining blocks are likely to fill, since the source may be far longer. */
static uint64_t expected_bits(const search *work, zest_boundary sample) {
  uint64_t block_bits = (sample.bit - work->job->source.first_block_bit) / sample.block + 1;
  uint64_t blocks = zest_min(work->job->blocks - work->known.block, (uint64_t)1 << 40);
  uint64_t expected = blocks * block_bits, left = source_bits(work) - work->known.bit;
  return left < 2 * expected ? left : expected + expected / 4;
}

/* False if the threads have too few cores, and the rest of the job is better done by one. Between
 * the rounds' parsings the pace's clock stands still. */
static bool parse_segments(search *work, uint64_t segments, uint64_t span) {
  if (!work->known.block) {
    work->trial_bits = (int64_t)(span / ZEST_TRIAL_SHARE);
  }
  work->pace.start = zest_wall_time() - work->parsing_time;
  zest_run_tasks(work->team, segments, parse_segment, work);
  work->parsing_time = zest_wall_time() - work->pace.start;
  work->team = zest_unjudged(work->team);
  judge_parsing(work);
  return !work->given_up;
}

static zest_status run_round(search *work, zest_boundary sample) {
  unsigned threads = work->team.threads;
  uint64_t span = expected_bits(work, sample);
  uint64_t segments = span < (uint64_t)threads * LONGEST_SEGMENT_BITS / 2
                          ? threads
                          : (uint64_t)threads * SEGMENTS_A_THREAD;
  work->segment_bits = zest_min(span / segments, LONGEST_SEGMENT_BITS);
  if (!parse_segments(work, segments, span)) {
    zest_boundary start = work->known;
    work->known.block = work->job->blocks;
    return work->task(work->shared, start, work->job->blocks);
  }
  zest_run_tasks(work->team, segments, guess_bridge, work);

  work->starts[0] = work->known;
  work->stretches = 0;
  for (uint64_t number = 0; number < segments && !is_finished(work); number++) {
    cross_segment(work, &work->segments[number]);
  }
  end_stretch(work);
  /* A short rest is not worth another round, and the end of the source allows none. */
  if (work->known.block < work->job->blocks &&
      (!work->stretches || is_finished(work) ||
       work->job->blocks - work->known.block < work->team.chunk)) {
    work->known.block = work->job->blocks;
    end_stretch(work);
  }
  return zest_run_tasks(work->team, work->stretches, run_stretch, work);
}

/* A first idea of how long blocks are. */
static zest_boundary probe(const search *work) {
  zest_boundary at = work->known;
  for (unsigned bundle = 0; bundle < PROBE_BUNDLES && pass_bundle(work, &at, NULL); bundle++) {
  }
  at.block = zest_max(at.block, 1);
  return at;
}

zest_status zest_resynchronize(const zest_engine *engine, zest_team team, const zest_walk_job *job,
                               zest_stretch_task *task, void *shared) {
  size_t segments = (size_t)team.threads * SEGMENTS_A_THREAD;
  search work = {.job = job,
                 .coder = zest_coder_for(engine, &job->coding),
                 .team = team,
                 .task = task,
                 .shared = shared,
                 .known.bit = job->source.first_block_bit,
                 .kept_lengths = job->coding.dims == 3
                                     ? zest_min(MOST_KEPT_LENGTHS / segments, job->blocks)
                                     : 0};
  if (is_finished(&work)) {
    return ZEST_ERROR_TRUNCATED;
  }
  work.segments = malloc(segments * sizeof(segment));
  work.starts = malloc((segments * (BOUNDARIES_A_SEGMENT + 1) + 3) * sizeof(zest_boundary));
  uint16_t *lengths = malloc((segments * work.kept_lengths + 1) * sizeof *lengths);
  zest_status status = work.segments && work.starts && lengths ? ZEST_OK : ZEST_ERROR_MEMORY;
  for (size_t number = 0; !status && number < segments; number++) {
    work.segments[number].lengths = lengths + number * work.kept_lengths;
  }
  while (!status && work.known.block < job->blocks) {
    status = run_round(&work, work.known.block ? work.known : probe(&work));
  }
  free(work.segments);
  free(work.starts);
  free(lengths);
  return status;
}
