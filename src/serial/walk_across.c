#include "serial/walk_across.h"

#include <string.h>

enum {
  LANES = ZEST_BUNDLE_BLOCKS,
  /* Stretches hold this many blocks of the mean length, which leaves rounds for shorter ones. */
  STRETCH_BLOCKS = 112,
  FEWEST_STRETCH_BLOCKS = 24,
  TRIAL_ROUNDS = 16,
  /* The blocks of this many lanes are measured faster on their own than by another round. */
  FEW_LANES = 3,
  CACHE_LINE = 64,
  SAMPLED_BLOCKS = 256,
  FIRST_PAUSE = 1024,
  LONGEST_PAUSE = 65536
};

#define NEVER UINT64_MAX

/* Bits count from `bytes`. Blocks that start below `limit` may be read with no more care. */
typedef struct stretch_input {
  const zest_block_stream *stream;
  const uint8_t *bytes;
  uint32_t first_bit;
  uint32_t limit;
} stretch_input;

typedef struct lane_walks {
  uint32_t starts[ZEST_WALK_ROUNDS + 1][LANES];
  uint32_t first_round[LANES]; /* from which each of a lane's blocks follows the one before */
  uint32_t goal[LANES];
  unsigned rounds;
} lane_walks;

static stretch_input input_of(const zest_block_stream *stream) {
  const zest_input *input = &stream->input;
  uint64_t margin = zest_block_read_bits(stream->coding) + 8 * ZEST_LANE_READ_AHEAD_BYTES;
  uint64_t bits = 8 * (input->size - input->bit / 8);
  uint64_t limit = bits < margin ? 0 : zest_min(bits - margin, INT32_MAX / 2);
  return (stretch_input){stream, input->bytes + input->bit / 8, input->bit % 8, (uint32_t)limit};
}

/* At least 57 of them. */
static uint64_t bits_at(const stretch_input *input, uint32_t bit) {
  uint64_t bits;
  memcpy(&bits, input->bytes + zest_min(bit, input->limit) / 8, sizeof bits);
  return bits >> bit % 8;
}

static uint8_t low_exponent(uint64_t header) { return (uint8_t)(header >> 1); }

static bool is_usual(const zest_block_habits *habits, uint64_t header) {
  return header & habits->exponents[low_exponent(header)];
}

/* Moves `bit` on to the next usual header. False if there is none within a block's reach. */
static bool find_header(const stretch_input *input, const zest_block_habits *habits,
                        uint32_t *bit) {
  enum { PLACES = 48 };
  uint32_t end = *bit + zest_block_read_bits(input->stream->coding);
  for (uint32_t from = *bit; from < end; from += PLACES) {
    uint64_t bits = bits_at(input, from);
    for (uint64_t ones = bits % (1ULL << PLACES); ones; ones &= ones - 1) {
      unsigned place = __builtin_ctzll(ones);
      if (is_usual(habits, bits >> place)) {
        *bit = from + place;
        return true;
      }
    }
  }
  return false;
}

/* Gives a lane on trial its next guess, unless a usual header has followed its block. Returns the
 * lanes that are still on trial. */
static uint32_t judge_guesses(const stretch_input *input, const zest_block_habits *habits,
                              uint32_t on_trial, lane_walks *walks) {
  unsigned round = walks->rounds;
  for (uint32_t left = on_trial; left; left &= left - 1) {
    unsigned lane = __builtin_ctz(left);
    uint32_t guess = walks->starts[round - 1][lane] + 1;
    if (is_usual(habits, bits_at(input, walks->starts[round][lane])) ||
        !find_header(input, habits, &guess)) {
      on_trial ^= 1U << lane;
    } else {
      walks->starts[round][lane] = walks->goal[lane - 1] = guess;
      walks->first_round[lane] = round;
    }
  }
  return on_trial;
}

static unsigned lanes_short_of_goal(const lane_walks *walks) {
  unsigned count = 0;
  for (size_t lane = 0; lane < LANES; lane++) {
    count += walks->starts[walks->rounds][lane] < walks->goal[lane];
  }
  return count;
}

static void walk_stretches(const stretch_input *input, const zest_block_habits *habits,
                           uint32_t stretch_bits, lane_walks *walks) {
  const zest_block_stream *stream = input->stream;
  walks->starts[0][0] = input->first_bit;
  walks->goal[LANES - 1] = 0;
  for (unsigned lane = 1; lane < LANES; lane++) {
    uint32_t guess = lane * stretch_bits;
    find_header(input, habits, &guess);
    walks->starts[0][lane] = walks->goal[lane - 1] = guess;
  }
  memset(walks->first_round, 0, sizeof walks->first_round);
  walks->rounds = 0;
  uint32_t on_trial = ~1U;
  /* The processor does not follow so many lanes, so the next stretches are asked for. */
  uintptr_t ahead = (uintptr_t)input->bytes + LANES * stretch_bits / 8;
  unsigned lines = LANES * habits->mean_bits / (8 * CACHE_LINE) + 1;
  while (walks->rounds < ZEST_WALK_ROUNDS && lanes_short_of_goal(walks) > FEW_LANES) {
    unsigned round = walks->rounds++;
    for (unsigned line = 0; line < lines; line++, ahead += CACHE_LINE) {
      __builtin_prefetch((const void *)ahead, 0, 2);
    }
    stream->across->measure(stream->coding, input->bytes, input->limit, walks->starts[round],
                            walks->starts[round + 1]);
    on_trial = round < TRIAL_ROUNDS ? judge_guesses(input, habits, on_trial, walks) : 0;
  }
}

