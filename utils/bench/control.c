#include "bench/control.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* As much as the OpenMP targets code in a call. */
enum { BYTES_A_CALL = 512 << 20 };

typedef struct coder {
  zest_stream *stream;
  void *coded;
  void *decoded;
} coder;

typedef struct crowd {
  const bench *state;
  coder *coders;
  unsigned threads;
  direction way;
} crowd;

static void code_once(const bench *state, const coder *own, direction way) {
  const zest_field *field = &state->input.field;
  const reference *expected = &state->expected;
  require(own->stream, way == COMPRESS
                           ? zest_compress(own->stream, field, state->input.values.bytes,
                                           own->coded, expected->bound, NULL)
                           : zest_decompress(own->stream, field, own->decoded, own->coded,
                                             expected->result.size, NULL));
}

/* As in the OpenMP back end, a faster thread takes more of the work. */
static void code_together(void *argument) {
  const crowd *all = argument;
  size_t turns = divide_up(BYTES_A_CALL, zest_field_bytes(&all->state->input.field));
  atomic_size_t taken = 0;
#pragma omp parallel for schedule(static) num_threads(all->threads)
  for (unsigned thread = 0; thread < all->threads; thread++) {
    do {
      code_once(all->state, &all->coders[thread], all->way);
    } while (atomic_fetch_add(&taken, 1) + all->threads < turns);
  }
}

static bool check_and_close(const bench *state, coder *own) {
  const reference *expected = &state->expected;
  bool right =
      memcmp(own->coded, expected->stream.bytes, expected->result.size) == 0 &&
      memcmp(own->decoded, expected->values.bytes, zest_field_bytes(&state->input.field)) == 0;
  zest_stream_close(own->stream);
  free(own->coded);
  free(own->decoded);
  return right;
}

bool measure_independent_coders(const bench *state, unsigned threads, double speedup[DIRECTIONS]) {
  coder *coders = resize_memory(NULL, threads * sizeof *coders);
  for (coder *own = coders; own < coders + threads; own++) {
    *own = (coder){bench_open_stream(state, 0), resize_memory(NULL, state->expected.bound),
                   resize_memory(NULL, zest_field_bytes(&state->input.field))};
  }
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    double together =
        median_seconds(code_together, &(crowd){state, coders, threads, way}, &state->limits);
    speedup[way] =
        median_seconds(code_together, &(crowd){state, coders, 1, way}, &state->limits) / together;
  }
  bool right = true;
  for (coder *own = coders; own < coders + threads; own++) {
    right &= check_and_close(state, own);
  }
  free(coders);
  return right;
}
