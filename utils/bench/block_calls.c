#include "bench/block_calls.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The best of many short turns is little moved by other work on the core. */
enum { TURNS_A_REPEAT = 5, SIDES = 2 };

typedef struct contest {
  peer *sides[SIDES]; /* zest's first */
  zest_field block;
  size_t count;
  char *blocks;
  unsigned turns;
} contest;

/* Lays the field's whole blocks side by side, and returns their number. */
static size_t gather_blocks(const sample *input, char *to) {
  const zest_field *field = &input->field;
  size_t width = zest_type_size(field->type), count = 1, lines = 1U << 2 * (field->dims - 1);
  for (unsigned axis = 0; axis < field->dims; axis++) {
    count *= field->size[axis] / 4;
  }
  for (size_t line = 0; line < count * lines; line++) {
    size_t block = line / lines, place = line % lines * 4, at = 0, stride = 1;
    for (unsigned axis = 0; axis < field->dims; axis++, place /= 4) {
      at += (block % (field->size[axis] / 4) * 4 + place % 4) * stride;
      block /= field->size[axis] / 4;
      stride *= field->size[axis];
    }
    memcpy(to + 4 * line * width, (const char *)input->values.bytes + at * width, 4 * width);
  }
  return count;
}

static zest_params params_of(const coding_mode *mode, const zest_field *block) {
  zest_stream *stream = open_stream();
  zest_params params;
  apply_mode(stream, mode, block->type);
  require(stream, zest_stream_params(stream, block, &params));
  zest_stream_close(stream);
  return params;
}

static bool compete(const contest *game, const zest_params *params, block_form form,
                    double least[DIRECTIONS]) {
  size_t bytes = game->count * zest_field_bytes(&game->block), sizes[SIDES] = {0};
  size_t capacity = 3 * bytes + sizeof(uint64_t);
  char *streams = memset(resize_memory(NULL, SIDES * capacity), 0, SIDES * capacity);
  char *decoded = memset(resize_memory(NULL, SIDES * bytes), 1, SIDES * bytes);
  double best[SIDES][DIRECTIONS] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
  for (unsigned side = 0; side < SIDES; side++) {
    peer_configure(game->sides[side], ZEST_EXEC_SERIAL, 1, &game->block, params, false);
    peer_set_buffer(game->sides[side], streams + side * capacity, capacity);
  }
  for (unsigned turn = 0; turn < SIDES * game->turns; turn++) {
    unsigned side = turn % SIDES;
    peer *library = game->sides[side];
    best[side][COMPRESS] =
        fmin(best[side][COMPRESS],
             peer_time_blocks(library, true, form, &game->block, game->blocks, game->count));
    sizes[side] = peer_flush(library);
    best[side][DECOMPRESS] =
        fmin(best[side][DECOMPRESS], peer_time_blocks(library, false, form, &game->block,
                                                      decoded + side * bytes, game->count));
  }
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    least[way] = fmin(least[way], best[1][way] / best[0][way]);
  }
  bool same = sizes[0] == sizes[1] && memcmp(streams, streams + capacity, sizes[0]) == 0 &&
              memcmp(decoded, decoded + bytes, bytes) == 0;
  free(streams);
  free(decoded);
  return same;
}

bool measure_block_calls(bench *state, bool zeros, double least[DIRECTIONS]) {
  static const coding_mode rates[] = {{.kind = MODE_RATE, .value = 1},
                                      {.kind = MODE_RATE, .value = 2},
                                      {.kind = MODE_RATE, .value = 3},
                                      {.kind = MODE_RATE, .value = 4}};
  static const coding_mode for_zeros[] = {{.kind = MODE_RATE, .value = 4},
                                          {.kind = MODE_PRECISION, .value = 16},
                                          {.kind = MODE_REVERSIBLE}};
  const zest_field *field = &state->input.field;
  contest game = {.sides = {peer_load_replacement(state->rival), state->rival},
                  .block = {.type = field->type, .dims = field->dims, .size = {4, 4, 4, 4}},
                  .blocks = resize_memory(NULL, zest_field_bytes(field)),
                  .turns = TURNS_A_REPEAT * state->limits.least};
  game.count = gather_blocks(&state->input, game.blocks);
  if (!game.count) {
    fail("--size leaves no whole %uD block", field->dims);
  }
  if (zeros) {
    memset(game.blocks, 0, zest_field_bytes(field));
  }
  bool same = true;
  least[COMPRESS] = least[DECOMPRESS] = INFINITY;
  for (size_t at = 0; at < (zeros ? COUNT_OF(for_zeros) : COUNT_OF(rates)); at++) {
    zest_params params = params_of(zeros ? &for_zeros[at] : &rates[at], &game.block);
    for (block_form form = BLOCK_CONTIGUOUS; form < BLOCK_FORMS; form++) {
      same &= compete(&game, &params, form, least);
    }
  }
  peer_release(game.sides[0]);
  free(game.blocks);
  return same;
}
