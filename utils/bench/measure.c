#include "bench/measure.h"

#include "bench/warnings.h"

#include <math.h>

/* From this size the serial back end would take longer than the measurement. */
enum { PARALLEL_REFERENCE_BYTES = 16 << 20 };

const char *const checksum_choices[] = {"off", "chained", "parallel"};

static const void *fill_of(const reference *expected) {
  return expected->form.fill ? &expected->fill : NULL;
}

static void apply_options(const bench *state, zest_stream *stream, unsigned threads) {
  const reference *expected = &state->expected;
  require(stream, zest_stream_set_fill(stream, state->input.field.type, fill_of(expected)));
  set_option(stream, ZEST_OPTION_KEEP_MISSING, keeps_missing(&expected->form));
  set_option(stream, ZEST_OPTION_CHECKSUM, expected->form.checksum);
  set_option(stream, ZEST_OPTION_HEADER, expected->form.header);
  set_option(stream, ZEST_OPTION_INDEX, expected->form.index);
  set_option(stream, ZEST_OPTION_THREADS, threads);
  apply_fit(stream, &expected->form.fit);
}

short_text format_name(const format *form) {
  static const char *const efforts[] = {"", " +fit", " +thorough"};
  static const char *const checksums[] = {"", " +checksum", " +checksum=parallel"};
  const fit_choice *fit = &form->fit;
  short_text pointwise = short_format(" +pointwise %g", fit->pointwise);
  return short_format("%s%s%s%s%s%s%s%s%s", mode_text(&form->mode).text,
                      form->scans ? " +scan" : "", efforts[fit->effort],
                      fit->pointwise > 0 ? pointwise.text : "",
                      fit->non_negative ? " +non-negative" : "", form->header ? " +header" : "",
                      form->index ? " +index" : "", checksums[form->checksum],
                      form->fill           ? " +fill"
                      : form->keep_missing ? " +missing"
                                           : "");
}

static void note_warnings(bench *state, const zest_stream *stream) {
  reference *expected = &state->expected;
  json_decref(expected->warnings);
  expected->warnings = json_array();
  for (uint32_t bits = expected->result.warnings; bits; bits &= bits - 1) {
    const char *sentence = zest_stream_warning(stream, (zest_warning)(bits & -bits));
    add_warning("%s, %s: %s", state->input.path, mode_text(&expected->form.mode).text, sentence);
    json_array_append_new(expected->warnings, json_string(sentence));
  }
}

static void judge_reference(bench *state, bool bounded) {
  const zest_field *field = &state->input.field;
  const void *values = state->input.values.bytes;
  reference *expected = &state->expected;
  const void *decoded = expected->values.bytes;
  const void *fill = fill_of(expected);
  expected->error = (deviation){0};
  expected->fault = NULL;
  if (!state->speed_only || keeps_missing(&expected->form)) {
    deviation_add(&expected->error, field->type, values, decoded, value_count(field), fill);
  }
  if (keeps_missing(&expected->form) && expected->error.missing_changed) {
    expected->fault = "MISSING VALUES LOST";
  } else if (bounded && !(expected->result.warnings & ZEST_WARNING_TOLERANCE) &&
             count_breaches(field->type, values, decoded, value_count(field), fill,
                            expected->absolute.value, &expected->form.fit)) {
    expected->fault = "BOUND BROKEN";
  }
}

void bench_set_format(bench *state, const format *form) {
  const zest_field *field = &state->input.field;
  const void *values = state->input.values.bytes;
  size_t bytes = zest_field_bytes(field);
  reference *expected = &state->expected;
  expected->form = *form;
  expected->absolute = form->mode;
  if (form->fill) {
    expected->fill = parse_scalar("--fill", form->fill, field->type);
  }
  zest_stream *stream = open_stream();
  apply_options(state, stream, 0);
  if (bytes >= PARALLEL_REFERENCE_BYTES &&
      machine_backend(&state->host, ZEST_EXEC_OMP)->available) {
    require(stream, zest_stream_set_execution(stream, ZEST_EXEC_OMP));
  }
  if (form->mode.kind == MODE_RELATIVE) {
    expected->absolute.kind = MODE_ACCURACY;
    require(stream, zest_stream_set_relative_accuracy(stream, form->mode.value, field, values,
                                                      &expected->absolute.value));
  } else {
    apply_mode(stream, &form->mode, field->type);
  }
  bool bounded = fits_to_bound(&form->fit, form->mode.kind, field->type);
  expected->magnitude = bounded ? find_magnitude(stream, field, values) : -1;
  require(stream, zest_stream_set_magnitude(stream, expected->magnitude));
  require(stream, zest_stream_params(stream, field, &expected->params));
  expected->bound = zest_compress_bound(stream, field);
  require(stream, expected->bound ? ZEST_OK : ZEST_ERROR_LIMIT);
  void *coded = buffer_reserve(&expected->stream, expected->bound);
  void *decoded = buffer_reserve(&expected->values, bytes);
  require(stream, zest_compress(stream, field, values, coded, expected->bound, &expected->result));
  note_warnings(state, stream);
  require(stream, zest_decompress(stream, field, decoded, coded, expected->result.size, NULL));
  zest_stream_close(stream);
  judge_reference(state, bounded);
}

