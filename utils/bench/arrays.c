#include "bench/arrays.h"

#include "common/shapes.h"
#include "common/values.h"

enum { COMPONENTS = 3, ROUNDS = 5 };

/* One side of the comparison: arrays of one shape that follow each other, as their streams do. */
typedef struct side {
  zest_array shape;
  unsigned count;
  size_t capacity; /* for each stream */
  size_t sizes[COMPONENTS];
  buffer values; /* these three are the reference, on the host */
  buffer streams;
  buffer decoded;
} side;

typedef struct trial {
  zest_stream *stream;
  side *arrays;
  direction way;
  char *values;
  char *streams;
  size_t sizes[COMPONENTS];
} trial;

static size_t raw_bytes(const side *arrays) { return arrays->count * array_bytes(&arrays->shape); }

static void code_arrays(void *argument) {
  trial *run = argument;
  const side *arrays = run->arrays;
  for (unsigned at = 0; at < arrays->count; at++) {
    char *values = run->values + at * array_bytes(&arrays->shape);
    char *coded = run->streams + at * arrays->capacity;
    zest_result result;
    require(run->stream, run->way == COMPRESS
                             ? zest_compress_array(run->stream, &arrays->shape, values, coded,
                                                   arrays->capacity, &result)
                             : zest_decompress_array(run->stream, &arrays->shape, NULL, values,
                                                     coded, arrays->sizes[at], &result));
    run->sizes[at] = result.size;
  }
}

/* The power of two that puts the largest value near the top of float16, as its users would. */
static int half_scale(zest_stream *stream, const sample *input) {
  return 14 - ilogb(fmax(find_magnitude(stream, &input->field, input->values.bytes), FLT_MIN));
}

static void make_halves(const sample *input, int scale, side *own, side *plain) {
  size_t count = value_count(&input->field);
  *plain = (side){array_of_field(&input->field), .count = 1};
  *own = *plain;
  own->shape.type = ZEST_FLOAT16;
  void *halves = buffer_reserve(&own->values, raw_bytes(own));
  float *floats = buffer_reserve(&plain->values, raw_bytes(plain));
#pragma omp parallel for schedule(static)
  for (size_t at = 0; at < count; at++) {
    store_value(ZEST_FLOAT16, halves, at,
                ldexp(load_value(ZEST_FLOAT, input->values.bytes, at), scale));
    floats[at] = (float)load_value(ZEST_FLOAT16, halves, at);
  }
}

static void make_components(const sample *input, side *own, side *plain) {
  *plain = (side){array_of_field(&input->field), .count = COMPONENTS};
  plain->shape.size[plain->shape.dims - 1] /= COMPONENTS;
  *own = (side){{ZEST_FLOAT, plain->shape.dims + 1, {COMPONENTS}, .separate = 1}, .count = 1};
  memcpy(own->shape.size + 1, plain->shape.size, plain->shape.dims * sizeof *plain->shape.size);
  buffer_load(&plain->values, input->values.bytes, raw_bytes(plain));
  const float *fields = input->values.bytes;
  float *vectors = buffer_reserve(&own->values, raw_bytes(own));
  size_t count = array_values(&plain->shape);
#pragma omp parallel for schedule(static)
  for (size_t at = 0; at < count; at++) {
    for (size_t component = 0; component < COMPONENTS; component++) {
      vectors[at * COMPONENTS + component] = fields[component * count + at];
    }
  }
}

/* False if the tolerance is broken. */
static bool code_reference(zest_stream *stream, const coding_mode *mode, side *arrays) {
  enum { STREAM_ALIGNMENT = 256 };
  arrays->capacity =
      divide_up(zest_array_bound(stream, &arrays->shape), STREAM_ALIGNMENT) * STREAM_ALIGNMENT;
  require(stream, arrays->capacity ? ZEST_OK : ZEST_ERROR_LIMIT);
  trial run = {stream, arrays, COMPRESS, arrays->values.bytes,
               .streams = buffer_reserve(&arrays->streams, arrays->count * arrays->capacity)};
  code_arrays(&run);
  memcpy(arrays->sizes, run.sizes, sizeof run.sizes);
  run.way = DECOMPRESS;
  run.values = buffer_reserve(&arrays->decoded, raw_bytes(arrays));
  code_arrays(&run);
  return mode->kind != MODE_ACCURACY ||
         !count_breaches(arrays->shape.type, arrays->values.bytes, arrays->decoded.bytes,
                         arrays->count * array_values(&arrays->shape), NULL, mode->value,
                         &(fit_choice){0});
}