/* The true blocks so far. */
typedef struct joined_walk {
  uint16_t *lengths;
  unsigned count;
  unsigned most;
  unsigned alone; /* that no lane had found */
  uint32_t bit;
} joined_walk;

static bool has_room(const stretch_input *input, const joined_walk *joined) {
  return joined->count < joined->most && joined->bit < input->limit;
}

static void join_alone(const stretch_input *input, joined_walk *joined) {
  const zest_block_stream *stream = input->stream;
  zest_input from = stream->input;
  uint32_t length;
  from.bit += joined->bit - input->first_bit;
  stream->coder->measure(stream->coding, &from, &length, 1);
  joined->lengths[joined->count++] = (uint16_t)length;
  joined->bit += length;
  joined->alone++;
}

static void join_lane(const stretch_input *input, const lane_walks *walks, unsigned lane,
                      joined_walk *joined) {
  unsigned round = walks->first_round[lane];
  while (round < walks->rounds && walks->starts[round][lane] != joined->bit) {
    if (walks->starts[round][lane] < joined->bit) {
      round++;
    } else if (has_room(input, joined)) {
      join_alone(input, joined);
    } else {
      return;
    }
  }
  size_t end = zest_min(walks->rounds, round + (joined->most - joined->count));
  while (end > round && walks->starts[end - 1][lane] >= input->limit) {
    end--;
  }
  uint16_t *length = joined->lengths + joined->count;
  uint32_t bit = joined->bit;
  joined->count += end - round;
#pragma GCC unroll 4
  for (size_t next = round + 1; next <= end; bit = walks->starts[next++][lane]) {
    *length++ = (uint16_t)(walks->starts[next][lane] - bit);
  }
  joined->bit = bit;
}

/* The plane coder is as fast where many blocks are empty, or where few planes have a search, which
 * shows in how few bits the searches save. Then there are no habits to go by. */
static zest_block_habits habits_of(const stretch_input *input, const joined_walk *joined) {
  enum { GROUP = 32, FEW_BITS_SAVED = 80 };
  const zest_coding *coding = input->stream->coding;
  zest_block_habits habits = {0};
  uint32_t bit = input->first_bit, empty = 0, planes = 0, groups = joined->count / GROUP;
  for (size_t group = 0; group < groups; group++) {
    uint64_t header = bits_at(input, bit);
    habits.exponents[low_exponent(header)] |= header & 1;
    empty += ~header & 1;
    planes += zest_parse_block_header(coding, coding->width, 2, false, (uint32_t)header).planes;
    for (size_t block = 0; block < GROUP; block++) {
      bit += joined->lengths[group * GROUP + block];
    }
  }
  uint32_t group_bits = (bit - input->first_bit) / GROUP;
  if (4 * empty < groups && planes * zest_block_values(2) > group_bits + groups * FEW_BITS_SAVED) {
    habits.mean_bits = group_bits / groups;
  }
  return habits;
}

/* Returns the number of lengths, and forgets the habits if the lanes have been no help. */
static __attribute__((noinline)) unsigned
find_lengths(zest_walk_across *walk, const zest_block_stream *stream, uint64_t blocks) {
  stretch_input input = input_of(stream);
  joined_walk joined = {walk->lengths, 0, (unsigned)zest_min(blocks, ZEST_WALKED_BLOCKS), 0,
                        input.first_bit};
  if (!has_room(&input, &joined)) {
    return 0;
  }
  if (!walk->habits.mean_bits) {
    while (joined.count < SAMPLED_BLOCKS && has_room(&input, &joined)) {
      join_alone(&input, &joined);
    }
    walk->habits = habits_of(&input, &joined);
    return joined.count;
  }
  lane_walks walks;
  uint64_t bits = zest_min(blocks, LANES * STRETCH_BLOCKS) * walk->habits.mean_bits;
  walk_stretches(&input, &walk->habits, (uint32_t)zest_min(bits, input.limit) / LANES, &walks);
  for (unsigned lane = 0; lane < LANES; lane++) {
    join_lane(&input, &walks, lane, &joined);
  }
  walk->habits = habits_of(&input, &joined);
  if (4 * joined.alone > joined.count) {
    walk->habits.mean_bits = 0;
  } else {
    walk->pause = FIRST_PAUSE;
  }
  return joined.count;
}

void zest_walk_across_open(zest_walk_across *walk, const zest_block_stream *stream) {
  const zest_coding *coding = stream->coding;
  bool served = stream->across && coding->dims == 2 && coding->floating &&
                !zest_is_fixed_rate(coding) && !stream->index && !stream->walked &&
                !stream->source->size_is_bound;
  walk->next_block = served ? 0 : NEVER;
  walk->pause = FIRST_PAUSE;
  walk->habits.mean_bits = 0;
}

void zest_walk_across_step(zest_walk_across *walk, zest_block_stream *stream, uint64_t end) {
  if (stream->block < walk->next_block || stream->block >= end) {
    return;
  }
  if (stream->walked && !walk->habits.mean_bits) {
    stream->walked = NULL;
    walk->next_block = stream->block + walk->pause;
    walk->pause = zest_min(2 * walk->pause, LONGEST_PAUSE);
    return;
  }
  bool worthwhile = end - stream->block >= LANES * FEWEST_STRETCH_BLOCKS;
  unsigned count = worthwhile ? find_lengths(walk, stream, end - stream->block) / LANES * LANES : 0;
  stream->walked = count ? walk->lengths : NULL;
  walk->next_block = count ? stream->block + count : NEVER;
}

void zest_walk_across_close(const zest_walk_across *walk, zest_block_stream *stream) {
  if (walk->next_block != NEVER) {
    stream->walked = NULL;
  }
}