static void apply_format(const bench *state, zest_stream *stream, unsigned threads) {
  const reference *expected = &state->expected;
  apply_options(state, stream, threads);
  apply_mode(stream, &expected->absolute, state->input.field.type);
  require(stream,
          zest_stream_set_magnitude(stream, expected->form.header ? -1 : expected->magnitude));
}

zest_stream *bench_open_stream(const bench *state, unsigned threads) {
  zest_stream *stream = open_stream();
  apply_format(state, stream, threads);
  return stream;
}

/* One library's calls on one workspace. */
typedef struct trial {
  bench *state;
  zest_stream *stream; /* NULL for the peer */
  workspace *space;
  layout array;
  const void *input; /* at the field's first value, as is the output */
  void *output;
  size_t capacity;
  bool refused;    /* the peer cannot do this */
  bool wrong_size; /* in any call */
} trial;

static void compress_with_zest(void *argument) {
  trial *run = argument;
  const format *form = &run->state->expected.form;
  if (form->scans) {
    require(run->stream, zest_stream_set_relative_accuracy(run->stream, form->mode.value,
                                                           &run->array.field, run->input, NULL));
  }
  zest_result result;
  require(run->stream, zest_compress(run->stream, &run->array.field, run->input,
                                     run->space->stream.bytes, run->capacity, &result));
  run->wrong_size |= result.size != run->state->expected.result.size;
}

static void decompress_with_zest(void *argument) {
  trial *run = argument;
  require(run->stream,
          zest_decompress(run->stream, &run->array.field, run->output, run->space->stream.bytes,
                          run->state->expected.result.size, NULL));
}

/* zfp returns while its kernels still run. A copy of one byte waits for them. */
static void await_peer(const buffer *filled) {
  if (filled->kind == MEMORY_DEVICE) {
    char byte;
    require(filled->owner, zest_copy(filled->owner, &byte, filled->bytes, 1));
  }
}

static void compress_with_peer(void *argument) {
  trial *run = argument;
  size_t size = peer_compress(run->state->rival, run->input);
  await_peer(&run->space->stream);
  run->refused = size == 0;
  /* Its words may be bytes. */
  run->wrong_size |= size && 8 * divide_up(size, 8) != run->state->expected.result.size;
}

static void decompress_with_peer(void *argument) {
  trial *run = argument;
  run->refused = peer_decompress(run->state->rival, run->output) == 0;
  await_peer(&run->space->output);
}

/* The buffer that a call fills, and what it should then start with. */
typedef struct outcome {
  buffer *filled;
  const void *wanted;
  size_t size;
} outcome;

static outcome expected_outcome(const trial *run, direction way) {
  const reference *expected = &run->state->expected;
  if (way == DECOMPRESS) {
    const void *values = expected->values.bytes;
    if (run->array.origin) {
      values = spread_values(&run->state->input.field, values, &run->state->rearranged);
    }
    return (outcome){&run->space->output, values, run->array.bytes};
  }
  return (outcome){&run->space->stream, expected->stream.bytes,
                   run->stream ? expected->result.size : divide_up(expected->result.bits, 8)};
}

static bool came_true(const trial *run, const outcome *goal) {
  return !run->wrong_size && buffer_equals(goal->filled, goal->wanted, goal->size);
}

/* The median, after a call that warms up. */
static double steady_seconds(timed_call *call, trial *run, const outcome *goal, direction way,
                             measurement *result) {
  double first = call_seconds(call, run);
  if (run->refused) {
    return NAN;
  }
  if (run->state->first_call) {
    result->first_seconds[way] = first;
    result->wrong = !came_true(run, goal);
    buffer_spoil(goal->filled, goal->size);
  }
  return median_seconds(call, run, &run->state->limits);
}

/* False if the result is unusable; the measurement then says why. */
static bool time_direction(trial *run, direction way, measurement *result) {
  static timed_call *const calls[2][DIRECTIONS] = {{compress_with_zest, decompress_with_zest},
                                                   {compress_with_peer, decompress_with_peer}};
  timed_call *call = calls[result->on.peer][way];
  const effort *limits = &run->state->limits;
  outcome goal = expected_outcome(run, way);
  buffer_spoil(goal.filled, goal.size);
  double seconds = limits->hasty
                       ? hasty_seconds(call, run, limits, result->on.policy == ZEST_EXEC_SERIAL)
                       : steady_seconds(call, run, &goal, way, result);
  if (run->refused) {
    result->remark = way == COMPRESS ? "the peer cannot compress this" : "the peer cannot decode";
    return false;
  }
  if (result->wrong || !came_true(run, &goal)) {
    result->wrong = true;
    result->remark = way == COMPRESS ? "WRONG BYTES" : "WRONG VALUES";
    return false;
  }
  result->seconds[way] = seconds;
  return true;
}