static bool has_right_streams(const trial *run, const buffer *coded) {
  const side *arrays = run->arrays;
  bool right = true;
  for (unsigned at = 0; at < arrays->count && right; at++) {
    buffer own = *coded;
    own.bytes = run->streams + at * arrays->capacity;
    right = run->sizes[at] == arrays->sizes[at] &&
            buffer_equals(&own, (const char *)arrays->streams.bytes + at * arrays->capacity,
                          arrays->sizes[at]);
  }
  return right;
}

/* False if a result is wrong. */
static bool time_side(zest_stream *stream, side *arrays, workspace *space, const effort *limits,
                      double seconds[DIRECTIONS]) {
  buffer_load(&space->input, arrays->values.bytes, raw_bytes(arrays));
  space->input_version = 0; /* no sample's */
  trial run = {stream, arrays, COMPRESS, space->input.bytes,
               .streams = buffer_reserve(&space->stream, arrays->count * arrays->capacity)};
  buffer_spoil(&space->stream, arrays->count * arrays->capacity);
  code_arrays(&run);
  seconds[COMPRESS] = median_seconds(code_arrays, &run, limits);
  if (!has_right_streams(&run, &space->stream)) {
    return false;
  }
  run.way = DECOMPRESS;
  run.values = buffer_reserve(&space->output, raw_bytes(arrays));
  buffer_spoil(&space->output, raw_bytes(arrays));
  code_arrays(&run);
  seconds[DECOMPRESS] = median_seconds(code_arrays, &run, limits);
  return buffer_equals(&space->output, arrays->decoded.bytes, raw_bytes(arrays));
}

/* A shared core changes its speed, so there the sides take turns. */
static bool time_sides(bench *state, engine on, zest_stream *stream, side *own, side *plain,
                       double speed[DIRECTIONS]) {
  workspace *space = machine_workspace(&state->host, on.policy, on.memory);
  unsigned rounds = is_gpu(on.policy) ? 1 : ROUNDS;
  double shares[DIRECTIONS][ROUNDS];
  require(stream, zest_stream_set_execution(stream, on.policy));
  for (unsigned round = 0; round < rounds; round++) {
    double own_seconds[DIRECTIONS];
    double plain_seconds[DIRECTIONS];
    if (!time_side(stream, own, space, &state->limits, own_seconds) ||
        !time_side(stream, plain, space, &state->limits, plain_seconds)) {
      return false;
    }
    for (direction way = COMPRESS; way < DIRECTIONS; way++) {
      shares[way][round] = plain_seconds[way] / own_seconds[way];
    }
  }
  for (direction way = COMPRESS; way < DIRECTIONS; way++) {
    speed[way] = median(shares[way], rounds);
  }
  return true;
}

/* Returns its compression ratio. */
static double release_side(side *arrays) {
  size_t coded = 0;
  for (unsigned at = 0; at < arrays->count; at++) {
    coded += arrays->sizes[at];
  }
  buffer_release(&arrays->values);
  buffer_release(&arrays->streams);
  buffer_release(&arrays->decoded);
  return (double)raw_bytes(arrays) / (double)coded;
}

bool compare_with_fields(bench *state, engine on, array_kind kind, double speed[DIRECTIONS],
                         double *ratio) {
  zest_stream *stream = bench_open_stream(state, 0);
  coding_mode mode = state->expected.absolute;
  side own;
  side plain;
  if (kind == INTERLEAVED) {
    make_components(&state->input, &own, &plain);
  } else {
    int scale = half_scale(stream, &state->input);
    make_halves(&state->input, scale, &own, &plain);
    mode.value = mode.kind == MODE_ACCURACY ? ldexp(mode.value, scale) : mode.value;
    apply_mode(stream, &mode, ZEST_FLOAT);
  }
  if (machine_backend(&state->host, ZEST_EXEC_OMP)->available) {
    require(stream, zest_stream_set_execution(stream, ZEST_EXEC_OMP));
  }
  bool right = code_reference(stream, &mode, &own) && code_reference(stream, &mode, &plain) &&
               time_sides(state, on, stream, &own, &plain, speed);
  zest_stream_close(stream);
  *ratio = release_side(&own) / release_side(&plain);
  return right;
}