static const char *load_input(const trial *run, const engine *on) {
  const sample *input = &run->state->input;
  workspace *space = run->space;
  if (on->ghosts) {
    if (space->ghosted_version != input->version ||
        !same_shape(&space->ghosted_field, &input->field)) {
      buffer_load(&space->ghosted,
                  spread_values(&input->field, input->values.bytes, &run->state->rearranged),
                  run->array.bytes);
      space->ghosted_version = input->version;
      space->ghosted_field = input->field;
    }
    return space->ghosted.bytes;
  }
  if (on->memory == MEMORY_PAGEABLE) {
    return input->values.bytes;
  }
  if (space->input_version != input->version) {
    buffer_load(&space->input, input->values.bytes, run->array.bytes);
    space->input_version = input->version;
  }
  return space->input.bytes;
}

static void prepare_workspace(trial *run, const engine *on) {
  run->space = machine_workspace(&run->state->host, on->policy, on->memory);
  run->array = lay_out(&run->state->input.field, on->ghosts);
  run->input = load_input(run, on) + run->array.origin;
  run->output = (char *)buffer_reserve(&run->space->output, run->array.bytes) + run->array.origin;
  buffer_reserve(&run->space->stream, run->capacity);
}

/* On a new stream, the first call is the first after setting the policy. */
static void start_zest(trial *run, measurement *result) {
  const reference *expected = &run->state->expected;
  run->capacity = expected->bound;
  prepare_workspace(run, &result->on);
  unsigned threads = result->on.policy == ZEST_EXEC_OMP ? result->on.threads : 0;
  if (run->state->keeps_streams) {
    run->stream = machine_backend(&run->state->host, result->on.policy)->stream;
    apply_format(run->state, run->stream, threads);
    return;
  }
  run->stream = bench_open_stream(run->state, threads);
  double start = seconds_now();
  require(run->stream, zest_stream_set_execution(run->stream, result->on.policy));
  result->setup_seconds = seconds_now() - start;
}

static bool start_peer(trial *run, measurement *result) {
  const reference *expected = &run->state->expected;
  const engine *on = &result->on;
  peer *rival = run->state->rival;
  /* zfp 1.0 overwrites a header on a GPU, and with OpenMP it can crash after one. */
  if (on->policy != ZEST_EXEC_SERIAL && expected->form.header) {
    result->remark = "the peer takes a header only in serial";
    return false;
  }
  if (!peer_configure(rival, on->policy, on->threads, &run->state->input.field, &expected->params,
                      expected->form.header)) {
    result->remark = "the peer lacks this policy";
    return false;
  }
  run->capacity = larger(expected->bound, peer_bound(rival));
  prepare_workspace(run, on);
  peer_set_buffer(rival, run->space->stream.bytes, run->capacity);
  return true;
}

/* Between host buffers a GPU is bound by the link, which carries the stream the other way. */
static double find_roof(bench *state, const engine *on) {
  if (is_gpu(on->policy) && on->memory != MEMORY_DEVICE) {
    return machine_link_rate(&state->host, on->policy);
  }
  double share =
      (double)state->expected.result.size / (double)zest_field_bytes(&state->input.field);
  return machine_copy_rate(&state->host, on->policy, on->threads) / (1 + share);
}

engine resolve_threads(engine on) {
  if (on.policy != ZEST_EXEC_OMP) {
    on.threads = 1;
  } else if (!on.threads) {
    on.threads = available_threads();
  }
  return on;
}

measurement bench_measure(bench *state, engine on) {
  on = resolve_threads(on);
  measurement result = {.input = &state->input,
                        .expected = &state->expected,
                        .on = on,
                        .seconds = {NAN, NAN},
                        .first_seconds = {NAN, NAN},
                        .setup_seconds = NAN,
                        .roof = find_roof(state, &on),
                        .remark = "ok"};
  if (state->expected.fault) {
    result.wrong = true;
    result.remark = state->expected.fault;
    return result;
  }
  if (is_gpu(on.policy) && state->expected.form.fit.effort == ZEST_FIT_THOROUGH) {
    result.remark = "the thorough fit needs a CPU";
    return result;
  }
  trial run = {.state = state};
  if (!on.peer) {
    start_zest(&run, &result);
  } else if (!start_peer(&run, &result)) {
    return result;
  }
  if (time_direction(&run, COMPRESS, &result)) {
    time_direction(&run, DECOMPRESS, &result);
  }
  if (!state->keeps_streams) {
    zest_stream_close(run.stream);
  }
  return result;
}

void bench_release(bench *state) {
  peer_release(state->rival);
  sample_release(&state->input);
  buffer_release(&state->expected.stream);
  buffer_release(&state->expected.values);
  buffer_release(&state->rearranged);
  json_decref(state->expected.warnings);
  machine_release(&state->host);
}

double throughput(const measurement *result, direction way) {
  return 1e-9 * (double)zest_field_bytes(&result->input->field) / result->seconds[way];
}

double compression_ratio(const measurement *result) {
  return (double)zest_field_bytes(&result->input->field) / (double)result->expected->result.size;
}
